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

	// Stdin is the guest's standard input; nil is empty. It is never closed, and no
	// more is taken from it than the guest asks for, or one byte for a poll. A Read
	// that is under way when the guest ends is ended through SetReadDeadline, if there
	// is such a method. Otherwise it is left to finish, and what it brings is dropped.
	Stdin io.Reader
	// Stdout and Stderr take the guest's output; nil discards it. Each gets
	// one Write at a time, even if both are the same, and is never closed. No Write
	// outlives the guest's call. If the guest must stop during one that is blocked,
	// that is ended through SetWriteDeadline, and the deadline is cleared afterwards.
	// The method is also found behind Unwrap, as by http.ResponseController. A writer
	// that has none, and is not a pipe, socket or terminal of the host, is waited for.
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
	// Random replaces crypto/rand as the source of random bytes. A Read of it
	// is waited for, like a host function.
	Random io.Reader
	// Deterministic makes clocks and random bytes follow from Seed, unless Clock or
	// Random replaces them. Time passes only as the guest reads the clock or sleeps,
	// which takes no real time. The guest sees no terminal, cannot tell when input
	// arrives, and can spawn no threads. See also [tamarack.Config.Deterministic].
	Deterministic bool
	Seed          uint64

	// MaxDescriptors bounds the descriptors open at once, stdio, mounts and sockets
	// among them: 1,024 by default. A guest that asks for more gets EMFILE or, with
	// [tamarack.Limits.StopAtLimit], ends with a [*tamarack.LimitError].
	MaxDescriptors int
	// MaxThreads bounds the spawned threads that run at once: 128 by default, and
	// none if it is negative. A guest that asks for more gets EAGAIN, or ends likewise.
	MaxThreads int
}

// A Mount shows a host folder or an [fs.FS] to the guest. Set one of Dir and
// FS. No path, link or rename of the guest leaves a mount.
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
