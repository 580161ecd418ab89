package stream

import "runtime"

// A hostPanic records a panic or a runtime.Goexit of the host's code on a goroutine of
// this package. It is raised again on the guest's goroutine, where the host can recover it.
type hostPanic struct {
	happened bool
	panicked any // nil for Goexit
}

// catch runs work and records a panic or a Goexit. Goexit cannot be stopped, so the
// caller must pass the record on in a deferred call.
func (caught *hostPanic) catch(work func()) {
	defer func() { caught.panicked = recover() }()
	caught.happened = true
	work()
	caught.happened = false
}

// raise repeats what was recorded, if anything, on this goroutine, and forgets it.
func (caught *hostPanic) raise() {
	if !caught.happened {
		return
	}
	panicked := caught.panicked
	*caught = hostPanic{}
	if panicked != nil {
		panic(panicked)
	}
	runtime.Goexit()
}
