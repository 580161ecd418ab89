package wasi_test

import (
	"context"
	"errors"
	"io"
	"net"
	"testing"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasi"
)

const (
	stdin, stdout, stderr = 0, 1, 2
	again                 = -6 // EAGAIN, as testdata/streams.wat returns it
	// moment is long enough for a call to block, as a rule. No test fails if it is not.
	moment = 40 * time.Millisecond
)

// A streamer is an instance of testdata/streams.wat.
type streamer struct {
	*testing.T
	system   *wasi.System
	instance *tamarack.Instance
}

func streamsModule(t *testing.T) *tamarack.Module {
	return compileFile(t, defaultEngine(t), "testdata/streams.wat")
}

func newStreamer(t *testing.T, config wasi.Config) streamer {
	system, instance := instantiate(t, streamsModule(t), config)
	return streamer{t, system, instance}
}

func (s streamer) try(ctx context.Context, name string, args ...any) error {
	_, err := export(s, s.instance, name).Call(ctx, args...)
	return err
}

func (s streamer) call(name string, args ...any) int {
	s.Helper()
	results, err := export(s, s.instance, name).Call(context.Background(), args...)
	must(s, err)
	return int(results[0].(int32))
}

// start makes a call on another goroutine.
func (s streamer) start(ctx context.Context, name string, args ...any) <-chan error {
	ended := make(chan error, 1)
	go func() { ended <- s.try(ctx, name, args...) }()
	return ended
}

func (s streamer) text(size int) string {
	s.Helper()
	if size < 0 {
		s.Fatalf("errno %d", -size)
	}
	text := make([]byte, size)
	for i := range text {
		text[i] = byte(s.call("byte", i))
	}
	return string(text)
}

func (s streamer) read(fd, size int) string { return s.text(s.call("read", fd, size)) }

// stoppers are the ways to end a call that blocks, with the errors that they give.
var stoppers = map[string]struct {
	stop func(s streamer, cancel func())
	want error
}{
	"cancel":       {func(_ streamer, cancel func()) { cancel() }, context.Canceled},
	"Store.Close":  {func(s streamer, _ func()) { s.instance.Store().Close() }, tamarack.ErrClosed},
	"System.Close": {func(s streamer, _ func()) { must(s, s.system.Close()) }, tamarack.ErrClosed},
}

// interrupt makes a call that blocks, and ends it in the named way.
func (s streamer) interrupt(how, name string, args ...any) {
	s.Helper()
	ctx, cancel := context.Background(), func() {}
	if how == "cancel" {
		ctx, cancel = context.WithCancel(ctx)
	}
	defer cancel()
	ended := s.start(ctx, name, args...)
	time.Sleep(moment)
	stoppers[how].stop(s, cancel)
	if err := <-ended; !errors.Is(err, stoppers[how].want) {
		s.Errorf("%s ended with %v", name, err)
	}
}

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func dial(t *testing.T, listener net.Listener) net.Conn {
	conn, err := net.Dial("tcp", listener.Addr().String())
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func send(w io.Writer, text string) { go func() { _, _ = io.WriteString(w, text) }() }

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
