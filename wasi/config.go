package wasi

import (
	"io"
	"net"
	"time"
)

const (
	defaultMaxDescriptors = 1024
	defaultMaxThreads     = 128
)

// Config says what a guest is granted. The zero value grants the real clocks
// and real randomness, and nothing else.
type Config struct {
	// Args is the command line, starting with the program's name.
	Args []string
	// Env holds "NAME=value" entries, as [os.Environ] returns them.
	Env []string

	// Stdin is the guest's standard input. If it is nil, the input is empty. Stdin is
	// never closed, and no more is read from it than the guest asks for, or one byte when the guest polls it.
	// If a guest keeps polling after a short read, the rest of what it asked for is fetched
	// ahead. With Deterministic, up to 4 KiB are.
	//
	// If the guest ends while a Read is blocked, and Stdin has a SetReadDeadline method,
	// the Read is cancelled by a deadline. Otherwise it is left to finish, and the bytes
	// that it returns are dropped.
	Stdin io.Reader
	// DirectStdin makes each Read of Stdin run on the guest's goroutine, which is much faster
	// for small reads. Stdin then always polls as ready, and stopping the guest waits for a
	// Read to return. It does not apply to an [os.File].
	DirectStdin bool
	// Stdout and Stderr receive the guest's output. If one is nil, that output is
	// discarded. They are never closed. Each gets one Write at a time, even if both are
	// the same writer, and every Write returns before the guest's call does.
	//
	// If the guest must stop while a Write is blocked, the Write is cancelled through the
	// writer's SetWriteDeadline method, and the deadline is cleared afterwards. As with
	// http.ResponseController, the method may be on a writer that an Unwrap method returns.
	// A pipe, socket or terminal of the host needs no such method. With any other writer,
	// stopping the guest waits for the Write to return.
	Stdout, Stderr io.Writer

	// Mounts are the only files that the guest can reach. They become
	// descriptors 3, 4 and so on.
	Mounts []Mount
	// Listeners are sockets on which the guest may accept connections. They become
	// the descriptors after those of the mounts. [New] and [Run] take them over: they
	// are closed with the guest, or at once if it cannot be set up.
	Listeners []net.Listener

	// Clock replaces the real clocks.
	Clock Clock
	// WallResolution and MonotonicResolution are what the guest is told about the precision
	// of the time of day and of elapsed time. Zero means a nanosecond.
	WallResolution, MonotonicResolution time.Duration
	// Sleep, if set, is called in place of the Clock's After when the guest waits for nothing
	// but time. It cannot be interrupted: stopping the guest waits for it to return.
	Sleep func(time.Duration)
	// Yield is what the guest's sched_yield does. The default is [runtime.Gosched].
	Yield func()
	// Random replaces crypto/rand as the source of random bytes. A Read of it cannot be
	// interrupted: stopping the guest waits for it to return.
	Random io.Reader
	// Deterministic makes every run of the guest see the same world. The clocks and the
	// random bytes are derived from Seed, unless Clock or Random replaces them. Time passes
	// only when the guest reads the clock or sleeps, and sleeping takes no real time. The
	// guest sees no terminal, cannot tell when input arrives, cannot spawn threads, and
	// may not be given Listeners. See also [tamarack.Config.Deterministic].
	Deterministic bool
	// Seed chooses the times and the random bytes of a deterministic guest.
	Seed uint64

	// Lenient is for guests that were written for a runtime with laxer rules. It lets none
	// of them out of its mounts, or change a read-only one.
	//
	//   - Rights cannot be dropped. Without any, path_open opens for reading, and for writing
	//     too if it creates, truncates or appends. A file of a Writable is left to refuse what
	//     it was not opened for.
	//   - A file of a Mount's FS can be opened for writing. The writes fail.
	//   - A link with an absolute target is followed if that lies in its mount's folder, and
	//     the path starts at the top of the mount.
	//   - Mounts of the same Dir, or the same Writable, count as one for renaming and linking.
	//   - A standard stream that is a regular [os.File] shows as one, and can seek.
	//   - Syncing a stream succeeds, and fd_allocate extends a file where it cannot reserve space.
	//   - Listing a file gives EBADF, and the monotonic clock may read zero.
	Lenient bool

	// MaxDescriptors limits the descriptors that are open at once, including the standard
	// streams, the mounts and the sockets. Zero means 1,024. A guest that asks for more gets
	// EMFILE or, with [tamarack.Limits.StopAtLimit], ends with a [*tamarack.LimitError].
	MaxDescriptors int
	// MaxThreads limits the spawned threads that run at once. Zero means 128, and a
	// negative number allows none. A guest that asks for more gets EAGAIN or, with
	// [tamarack.Limits.StopAtLimit], ends with a [*tamarack.LimitError].
	MaxThreads int
}

// A Clock is the guest's source of time. The threads of a guest use it
// concurrently.
type Clock interface {
	// Now returns the time of day.
	Now() time.Time
	// Elapsed returns the time since some fixed moment. It never decreases.
	Elapsed() time.Duration
	// After returns a channel that delivers once d has passed on this clock.
	// A simulated clock may advance itself and deliver at once.
	After(d time.Duration) <-chan time.Time
}
