package wasi_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"io/fs"
	"net"
	"runtime"
	"testing"
	"time"
	"weak"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasi"
)

// eventually collects garbage until done reports true.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for range 2000 {
		if done() {
			return
		}
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
	t.Errorf("never happened: %s", what)
}

// A tenant is what a host grants, and holds the system that it is granted to.
type tenant struct {
	net.Listener
	zeros
	system *wasi.System
}

func (*tenant) Now() time.Time                       { return time.Time{} }
func (*tenant) Elapsed() time.Duration               { return 0 }
func (*tenant) After(time.Duration) <-chan time.Time { return nil }
func (host *tenant) Open(string) (fs.File, error) {
	return spy{see: func([]byte) { runtime.KeepAlive(host) }}, nil
}

// forget makes a guest and uses it. It returns once that has been collected.
func forget(t *testing.T, module *tamarack.Module, config wasi.Config, holder **wasi.System, use func(streamer)) {
	system, err := wasi.New(config)
	must(t, err)
	*holder = system
	ctx := context.WithValue(context.Background(), t, holder)
	instance, err := system.Instantiate(ctx, module.Engine().NewStore(), module)
	must(t, err)
	use(streamer{t, system, instance})
	forgotten := weak.Make(system)
	eventually(t, "the system is collected", func() bool { return forgotten.Value() == nil })
}

func TestGrantsThatHoldTheirSystemDoNotKeepIt(t *testing.T) {
	host := new(tenant)
	config := wasi.Config{Stdin: host, Stdout: host, Clock: host, Random: host, Mounts: []wasi.Mount{{FS: host}, {Dir: t.TempDir()}}}
	forget(t, streamsModule(t), config, &host.system, func(s streamer) {
		s.call("read", stdin, 4)
		s.call("write", stdout, 4)
		s.call("read", s.call("open"), 4)
	})
}

// An opaque listener shows nothing of what it wraps.
type opaque struct{ inner net.Listener }

func (l opaque) Accept() (net.Conn, error) { return l.inner.Accept() }
func (l opaque) Close() error              { return l.inner.Close() }
func (l opaque) Addr() net.Addr            { return l.inner.Addr() }

func TestForgottenSocketsAreClosedUnderTheirGoroutines(t *testing.T) {
	for name, wrap := range map[string]func(*tenant) net.Listener{
		"plain":  func(host *tenant) net.Listener { return host.Listener },
		"tenant": func(host *tenant) net.Listener { return host },
		"TLS":    func(host *tenant) net.Listener { return tls.NewListener(host.Listener, &tls.Config{}) },
		"opaque": func(host *tenant) net.Listener { return opaque{host.Listener} },
	} {
		t.Run(name, func(t *testing.T) {
			listener := listen(t).(*net.TCPListener)
			client := dial(t, listener)
			host := &tenant{Listener: listener}
			forget(t, streamsModule(t), wasi.Config{Listeners: []net.Listener{wrap(host)}}, &host.system, func(s streamer) {
				conn := s.call("accept")
				s.call("nonblock", conn)
				s.call("read", conn, 4)
				s.call("nonblock", 3)
				s.call("accept")
			})
			eventually(t, "the listener is closed", func() bool { return listener.SetDeadline(time.Time{}) != nil })
			if _, err := io.ReadAll(client); err != nil {
				t.Errorf("the client read %v", err)
			}
		})
	}
}

// A session is a connection that holds the system that reads it.
type session struct {
	net.Conn
	system *wasi.System
}

func TestForgottenReadIsEnded(t *testing.T) {
	r, w := net.Pipe()
	host := &session{Conn: r}
	forget(t, streamsModule(t), wasi.Config{Stdin: host}, &host.system, func(s streamer) {
		s.call("nonblock", stdin)
		s.call("read", stdin, 4)
	})
	eventually(t, "nobody reads", func() bool {
		must(t, w.SetWriteDeadline(time.Now().Add(moment)))
		_, err := w.Write(nil)
		return err != nil
	})
}

// parker spawns a thread that writes once, and then waits for ever.
const parker = `(module
  (import "env" "memory" (memory 1 1 shared))
  (import "wasi" "thread-spawn" (func $spawn (param i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (data (i32.const 16) "\00\00\00\00\04\00\00\00")
  (func (export "wasi_thread_start") (param i32 i32)
    (drop (call $write (i32.const 1) (i32.const 16) (i32.const 1) (i32.const 32)))
    (drop (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const -1))))
  (func (export "spawn") (result i32) (call $spawn (i32.const 0))))`

func parkerModule(t *testing.T) *tamarack.Module {
	module, err := defaultEngine(t).Compile(t.Context(), []byte(parker))
	must(t, err)
	return module
}

func threadsAreRunning() bool {
	stacks := make([]byte, 1<<20)
	return bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("created by github.com/tamarack/tamarack/wasi.("))
}

func TestThreadsDoNotKeepAForgottenSystem(t *testing.T) {
	module := parkerModule(t)
	system, err := wasi.New(wasi.Config{})
	must(t, err)
	instance, err := system.Instantiate(t.Context(), module.Engine().NewStore(), module)
	must(t, err)
	streamer{t, system, instance}.call("spawn")
	runtime.GC()
	if !threadsAreRunning() {
		t.Error("the thread has ended early")
	}
	runtime.KeepAlive(system)
	eventually(t, "the thread ends", func() bool { return !threadsAreRunning() })
}

func TestAContextThatHoldsTheSystemDoesNotKeepIt(t *testing.T) {
	forget(t, parkerModule(t), wasi.Config{}, new(*wasi.System), func(streamer) {})
}

func TestThreadsEndWithTheLastMainStore(t *testing.T) {
	module := parkerModule(t)
	system, err := wasi.New(wasi.Config{})
	must(t, err)
	for range 2 { // the system serves again afterwards
		stores := []*tamarack.Store{module.Engine().NewStore(), module.Engine().NewStore()}
		for _, store := range stores {
			instance, err := system.Instantiate(t.Context(), store, module)
			must(t, err)
			if id := (streamer{t, system, instance}).call("spawn"); id <= 0 {
				t.Errorf("spawning gave %d", id)
			}
		}
		stores[0].Close()
		time.Sleep(moment)
		if !threadsAreRunning() {
			t.Error("the threads have ended early")
		}
		stores[1].Close()
		eventually(t, "the threads end", func() bool { return !threadsAreRunning() })
	}
	must(t, errors.Join(system.Err(), system.Close()))
}

func TestASpawnedThreadMayCloseItsSystem(t *testing.T) {
	var system *wasi.System
	closed := make(chan error, 1)
	var imports tamarack.Imports
	imports.Define("wasi_snapshot_preview1", "fd_write", tamarack.HostFunc4(func(_ *tamarack.Caller, _, _, _, _ int32) (int32, error) {
		closed <- system.Close()
		return 0, nil
	}))
	system, instance := instantiate(t, parkerModule(t), wasi.Config{}, &imports)
	streamer{t, system, instance}.call("spawn")
	must(t, <-closed)
}
