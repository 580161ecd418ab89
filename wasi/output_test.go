package wasi_test

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasi"
)

// A restless connection sets a deadline of its own before it writes.
type restless struct{ net.Conn }

func (c restless) Write(p []byte) (int, error) {
	_, _ = c.Conn.Write(p)
	_ = c.SetWriteDeadline(time.Now().Add(time.Hour))
	return c.Conn.Write(p)
}

// pipes make the two ends of streams in which a blocked transfer can be ended.
var pipes = map[string]func(*testing.T) (io.ReadCloser, io.WriteCloser){
	"net.Pipe": func(*testing.T) (io.ReadCloser, io.WriteCloser) { return net.Pipe() },
	"restless": func(*testing.T) (io.ReadCloser, io.WriteCloser) {
		r, w := net.Pipe()
		return r, restless{w}
	},
	"TCP": func(t *testing.T) (io.ReadCloser, io.WriteCloser) {
		listener := listen(t)
		w := dial(t, listener)
		r, err := listener.Accept()
		must(t, err)
		return r, w
	},
	"os.Pipe": func(t *testing.T) (io.ReadCloser, io.WriteCloser) {
		r, w, err := os.Pipe()
		must(t, err)
		return r, w
	},
	"inherited pipe": func(t *testing.T) (io.ReadCloser, io.WriteCloser) {
		r, w, err := os.Pipe()
		must(t, err)
		r.Fd() // which makes it blocking
		w.Fd()
		return r, w
	},
}

func eachPipeAndStopper(t *testing.T, test func(t *testing.T, r io.Reader, w io.Writer, how string)) {
	for name, pipe := range pipes {
		for how := range stoppers {
			t.Run(name+"/"+how, func(t *testing.T) {
				t.Parallel()
				r, w := pipe(t)
				t.Cleanup(func() { _, _ = w.Close(), r.Close() })
				test(t, r, w, how)
			})
		}
	}
}

func TestBlockedWriteEndsAndLeavesTheWriterUsable(t *testing.T) {
	eachPipeAndStopper(t, func(t *testing.T, r io.Reader, w io.Writer, how string) {
		newStreamer(t, wasi.Config{Stdout: w, Stderr: w}).interrupt(how, "flood", stdout)
		go func() { _, _ = io.Copy(io.Discard, r) }()
		_, err := io.WriteString(w, "the host's")
		must(t, err)
	})
}

func TestGuestsThatFloodOnePipeAllEnd(t *testing.T) {
	module := streamsModule(t)
	for name, pipe := range pipes {
		r, w := pipe(t)
		go func() { _, _ = io.CopyN(io.Discard, r, 4<<20) }()
		var guests sync.WaitGroup
		for i := range 4 {
			guests.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i+1)*moment)
				defer cancel()
				if err := wasi.Run(ctx, module, wasi.Config{Stdout: w}); !errors.Is(err, context.DeadlineExceeded) {
					t.Errorf("%s: got %v", name, err)
				}
			})
		}
		guests.Wait()
		must(t, errors.Join(w.Close(), r.Close()))
	}
}

func TestWriteThatWaitsForAHandshakeEnds(t *testing.T) {
	_, conn := net.Pipe()
	newStreamer(t, wasi.Config{Stdout: tls.Server(conn, &tls.Config{})}).interrupt("cancel", "flood", stdout)

	listener := listen(t)
	dial(t, listener)
	s := newStreamer(t, wasi.Config{Listeners: []net.Listener{tls.NewListener(listener, &tls.Config{})}})
	s.interrupt("System.Close", "flood", s.call("accept"))
}

// middleware hides the deadlines of a response, but for Unwrap.
type middleware struct {
	http.ResponseWriter
	writing atomic.Bool
}

func (m *middleware) Unwrap() http.ResponseWriter { return m.ResponseWriter }

func (m *middleware) Write(p []byte) (int, error) {
	m.writing.Store(true)
	defer m.writing.Store(false)
	return m.ResponseWriter.Write(p)
}

func TestRunLeavesAStalledResponse(t *testing.T) {
	module := streamsModule(t)
	handled := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		defer close(handled)
		ctx, cancel := context.WithTimeout(t.Context(), 5*moment)
		defer cancel()
		out := &middleware{ResponseWriter: w}
		err := wasi.Run(ctx, module, wasi.Config{Stdout: out})
		if !errors.Is(err, context.DeadlineExceeded) || out.writing.Load() {
			t.Errorf("Run returned %v; still writing: %v", err, out.writing.Load())
		}
	}))
	defer server.Close()
	send(dial(t, server.Listener), "GET / HTTP/1.1\r\nHost: test\r\n\r\n")
	<-handled
}

func TestWriterWithoutDeadlinesIsWaitedFor(t *testing.T) {
	var writes, returns atomic.Int32
	entered := make(chan struct{})
	s := newStreamer(t, wasi.Config{Stdout: writerFunc(func(p []byte) (int, error) {
		writes.Add(1)
		entered <- struct{}{}
		time.Sleep(3 * moment)
		returns.Add(1)
		return len(p), nil
	})})
	ended := s.start(context.Background(), "flood", stdout)
	<-entered
	closed := make(chan int32)
	for range 2 {
		go func() {
			_ = s.system.Close()
			closed <- returns.Load()
		}()
	}
	if first, second := <-closed, <-closed; first != 1 || second != 1 {
		t.Error("Close returned during a Write")
	}
	if err := <-ended; !errors.Is(err, tamarack.ErrClosed) || writes.Load() != 1 {
		t.Errorf("the call gave %v after %d writes", err, writes.Load())
	}
}

