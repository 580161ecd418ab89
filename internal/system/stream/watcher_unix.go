//go:build linux || darwin || freebsd

package stream

import (
	"cmp"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// A watcher broadcasts a signal when a descriptor has input. Its goroutine polls a
// duplicate, so that the file's owner can close the file at any time. It also polls a
// pipe, through which Close ends the wait.
type watcher struct {
	requests chan struct{} // each asks for one wait and one broadcast
	stopper  *os.File      // the writing end of the pipe
	stopped  chan struct{} // closed when the goroutine has released its descriptors
}

func newWatcher(conn syscall.RawConn, signal *Signal) (*watcher, error) {
	stop, stopper, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	watched, err := duplicate(conn)
	if err != nil {
		_ = stop.Close()
		_ = stopper.Close()
		return nil, err
	}
	w := &watcher{requests: make(chan struct{}, 1), stopper: stopper, stopped: make(chan struct{})}
	go w.run(watched, stop, signal)
	return w, nil
}

func duplicate(conn syscall.RawConn) (copied int, err error) {
	controlErr := conn.Control(func(fd uintptr) { copied, err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	return copied, cmp.Or(controlErr, err)
}

func (w *watcher) run(watched int, stop *os.File, signal *Signal) {
	const noTimeout = -1
	polled := []unix.PollFd{
		{Fd: int32(watched), Events: unix.POLLIN},
		{Fd: int32(stop.Fd()), Events: unix.POLLIN},
	}
	for range w.requests {
		_ = poll(polled, noTimeout) // whoever wakes meets the failure too
		signal.Broadcast()
	}
	_ = unix.Close(watched)
	_ = stop.Close()
	close(w.stopped)
}

// notifyOnce asks for one broadcast, as soon as there is input.
func (w *watcher) notifyOnce() {
	select {
	case w.requests <- struct{}{}:
	default:
	}
}

// Close ends the goroutine and releases its descriptors.
func (w *watcher) Close() error {
	close(w.requests)
	_, _ = w.stopper.Write([]byte{0})
	_ = w.stopper.Close()
	<-w.stopped
	return nil
}

func poll(fds []unix.PollFd, milliseconds int) error {
	for {
		if _, err := unix.Poll(fds, milliseconds); err != unix.EINTR {
			return err
		}
	}
}
