// Package stream makes readers and writers cancellable.
//
// What is known not to block is done in place. Anything else is left to a
// goroutine that works on a bounded buffer of its own, never on guest memory,
// so that the caller can walk away from it.
package stream

import (
	"io"
	"os"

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

// A result is the outcome of a Read or Write on another goroutine.
type result struct {
	n        int
	err      error
	panicked any
}

// attempt catches a panic, which belongs to the caller who waits for the result.
func attempt(transfer func([]byte) (int, error), buf []byte) (r result) {
	defer func() { r.panicked = recover() }()
	r.n, r.err = transfer(buf)
	if r.n < 0 || r.n > len(buf) {
		return result{err: io.ErrNoProgress}
	}
	return r
}

func (r result) unpack() (int, error) {
	if r.panicked != nil {
		panic(r.panicked)
	}
	return r.n, r.err
}
