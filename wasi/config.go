package wasi

import (
	"io"
	"io/fs"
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

	// MaxDescriptors limits the descriptors that are open at once, including the standard
	// streams, the mounts and the sockets. Zero means 1,024. A guest that asks for more gets
	// EMFILE or, with [tamarack.Limits.StopAtLimit], ends with a [*tamarack.LimitError].
	MaxDescriptors int
	// MaxThreads limits the spawned threads that run at once. Zero means 128, and a
	// negative number allows none. A guest that asks for more gets EAGAIN or, with
	// [tamarack.Limits.StopAtLimit], ends with a [*tamarack.LimitError].
	MaxThreads int
}

// A Mount shows a host folder or an [fs.FS] to the guest. Set exactly one of Dir and
// FS. The guest cannot reach outside a mount by any path, symbolic link or rename.
type Mount struct {
	// Path is where the guest sees the mount, such as "/data" or ".". If it is
	// empty, the guest sees Dir under its own name, and FS at "/".
	Path string
	// Dir is a folder of the host.
	Dir string
	// FS is a file system, which is always read-only. If it has symbolic
	// links, it must report them through [fs.ReadLinkFS], as [os.DirFS] does.
	FS fs.FS
	// ReadOnly refuses every change to Dir.
	ReadOnly bool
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
