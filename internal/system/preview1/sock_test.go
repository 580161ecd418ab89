package preview1

import (
	"context"
	"errors"
	"io"
	"net"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tamarack/tamarack/internal/system/abi"
)

const listening = 3

// A wrappingListener hides the sockets that it accepts, as one for TLS does.
type wrappingListener struct{ net.Listener }

func (l wrappingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return struct{ *net.TCPConn }{conn.(*net.TCPConn)}, nil
}

// A server is a guest with a socket that listens on loopback.
type server struct {
	*guest
	address string
}

func newServer(t *testing.T, grants Grants, wrapped bool) server {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	if wrapped {
		listener = wrappingListener{listener}
	}
	g := newGuest(t, grants)
	must(t, g.Listen(listener))
	return server{g, listener.Addr().String()}
}

func eachServer(t *testing.T, test func(*testing.T, server)) {
	t.Run("socket", func(t *testing.T) { test(t, newServer(t, Grants{}, false)) })
	t.Run("wrapped", func(t *testing.T) { test(t, newServer(t, Grants{}, true)) })
}

func (s server) dial() *net.TCPConn {
	client, err := net.Dial("tcp", s.address)
	must(s, err)
	s.Cleanup(func() { _ = client.Close() })
	must(s, client.SetDeadline(time.Now().Add(time.Minute)))
	return client.(*net.TCPConn)
}

func (s server) connect(flags abi.FDFlags) (*net.TCPConn, uint32) {
	return s.dial(), s.do("sock_accept", listening, flags, result)
}

func (s server) wantRecv(want string, fd uint32, size, flags int) {
	s.Helper()
	at := s.put(make([]byte, size))
	n := s.do("sock_recv", fd, s.put(le.AppendUint32(le.AppendUint32(nil, at), uint32(size))), 1, flags, result, result+4)
	if got := string(s.mem[at:][:n]); got != want {
		s.Errorf("received %q, want %q", got, want)
	}
}

// await polls one descriptor until it is ready.
func (s server) await(fd uint32, kind byte) {
	s.Helper()
	subscription := make([]byte, subscriptionSize)
	subscription[8] = kind
	le.PutUint32(subscription[16:], fd)
	const event = 64
	if s.do("poll_oneoff", s.put(subscription), event, 1, result) != 1 || le.Uint16(s.mem[event+8:]) != 0 {
		s.Errorf("polling gives the event %x", s.mem[event:][:eventSize])
	}
}

func say(t testing.TB, client net.Conn, text string) {
	_, err := io.WriteString(client, text)
	must(t, err)
}

func wantRest(t testing.TB, client net.Conn, want string) {
	t.Helper()
	if got, err := io.ReadAll(client); string(got) != want || err != nil {
		t.Errorf("the client read %d bytes, %.20q, with error %v; want %d, %.20q", len(got), got, err, len(want), want)
	}
}

func TestConversation(t *testing.T) {
	eachServer(t, func(t *testing.T, s server) {
		client, fd := s.connect(0)
		for _, socket := range []uint32{listening, fd} {
			if typ := abi.FileType(s.do("fd_fdstat_get", socket, result)); typ != abi.TypeStreamSocket {
				t.Errorf("descriptor %d has type %d", socket, typ)
			}
			s.want(abi.EBADF, "fd_prestat_get", socket, result)
		}
		say(t, client, "a")
		s.wantRecv("a", fd, 8, recvPeek)
		go say(t, client, "bcd")
		s.wantRecv("abc", fd, 3, recvWaitAll)
		s.wantRead("d", fd, 8)
		must(t, client.CloseWrite())
		s.wantRecv("", fd, 8, recvWaitAll)
		s.wantRead("", fd, 8)

		s.do("sock_send", fd, []string{"one ", "two "}, 0, result)
		s.do("fd_write", fd, []string{"three"}, result)
		s.do("sock_shutdown", fd, shutWrite)
		wantRest(t, client, "one two three")
		s.want(abi.EPIPE, "sock_send", fd, []string{"late"}, 0, result)

		client, fd = s.connect(0)
		say(t, client, "unheard")
		s.do("sock_shutdown", fd, shutRead)
		s.wantRecv("", fd, 8, 0)
	})
}

