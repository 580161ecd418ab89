package stream

import (
	"context"
	"io"
	"net"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/estate"
)

func newTestInput(t *testing.T, r io.Reader) *Input {
	in := NewInput(r, new(Signal), new(estate.Estate))
	t.Cleanup(in.Close)
	return in
}

// cancelledOnceBlocked returns an Interrupt that fires when all goroutines of the bubble wait.
func cancelledOnceBlocked(t *testing.T) Interrupt {
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		synctest.Wait()
		cancel()
	}()
	return interrupt{ctx}
}

func TestInterruptedReadLeavesLaterInputInTheReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		buf := make([]byte, 8)
		_, err := newTestInput(t, near).Read(cancelledOnceBlocked(t), [][]byte{buf})
		if err != abi.ECANCELED {
			t.Fatalf("got %v, want ECANCELED", err)
		}
		go func() { _, _ = far.Write([]byte("later")) }()
		if n, err := near.Read(buf); string(buf[:n]) != "later" {
			t.Errorf("the host read %q, and %v", buf[:n], err)
		}
	})
}

func TestInterruptedWriteLeavesNoDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		_, err := NewOutput(near, new(Signal)).Write(cancelledOnceBlocked(t), [][]byte{[]byte("unread")})
		if err != abi.ECANCELED {
			t.Fatalf("got %v, want ECANCELED", err)
		}
		go func() { _, _ = far.Read(make([]byte, 8)) }()
		if _, err := near.Write([]byte("host")); err != nil {
			t.Errorf("the host cannot write: %v", err)
		}
	})
}

func TestReadsByLineDoNotDependOnArrival(t *testing.T) {
	const text = "one\nlonger line\nend"
	for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
		in := newTestInput(t, r)
		in.ByLine = true
		for _, want := range []string{"one\n", "longer l", "ine\n", "end", ""} {
			buf := make([]byte, 8)
			n, err := in.Read(interrupt{t.Context()}, [][]byte{buf})
			if err != nil || string(buf[:n]) != want {
				t.Errorf("%T: got %q and %v, want %q", r, buf[:n], err, want)
			}
		}
	}
}

type panickingReader struct{}

func (panickingReader) Read([]byte) (int, error) { panic("of the reader") }

func TestPanicOfAReaderReachesTheCaller(t *testing.T) {
	defer func() {
		if got := recover(); got != "of the reader" {
			t.Errorf("recovered %v", got)
		}
	}()
	_, _ = newTestInput(t, panickingReader{}).Read(interrupt{t.Context()}, [][]byte{make([]byte, 1)})
}

type panickingListener struct{ net.Listener }

func (panickingListener) Accept() (net.Conn, error) { panic("of the listener") }

func (panickingListener) Close() error { return nil }

func TestPanicOfAnAcceptThatWasOnlyPolledReachesClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		listener := NewListener(panickingListener{}, new(Signal), new(estate.Estate))
		listener.Ready()
		synctest.Wait()
		defer func() {
			if got := recover(); got != "of the listener" {
				t.Errorf("Close panicked with %v", got)
			}
		}()
		_ = listener.Close()
	})
}
