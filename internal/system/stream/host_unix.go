//go:build linux || darwin || freebsd

package stream

import (
	"io"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/estate"
	"github.com/tamarack/tamarack/internal/system/iovec"
)

// A hostFile makes system calls on the descriptor of an os.File. It never
// changes the descriptor's mode, which other processes may share.
type hostFile struct {
	conn syscall.RawConn
	mode fs.FileMode

	// call runs the transfer function that init was given. Its arguments and results
	// are fields, so that a transfer allocates no closure.
	call func(fd uintptr)
	bufs [][]byte
	n    int
	err  error
}

// init reports whether stream is an os.File whose descriptor can be used.
func (f *hostFile) init(stream any, transfer func(fd int) (int, error)) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	if err != nil {
		return false
	}
	f.mode = info.Mode()
	f.call = func(fd uintptr) { f.n, f.err = transfer(int(fd)) }
	f.conn, err = file.SyscallConn()
	return err == nil
}

func (f *hostFile) transfer(bufs [][]byte) (int, error) {
	f.bufs = bufs
	err := f.conn.Control(f.call)
	f.bufs = nil
	if err != nil {
		return 0, abi.EBADF
	}
	return max(f.n, 0), f.err
}

// A hostSource reads a file of the host only once it has input, so a
// cancelled read has taken nothing from it.
type hostSource struct {
	hostFile
	signal  *Signal
	estate  *estate.Estate
	watcher *watcher // nil until there is a wait
	entry   estate.Entry
	// triesFirst is set as long as tryRead may work, which saves the poll.
	triesFirst bool
}

func newHostSource(r io.Reader, signal *Signal, estate *estate.Estate) source {
	s := &hostSource{signal: signal, estate: estate}
	if !s.init(r, s.readIfReady) {
		return nil
	}
	if _, err := s.transfer(nil); err != nil && err != unix.EAGAIN {
		return nil // macOS cannot poll some devices
	}
	s.triesFirst = s.mode&(fs.ModeNamedPipe|fs.ModeSocket) != 0
	return s
}

// readIfReady returns EAGAIN rather than block. With no buffers it only polls.
func (s *hostSource) readIfReady(fd int) (int, error) {
	if s.mode.IsRegular() {
		return iovec.Read(fd, s.bufs, iovec.Current)
	}
	if s.triesFirst && len(s.bufs) > 0 {
		n, err := tryRead(fd, s.bufs)
		if n > 0 || err == unix.EAGAIN {
			return n, err
		}
		// Only a poll tells the end of input from a named pipe that has had no writer yet.
		s.triesFirst = err == nil
	}
	polled := [1]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
	switch err := poll(polled[:], 0); {
	case err != nil:
		return 0, err
	case polled[0].Revents == 0:
		return 0, unix.EAGAIN
	case polled[0].Revents&unix.POLLNVAL != 0:
		return 0, unix.EBADF
	case len(s.bufs) == 0:
		return 0, nil
	}
	return readNow(fd, s.bufs)
}

func (s *hostSource) read(bufs [][]byte) (int, error) {
	n, err := s.transfer(bufs)
	if err != unix.EAGAIN && err != unix.EINTR {
		return n, err
	}
	if s.watcher == nil {
		if err := estate.Open(s.startWatcher); err != nil {
			return 0, err
		}
	}
	s.watcher.notifyOnce()
	return 0, abi.EAGAIN
}

func (s *hostSource) startWatcher() error {
	started, err := newWatcher(s.conn, s.signal)
	if err != nil {
		return err
	}
	s.watcher = started
	s.entry = s.estate.Add(started)
	return nil
}

func (s *hostSource) ready() bool {
	_, err := s.read(nil)
	return err != abi.EAGAIN
}

func (s *hostSource) recall() {}

func (s *hostSource) close() {
	if s.watcher != nil {
		s.entry.Remove()
		_ = s.watcher.Close() // it cannot fail
	}
}