func TestSocketsRefuseMisuse(t *testing.T) {
	s := newServer(t, Grants{MaxDescriptors: 5}, false)
	const outside = 1 << 16
	s.want(abi.EFAULT, "sock_accept", listening, 0, outside)
	s.want(abi.EINVAL, "sock_accept", listening, abi.FDAppend, result)
	s.want(abi.ENOTSOCK, "sock_accept", 0, 0, result)
	s.want(abi.ENOTCONN, "fd_read", listening, []string{"x"}, result)
	s.want(abi.ENOTCONN, "sock_send", listening, []string{"x"}, 0, result)
	s.want(abi.ENOTCONN, "sock_shutdown", listening, shutRead)
	s.want(abi.EBADF, "fd_write", listening, []string{"x"}, result)

	_, fd := s.connect(0)
	s.want(abi.EMFILE, "sock_accept", listening, 0, result)
	s.want(abi.EINVAL, "sock_accept", fd, 0, result)
	s.want(abi.EINVAL, "sock_recv", fd, []string{"x"}, 4, result, result)
	s.want(abi.EFAULT, "sock_recv", fd, []string{"x"}, 0, result, outside)
	s.want(abi.EFAULT, "sock_send", fd, outside, 1, 0, result)
	s.want(abi.EINVAL, "sock_send", fd, []string{"x"}, 1, result)
	s.want(abi.EINVAL, "sock_shutdown", fd, 0)
	s.want(abi.ESPIPE, "fd_seek", fd, 0, 0, result)
	s.want(abi.ENOTDIR, "path_create_directory", fd, "d")

	s.do("fd_fdstat_set_rights", fd, abi.RightRead, 0)
	s.want(abi.EBADF, "sock_send", fd, []string{"x"}, 0, result)
	s.want(abi.ENOTCAPABLE, "sock_shutdown", fd, shutWrite)
	s.do("fd_fdstat_set_rights", listening, 0, 0)
	s.want(abi.ENOTCAPABLE, "sock_accept", listening, 0, result)
}

func TestSocketsPoll(t *testing.T) {
	eachServer(t, func(t *testing.T, s server) {
		s.do("fd_fdstat_set_flags", listening, abi.FDNonblock)
		s.want(abi.EAGAIN, "sock_accept", listening, 0, result)
		client := s.dial()
		s.await(listening, eventRead)
		fd := s.do("sock_accept", listening, abi.FDNonblock, result)
		s.want(abi.EAGAIN, "fd_read", fd, []string{"room"}, result)
		go say(t, client, "x")
		s.await(fd, eventRead)
		s.wantRead("x", fd, 4)
		s.await(fd, eventWrite)
		must(t, client.Close())
		s.await(fd, eventRead)
		s.wantRead("", fd, 4)
	})
}

func TestSlowClientHoldsUpNothingAndLosesNothing(t *testing.T) {
	s := newServer(t, Grants{}, false)
	client, fd := s.connect(abi.FDNonblock)
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" && runtime.GOOS != "freebsd" {
		t.Skip("skipped: writes to sockets always wait on this system")
	}
	chunk, sent := []string{strings.Repeat("x", 16<<10)}, 0
	for s.try("fd_write", fd, chunk, result) == abi.Success {
		sent += int(le.Uint32(s.mem[result:]))
	}
	s.want(abi.EAGAIN, "fd_write", fd, chunk, result)

	received := make(chan int64)
	go func() {
		n, _ := io.Copy(io.Discard, client)
		received <- n
	}()
	s.await(fd, eventWrite)
	sent += int(s.do("fd_write", fd, chunk, result))
	s.do("fd_close", fd)
	if n := <-received; n != int64(sent) {
		t.Errorf("%d of %d bytes arrived", n, sent)
	}
}

func TestSocketWaitsCanBeCancelled(t *testing.T) {
	eachServer(t, func(t *testing.T, s server) {
		briefly := func() *guest {
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
			t.Cleanup(cancel)
			return s.thread(ctx)
		}
		briefly().want(abi.ECANCELED, "sock_accept", listening, 0, result)
		client, fd := s.connect(0)
		briefly().want(abi.ECANCELED, "fd_read", fd, []string{"room"}, result)
		say(t, client, "kept")
		s.wantRecv("kept", fd, 4, recvWaitAll)

		g, errno := briefly(), abi.Success
		for errno == abi.Success {
			errno = g.try("sock_send", fd, []string{strings.Repeat("x", 16<<10)}, 0, result)
		}
		if errno != abi.ECANCELED {
			t.Errorf("writing to a client that does not read gives %v", errno)
		}
	})
}

func TestClosingHangsUpOnEveryone(t *testing.T) {
	eachServer(t, func(t *testing.T, s server) {
		served, _ := s.connect(0)
		waiting := s.dial()
		s.await(listening, eventRead)
		listener := s.descriptors.at(listening).listener
		must(t, s.Close())
		wantRest(t, served, "")
		wantRest(t, waiting, "")
		if err := listener.Close(); !errors.Is(err, net.ErrClosed) {
			t.Errorf("closing the listener again gives %v", err)
		}
	})
}
