package wasi_test

import (
	"context"
	"io"
	"io/fs"
	"net"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasi"
)

// A spy plays every part that a host can grant. It shows each buffer to a function.
type spy struct {
	net.Conn // nil
	see      func([]byte)
}

func (s spy) Read(p []byte) (int, error)  { s.see(p); return copy(p, "x"), nil }
func (s spy) Write(p []byte) (int, error) { s.see(p); return len(p), nil }
func (spy) Close() error                  { return nil }
func (spy) SetDeadline(time.Time) error   { return nil }

func (spy) SetReadDeadline(time.Time) error  { return nil }
func (spy) SetWriteDeadline(time.Time) error { return nil }
func (s spy) Accept() (net.Conn, error)      { return s, nil }
func (spy) Addr() net.Addr                   { return nil }

var oneFile = fstest.MapFS{"file": {Data: []byte("x")}}

func (s spy) Open(string) (fs.File, error) { return s, nil }
func (spy) Stat() (fs.FileInfo, error)     { return oneFile.Stat("file") }

// transfers has a guest pass address 1024 to each kind of grant.
var transfers = map[string]struct {
	config func(spy) wasi.Config
	act    func(streamer)
}{
	"Stdin":  {func(s spy) wasi.Config { return wasi.Config{Stdin: s} }, func(s streamer) { s.call("read", stdin, 4) }},
	"Stdout": {func(s spy) wasi.Config { return wasi.Config{Stdout: s} }, func(s streamer) { s.call("write", stdout, 4) }},
	"Stderr": {func(s spy) wasi.Config { return wasi.Config{Stderr: writerFunc(s.Write)} }, func(s streamer) { s.call("write", stderr, 4) }},
	"Random": {func(s spy) wasi.Config { return wasi.Config{Random: s} }, func(s streamer) { s.call("random", 4) }},
	"fs.File": {
		func(s spy) wasi.Config { return wasi.Config{Mounts: []wasi.Mount{{FS: s}}} },
		func(s streamer) { s.call("read", s.call("open"), 4) },
	},
	"Conn.Read": {
		func(s spy) wasi.Config { return wasi.Config{Listeners: []net.Listener{s}} },
		func(s streamer) { s.call("read", s.call("accept"), 4) },
	},
	"Conn.Write": {
		func(s spy) wasi.Config { return wasi.Config{Listeners: []net.Listener{s}} },
		func(s streamer) { s.call("write", s.call("accept"), 4) },
	},
}

func TestGrantsNeverSeeGuestMemory(t *testing.T) {
	for name, transfer := range transfers {
		var kept [][]byte
		s := newStreamer(t, transfer.config(spy{see: func(p []byte) { kept = append(kept, p) }}))
		transfer.act(s)
		for _, p := range kept {
			copy(p, "!!!!")
		}
		if got := s.text(4); len(kept) == 0 || strings.Contains(got, "!") {
			t.Errorf("%s kept %d buffers, and memory holds %q", name, len(kept), got)
		}
	}
}

// mishaps are the ways for a function not to return.
var mishaps = map[string]func(){"panic": func() { panic("panic") }, "Goexit": runtime.Goexit}

// fate returns the name of the mishap in which f ends, or "".
func fate(f func()) string {
	ended := make(chan string)
	go func() {
		name := "Goexit"
		defer func() {
			switch value := recover().(type) {
			case *tamarack.PanicError:
				name, _ = value.Value.(string)
			case string:
				name = value
			}
			ended <- name
		}()
		f()
		name = ""
	}()
	return <-ended
}

func TestMishapInATransferReachesTheCaller(t *testing.T) {
	for name, transfer := range transfers {
		for want, mishap := range mishaps {
			s := newStreamer(t, transfer.config(spy{see: func([]byte) { mishap() }}))
			for range 2 { // the first leaves nothing locked
				if got := fate(func() { transfer.act(s) }); got != want {
					t.Errorf("%s: got %q, want %q", name, got, want)
				}
			}
		}
	}
}

// A saboteur has a mishap in everything but transfers.
type saboteur struct {
	spy
	mishap func()
}

func (s saboteur) Accept() (net.Conn, error)          { s.mishap(); return nil, nil }
func (s saboteur) Open(string) (fs.File, error)       { s.mishap(); return nil, nil }
func (s saboteur) Now() time.Time                     { s.mishap(); return time.Time{} }
func (s saboteur) Elapsed() time.Duration             { s.mishap(); return 0 }
func (saboteur) After(time.Duration) <-chan time.Time { return nil }
func (s saboteur) SetWriteDeadline(time.Time) error   { s.see(nil); s.mishap(); return nil }

func TestMishapElsewhereReachesTheCaller(t *testing.T) {
	for want, mishap := range mishaps {
		grant := saboteur{mishap: mishap}
		for name, config := range map[string]wasi.Config{
			"accept": {Listeners: []net.Listener{grant}, MaxDescriptors: 5},
			"open":   {Mounts: []wasi.Mount{{FS: grant}}, MaxDescriptors: 5},
			"time":   {Clock: grant},
		} {
			s := newStreamer(t, config)
			for range 2 { // the first uses up no descriptor
				if got := fate(func() { s.call(name) }); got != want {
					t.Errorf("%s: got %q, want %q", name, got, want)
				}
			}
		}

		ctx, cancel := context.WithCancel(t.Context())
		expired := make(chan struct{})
		grant.see = func(written []byte) {
			if written == nil {
				close(expired)
			}
			cancel()
			<-expired
		}
		s := newStreamer(t, wasi.Config{Stdout: grant})
		if got := fate(func() { _ = s.try(ctx, "flood", stdout) }); got != want {
			t.Errorf("SetWriteDeadline: got %q, want %q", got, want)
		}
	}
}

// A closerFunc is a listener whose Close does anything.
type closerFunc struct {
	net.Listener
	close func()
}

func (l closerFunc) Close() error { l.close(); return nil }

func TestMishapInClosingClosesTheRest(t *testing.T) {
	for want, mishap := range mishaps {
		closed := false
		s := newStreamer(t, wasi.Config{Listeners: []net.Listener{closerFunc{close: mishap}, closerFunc{close: func() { closed = true }}}})
		if got := fate(func() { _ = s.system.Close() }); got != want || !closed {
			t.Errorf("got %q, want %q; the second listener is closed: %v", got, want, closed)
		}
	}
}

func TestGoexitInASpawnedThreadEndsTheGuest(t *testing.T) {
	module, err := defaultEngine(t).Compile(t.Context(), []byte(chatter))
	must(t, err)
	exits := writerFunc(func([]byte) (int, error) { runtime.Goexit(); return 0, nil })
	err = wasi.Run(t.Context(), module, wasi.Config{Stdout: io.Discard, Stderr: exits})
	if err == nil || !strings.Contains(err.Error(), "Goexit") {
		t.Errorf("got %v", err)
	}
}

func TestImpossibleCountsAreErrors(t *testing.T) {
	const ioError = -29
	for _, count := range []int{-1, 5} {
		lie := func([]byte) (int, error) { return count, nil }
		s := newStreamer(t, wasi.Config{Stdin: readerFunc(lie), Stdout: writerFunc(lie), Random: readerFunc(lie)})
		got := [...]int{s.call("read", stdin, 4), s.call("write", stdout, 4), -s.call("random", 4)}
		if got != [...]int{ioError, ioError, ioError} {
			t.Errorf("a count of %d gave %v", count, got)
		}
	}
}
