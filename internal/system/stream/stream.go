// Package stream lets a guest wait for readers, writers and sockets, and be
// stopped while it does.
//
// A write runs on the guest's goroutine, so none outlives its call. One that blocks
// is ended by a deadline, if the writer has them. A read that may block runs on a
// goroutine of its own, since a guest can poll for input and go on without it. The host can
// waive that, and all that is said of waiting below, with [Input.Direct].
//
// The host's code is never handed guest memory, which it might keep: it gets a
// buffer that belongs to one stream. Only standard types that are known to keep
// nothing are used in place.
//
// # Words
//
// The host is the program that embeds the runtime. A guest is forgotten when the host
// has dropped it without closing it; see package estate. A transfer is one Read or
// Write of a stream. To recall a Read is to end it early by a deadline, so that later
// input stays in the reader.
//
// # Waiting
//
// No guest blocks in a Read or an Accept. Each of them is tried without blocking, and one
// that has nothing to give returns EAGAIN, having arranged for the guest's [Signal] to be
// broadcast when that may change. The guest waits on the Signal and on its [Interrupt]
// together, and then tries again. One Signal serves all of a guest's streams, so polling
// many is the same as waiting for one.
//
// # Files
//
// Start with signal.go. Then:
//
//   - input.go chooses the source for a reader: memory; a file of the host, which is
//     polled (host_unix.go, watcher_unix.go); or any other reader, which is read on a
//     goroutine (fetcher.go, recall.go). lines.go makes the size of reads repeatable.
//   - output.go writes, with sink_unix.go for files of the host, and watchdog.go to end
//     a blocked Write.
//   - listener.go, conn.go and socket_unix.go do the same for sockets.
//   - deadline.go finds the deadlines of a stream. streamlock.go, on top of fairlock.go,
//     keeps one guest's deadline from ending another's transfer.
//   - hostpanic.go carries a panic from a goroutine of this package to the guest's caller.
package stream

import (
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
