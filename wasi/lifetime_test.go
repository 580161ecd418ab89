package wasi_test

import (
	"errors"
	"net"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasi"
)

// reactor counts its initializations, and polls its listener without waiting.
const reactor = `(module
  (import "wasi_snapshot_preview1" "fd_fdstat_set_flags" (func $set_flags (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "sock_accept" (func $accept (param i32 i32 i32) (result i32)))
  (memory 1)
  (global $starts (mut i32) (i32.const 0))
  (func (export "_initialize") (global.set $starts (i32.add (global.get $starts) (i32.const 1))))
  (func (export "starts") (result i32) (global.get $starts))
  (func (export "accept") (result i32)
    (drop (call $set_flags (i32.const 3) (i32.const 4)))
    (call $accept (i32.const 3) (i32.const 0) (i32.const 0))))`

func TestReactorIsInitializedOnceAndFailsOnceClosed(t *testing.T) {
	eachBackend(t, func(t *testing.T, engine *tamarack.Engine) {
		ctx := t.Context()
		module, err := engine.Compile(ctx, []byte(reactor))
		must(t, err)
		system, instance := instantiate(t, module, wasi.Config{})
		if starts, err := export(t, instance, "starts").Call(ctx); err != nil || starts[0] != int32(1) {
			t.Errorf("initialized %v times, with error %v", starts, err)
		}
		snapshot, err := system.Snapshot(ctx, instance)
		must(t, err)
		must(t, system.Close())

		var errs [4]error
		_, errs[0] = export(t, instance, "accept").Call(ctx)
		_, errs[1] = system.Instantiate(ctx, instance.Store(), module)
		_, errs[2] = system.Snapshot(ctx, instance)
		_, errs[3] = system.Fork(ctx, engine.NewStore(), snapshot)
		for i, err := range errs {
			if !errors.Is(err, tamarack.ErrClosed) {
				t.Errorf("use %d of a closed system gives %v", i, err)
			}
		}
		must(t, errors.Join(snapshot.Close(), system.Close()))
	})
}

// A watchedListener tells when it is closed.
type watchedListener struct {
	net.Listener
	closed chan struct{}
}

func (l watchedListener) Close() error {
	close(l.closed)
	return l.Listener.Close()
}

func TestForgottenSystemIsClosed(t *testing.T) {
	eachBackend(t, func(t *testing.T, engine *tamarack.Engine) {
		module, err := engine.Compile(t.Context(), []byte(reactor))
		must(t, err)
		socket, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		listener := watchedListener{socket, make(chan struct{})}
		system, err := wasi.New(wasi.Config{Listeners: []net.Listener{listener}})
		must(t, err)
		instance, err := system.Instantiate(t.Context(), engine.NewStore(), module)
		must(t, err)
		_, err = export(t, instance, "accept").Call(t.Context()) // which leaves a goroutine in Accept
		must(t, err)
		for range 2000 {
			select {
			case <-listener.closed:
				return
			case <-time.After(time.Millisecond):
				runtime.GC()
			}
		}
		t.Error("the listener is never closed")
	})
}

func TestReactorCanBeLeftUninitialized(t *testing.T) {
	module, err := defaultEngine(t).Compile(t.Context(), []byte(reactor))
	must(t, err)
	system, first := instantiate(t, module, wasi.Config{})
	instance, err := system.InstantiateUninitialized(t.Context(), first.Store(), module)
	must(t, err)
	s := streamer{t, system, instance}
	before := s.call("starts")
	must(t, s.try(t.Context(), "_initialize"))
	if after := s.call("starts"); before != 0 || after != 1 {
		t.Errorf("initialized %d times, and then %d", before, after)
	}
}

func TestAStartFunctionKeepsItsSystemWhileAnotherInstantiates(t *testing.T) {
	engine := defaultEngine(t)
	module, err := engine.Compile(t.Context(), []byte(`(import "env" "meanwhile" (func $meanwhile))
		(import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
		(memory (export "memory") 1) (data (i32.const 0) "\08\00\00\00\02\00\00\00hi")
		(func $start (call $meanwhile) (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 16)))) (start $start)`))
	must(t, err)
	empty, err := engine.Compile(t.Context(), []byte("(module)"))
	must(t, err)
	var own, others strings.Builder
	other, err := wasi.New(wasi.Config{Stdout: &others})
	must(t, err)
	defer func() { must(t, other.Close()) }()

	var imports tamarack.Imports
	imports.Define("env", "meanwhile", tamarack.HostProc0(func(c *tamarack.Caller) error {
		_, err := other.Instantiate(c.Context(), c.Store(), empty)
		return err
	}))
	instantiate(t, module, wasi.Config{Stdout: &own}, &imports)
	if own.String() != "hi" || others.Len() != 0 {
		t.Errorf("the guest wrote %q to its own output, and %q to another's", &own, &others)
	}
}

func TestASuppliedMemoryGoesWithItsInstance(t *testing.T) {
	engine := defaultEngine(t)
	compile := func(source string) *tamarack.Module {
		module, err := engine.Compile(t.Context(), []byte(source))
		must(t, err)
		return module
	}
	const shared = `(import "env" "memory" (memory 1 1 shared))`
	linkable, unlinkable := compile(shared), compile(shared+`(import "env" "missing" (func))`)
	store, err := engine.NewStoreWith(tamarack.Limits{Memory: 1 << 16}) // room for one
	must(t, err)
	defer store.Close()
	_, err = store.Instantiate(t.Context(), compile("(module)")) // which keeps the store open
	must(t, err)
	system, err := wasi.New(wasi.Config{})
	must(t, err)
	defer func() { must(t, system.Close()) }()

	for range 3 {
		instance, err := system.Instantiate(t.Context(), store, linkable)
		must(t, err)
		must(t, instance.Close())
		_, err = system.Instantiate(t.Context(), store, unlinkable)
		if _, ok := errors.AsType[*tamarack.LinkError](err); !ok {
			t.Fatalf("got %v, want a link error", err)
		}
	}
}
