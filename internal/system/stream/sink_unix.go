//go:build linux || darwin || freebsd

package stream

import (
	"io"
	"io/fs"

	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/iovec"
)

// A hostSink writes to a file of the host where that cannot block, and waits for
// room in one that has no deadlines.
type hostSink struct {
	hostFile
	hasPeer  bool // a pipe, socket or terminal, which can be full for ever
	mayBlock bool // the system has no write that is sure to return at once
}

func newHostSink(w io.Writer) *hostSink {
	s := new(hostSink)
	if !s.init(w, s.write) {
		return nil
	}
	pipeOrSocket := s.mode&(fs.ModeNamedPipe|fs.ModeSocket) != 0
	terminal := !s.mode.IsRegular() && IsTerminal(w)
	s.hasPeer = pipeOrSocket || terminal
	return s
}

// tryWrite returns how much it wrote at once. Reporting a failure is left to the
// file's own Write, which knows when to raise SIGPIPE.
func (s *hostSink) tryWrite(bufs [][]byte) int {
	if s.mayBlock {
		return 0
	}
	n, err := s.transfer(bufs)
	s.mayBlock = err != nil && err != unix.EAGAIN && err != unix.EINTR
	return n
}

func (s *hostSink) write(fd int) (int, error) {
	if s.hasPeer {
		return writeNow(fd, s.bufs)
	}
	return iovec.Write(fd, s.bufs, iovec.Current)
}

// blocksInKernel reports whether the file's Write may wait where no deadline reaches
// it, as for inherited standard output. The mode can change at any time.
func (s *hostSink) blocksInKernel() bool {
	if !s.hasPeer {
		return false
	}
	flags := unix.O_NONBLOCK // so that the Write of a closed file reports it
	_ = s.conn.Control(func(fd uintptr) { flags, _ = unix.FcntlInt(fd, unix.F_GETFL, 0) })
	return flags&unix.O_NONBLOCK == 0
}

// writeWhenReady waits for room, and returns how much it then wrote, or ECANCELED. If
// that is nothing, the file's own Write now takes pipeRoom bytes without blocking.
func (s *hostSink) writeWhenReady(stop Interrupt, signal *Signal, bufs [][]byte) (int, error) {
	for !signal.Interrupted(stop) {
		if !s.awaitRoom() {
			continue
		}
		n := s.tryWrite(bufs)
		if n > 0 || s.mayBlock { // otherwise another writer was quicker
			return n, nil
		}
	}
	return 0, abi.ECANCELED
}

// awaitRoom reports whether the file became writable within a short time. A watcher could
// wait without limit, but its duplicate of the descriptor would keep the peer from seeing
// the host close the file.
func (s *hostSink) awaitRoom() bool {
	ready := true // also after a failure, which the write will meet
	_ = s.conn.Control(func(fd uintptr) {
		polled := [1]unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}
		err := poll(polled[:], int(blockedAfter.Milliseconds()))
		ready = err != nil || polled[0].Revents != 0
	})
	return ready
}