func TestCloseRacesWithCalls(t *testing.T) {
	module := streamsModule(t)
	for range 200 {
		closed := false // the race detector watches it
		system, instance := instantiate(t, module, wasi.Config{Stdout: writerFunc(func(p []byte) (int, error) {
			if closed {
				t.Error("a Write after Close")
			}
			return len(p), nil
		})})
		ended := streamer{t, system, instance}.start(context.Background(), "flood", stdout)
		time.Sleep(time.Microsecond)
		must(t, system.Close())
		closed = true
		if err := <-ended; !errors.Is(err, tamarack.ErrClosed) {
			t.Fatalf("got %v", err)
		}
	}
}

func TestWriterMayCloseItsSystem(t *testing.T) {
	var s streamer
	writes := 0
	s = newStreamer(t, wasi.Config{Stdout: writerFunc(func(p []byte) (int, error) {
		writes++
		return len(p), s.system.Close()
	})})
	if err := s.try(t.Context(), "flood", stdout); !errors.Is(err, tamarack.ErrClosed) || writes != 1 {
		t.Errorf("got %v after %d writes", err, writes)
	}
}

func TestStoppingOneGuestSparesAnotherAtTheSameWriter(t *testing.T) {
	for _, stoppedFirst := range []bool{true, false} {
		r, w := net.Pipe()
		stopped, spared := newStreamer(t, wasi.Config{Stdout: w}), newStreamer(t, wasi.Config{Stdout: w})
		written := make(chan int)
		go func() {
			if stoppedFirst {
				time.Sleep(moment / 2)
			}
			written <- spared.call("write", stdout, 5)
		}()
		if !stoppedFirst {
			time.Sleep(moment / 2)
		}
		stopped.interrupt("cancel", "flood", stdout)
		go func() { _, _ = io.Copy(io.Discard, r) }()
		if n := <-written; n != 5 {
			t.Errorf("the other guest's write gave %d", n)
		}
		must(t, w.Close())
	}
}

func TestTheHostsOwnDeadlineStands(t *testing.T) {
	const timedOut = -73
	_, w := net.Pipe()
	must(t, w.SetWriteDeadline(time.Now().Add(moment)))
	s := newStreamer(t, wasi.Config{Stdout: w})
	if got := s.call("write", stdout, 5); got != timedOut {
		t.Errorf("got %d", got)
	}
	must(t, s.system.Close())
	if _, err := w.Write([]byte("x")); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the host's write gave %v", err)
	}
}

// chatter's thread writes to standard error, and its main thread to standard output.
const chatter = `(module
  (import "env" "memory" (memory 1 1 shared))
  (import "wasi" "thread-spawn" (func $spawn (param i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (data (i32.const 16) "\00\00\00\00\04\00\00\00")
  (func $flood (param $fd i32) (loop (drop (call $write (local.get $fd) (i32.const 16) (i32.const 1) (i32.const 32))) (br 0)))
  (func (export "wasi_thread_start") (param i32 i32) (call $flood (i32.const 2)))
  (func (export "_start") (drop (call $spawn (i32.const 0))) (call $flood (i32.const 1))))`

func TestThreadsTakeTurnsAtOneWriterAndLeaveIt(t *testing.T) {
	module, err := defaultEngine(t).Compile(t.Context(), []byte(chatter))
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var inside, writes atomic.Int32
	w := writerFunc(func(p []byte) (int, error) { // functions cannot be compared
		if inside.Add(1) > 1 {
			t.Error("two Writes at once")
		}
		defer inside.Add(-1)
		if writes.Add(1) == 20 {
			cancel()
		}
		time.Sleep(time.Millisecond)
		return len(p), nil
	})
	err = wasi.Run(ctx, module, wasi.Config{Stdout: w, Stderr: w})
	if !errors.Is(err, context.Canceled) || inside.Load() != 0 {
		t.Errorf("Run returned %v during %d Writes", err, inside.Load())
	}
}

func TestAWriterThatClosesAnotherSystemWaitsForIt(t *testing.T) {
	var returned atomic.Bool
	entered := make(chan struct{})
	other := newStreamer(t, wasi.Config{Stdout: writerFunc(func(p []byte) (int, error) {
		close(entered)
		time.Sleep(3 * moment)
		returned.Store(true)
		return len(p), nil
	})})
	ended := other.start(context.Background(), "flood", stdout)
	<-entered
	var s streamer
	s = newStreamer(t, wasi.Config{Stdout: writerFunc(func(p []byte) (int, error) {
		_ = other.system.Close()
		if !returned.Load() {
			t.Error("Close returned during the other guest's Write")
		}
		return len(p), s.system.Close()
	})})
	_ = s.try(t.Context(), "flood", stdout)
	<-ended
}
