//go:build linux || darwin || freebsd

package stream

import (
	"cmp"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// A watcher sounds a signal when a descriptor has input. It polls a duplicate,
// so that the file's owner can close it at any time, beside a pipe that
// ends the watch.
type watcher struct {
	armed   chan struct{}
	stopper *os.File
	stopped chan struct{}
}

func newWatcher(conn syscall.RawConn, signal *Signal) (*watcher, error) {
	stop, stopper, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	var watched int
	controlErr := conn.Control(func(fd uintptr) { watched, err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	if err = cmp.Or(controlErr, err); err != nil {
		_, _ = stop.Close(), stopper.Close()
		return nil, err
	}
	w := &watcher{armed: make(chan struct{}, 1), stopper: stopper, stopped: make(chan struct{})}
	go func() {
		polled := []unix.PollFd{{Fd: int32(watched), Events: unix.POLLIN}, {Fd: int32(stop.Fd()), Events: unix.POLLIN}}
		for range w.armed {
			_ = poll(polled, -1) // whoever wakes meets the failure too
			signal.Broadcast()
		}
		_, _ = unix.Close(watched), stop.Close()
		close(w.stopped)
	}()
	return w, nil
}

func (w *watcher) arm() {
	select {
	case w.armed <- struct{}{}:
	default:
	}
}

// Close ends the goroutine and releases its descriptors.
func (w *watcher) Close() error {
	close(w.armed)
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
