//go:build linux || darwin || freebsd

package stream

import (
	"net"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/iovec"
)

// A hostSocket writes as much as the kernel has room for. Package net keeps its
// sockets in non-blocking mode.
type hostSocket struct {
	raw      syscall.RawConn
	signal   *Signal
	watching atomic.Bool
}

// newHostSocket returns nil for what merely wraps a socket, and has a Write of its own.
func newHostSocket(conn net.Conn, signal *Signal) *hostSocket {
	switch conn.(type) {
	case *net.TCPConn, *net.UnixConn:
		if raw, err := conn.(syscall.Conn).SyscallConn(); err == nil {
			return &hostSocket{raw: raw, signal: signal}
		}
	}
	return nil
}

// write returns EAGAIN if there is no room, and the signal is broadcast once there may be.
func (s *hostSocket) write(bufs [][]byte) (n int, err error) {
	controlErr := s.raw.Control(func(fd uintptr) {
		n, err = iovec.Each(bufs, func(buf []byte, _ int64) (int, error) { return unix.Write(int(fd), buf) })
	})
	if controlErr != nil {
		return 0, abi.EBADF
	}
	if err == unix.EAGAIN {
		s.watch()
		return 0, abi.EAGAIN
	}
	return n, err
}

func (s *hostSocket) writable() bool {
	ready := true // also if the socket is closed, so that a write finds out
	_ = s.raw.Control(func(fd uintptr) { ready = hasRoom(fd) })
	if !ready {
		s.watch()
	}
	return ready
}

// hasRoom also holds for a socket that has failed, so that a write finds out.
func hasRoom(fd uintptr) bool {
	n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}, 0)
	return n != 0 || err != nil
}

// watch waits in Go's poller, until there is room or the socket is closed.
func (s *hostSocket) watch() {
	if s.watching.Swap(true) {
		return
	}
	go func() {
		_ = s.raw.Write(hasRoom)
		s.watching.Store(false)
		s.signal.Broadcast()
	}()
}
