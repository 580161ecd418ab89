// Package stream lets a guest wait for readers, writers and sockets, and be
// stopped while it does.
//
// A write runs on the guest's goroutine, so none outlives its call. One that blocks
// is ended by a deadline, if the writer has them. A read that may block runs on a
// goroutine of its own, since a guest can poll for input and go on without it.
//
// The host's code is never handed guest memory, which it might keep: it gets a
// buffer that belongs to one stream. Only standard types that are known to keep
// nothing are used in place.
package stream

import (
	"os"
	"runtime"

	"golang.org/x/term"
)

// maxChunk bounds the buffer of a stream.
const maxChunk = 64 << 10

// An Interrupt tells a waiting guest to stop. Two channels, rather than one
// that merges them, keep a wait free of allocation.
type Interrupt interface {
	// Done is that of the call's context.
	Done() <-chan struct{}
	// Closed is closed when the guest is.
	Closed() <-chan struct{}
	// Err returns the reason once either channel is closed, and nil before.
	Err() error
}

// IsTerminal reports whether a reader or writer is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return false
	}
	conn, err := file.SyscallConn()
	if err != nil {
		return false
	}
	var terminal bool
	err = conn.Control(func(fd uintptr) { terminal = term.IsTerminal(int(fd)) })
	return err == nil && terminal
}

// A mishap is a panic or a runtime.Goexit of the host's code on one of our
// goroutines. It belongs to the guest's caller.
type mishap struct {
	happened bool
	panicked any // nil for Goexit
}

// catch runs work and notes any mishap. Goexit cannot be stopped, so the caller
// passes m on in a deferred call.
func (m *mishap) catch(work func()) {
	defer func() { m.panicked = recover() }()
	m.happened = true
	work()
	m.happened = false
}

// raise repeats any mishap on this goroutine, once.
func (m *mishap) raise() {
	if !m.happened {
		return
	}
	panicked := m.panicked
	*m = mishap{}
	if panicked != nil {
		panic(panicked)
	}
	runtime.Goexit()
}
