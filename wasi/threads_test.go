package wasi_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasi"
)

// What a thread of testdata/threads.wat can do.
const (
	returns int32 = iota
	spins
	waits
	reads
	sleeps
	exits
	traps
	panics
	floods
)

var endless = map[string]int32{"spins": spins, "waits": waits, "reads": reads, "sleeps": sleeps}

func actions(main, thread int32) *tamarack.Imports {
	imports := new(tamarack.Imports)
	imports.Define("test", "main", tamarack.HostFunc0(func(*tamarack.Caller) (int32, error) { return main, nil }))
	imports.Define("test", "thread", tamarack.HostFunc0(func(*tamarack.Caller) (int32, error) { return thread, nil }))
	imports.Define("test", "panic", tamarack.HostProc0(func(*tamarack.Caller) error { panic("in the host") }))
	return imports
}

func silentStdin(t *testing.T) wasi.Config {
	r, w := io.Pipe()
	t.Cleanup(func() { must(t, w.Close()) })
	return wasi.Config{Stdin: r}
}

func TestOneThreadEndsAll(t *testing.T) {
	exited := func(err error) bool {
		exit, ok := errors.AsType[*tamarack.ExitError](err)
		return ok && exit.Code == 42
	}
	trapped := func(err error) bool { return errors.Is(err, tamarack.TrapUnreachable) }
	panicked := func(err error) bool {
		p, ok := errors.AsType[*tamarack.PanicError](err)
		return ok && p.Value == "in the host"
	}
	eachBackend(t, func(t *testing.T, engine *tamarack.Engine) {
		module := compileFile(t, engine, "testdata/threads.wat")
		for name, stuck := range endless {
			for _, c := range []struct {
				name         string
				main, thread int32
				ok           func(error) bool
			}{
				{"main returns", returns, stuck, func(err error) bool { return err == nil }},
				{"main exits", exits, stuck, exited},
				{"main traps", traps, stuck, trapped},
				{"a thread exits", stuck, exits, exited},
				{"a thread traps", stuck, traps, trapped},
				{"a thread panics", stuck, panics, panicked},
			} {
				if err := wasi.Run(t.Context(), module, silentStdin(t), actions(c.main, c.thread)); !c.ok(err) {
					t.Errorf("%s while the other %s: got %v", c.name, name, err)
				}
			}

			system, instance := instantiate(t, module, silentStdin(t), actions(stuck, exits))
			if _, err := export(t, instance, "_start").Call(context.Background()); !errors.Is(err, tamarack.ErrClosed) || !exited(system.Err()) {
				t.Errorf("a thread exits while a direct call %s: got %v, because of %v", name, err, system.Err())
			}
		}
	})
}

func TestCancellationAndCloseEndAnyWait(t *testing.T) {
	eachBackend(t, func(t *testing.T, engine *tamarack.Engine) {
		module := compileFile(t, engine, "testdata/threads.wat")
		for name, stuck := range endless {
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
			if err := wasi.Run(ctx, module, silentStdin(t), actions(stuck, stuck)); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("a deadline while the guest %s: got %v", name, err)
			}
			cancel()

			_, instance := instantiate(t, module, silentStdin(t), actions(0, 0))
			time.AfterFunc(5*time.Millisecond, func() { _ = instance.Store().Close() })
			if _, err := export(t, instance, "act").Call(context.Background(), stuck); !errors.Is(err, tamarack.ErrClosed) {
				t.Errorf("Close while the guest %s: got %v", name, err)
			}
		}
	})
}

// The module's start function returns in the main thread, and spins in any other.
func TestSpawnerStopsDuringAThreadsStartFunction(t *testing.T) {
	eachBackend(t, func(t *testing.T, engine *tamarack.Engine) {
		module, err := engine.Compile(t.Context(), []byte(`
			(import "env" "memory" (memory 1 1 shared))
			(import "wasi" "thread-spawn" (func $spawn (param i32) (result i32)))
			(import "test" "spinning" (func $spinning))
			(func $start (if (i32.atomic.rmw.add (i32.const 0) (i32.const 1)) (then (call $spinning) (loop (br 0)))))
			(start $start)
			(func (export "wasi_thread_start") (param i32 i32))
			(func (export "spawn") (drop (call $spawn (i32.const 0))))`))
		must(t, err)
		var stop func()
		var imports tamarack.Imports
		imports.Define("test", "spinning", tamarack.HostProc0(func(*tamarack.Caller) error {
			stop()
			return nil
		}))
		_, instance := instantiate(t, module, wasi.Config{}, &imports)
		spawn := export(t, instance, "spawn")

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		stop = cancel
		if _, err := spawn.Call(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled call gave %v", err)
		}
		stop = func() { _ = instance.Store().Close() }
		if _, err := spawn.Call(context.Background()); !errors.Is(err, tamarack.ErrClosed) {
			t.Errorf("a call in a closed store gave %v", err)
		}
	})
}

func TestUnfitModuleCannotSpawn(t *testing.T) {
	for fields, want := range map[string]string{
		`(memory 1 1 shared)`:                  "imports no shared memory",
		`(import "a" "b" (memory 1 1 shared))`: "wasi_thread_start",
	} {
		module, err := defaultEngine(t).Compile(t.Context(), []byte(`(module
			(import "wasi" "thread-spawn" (func $spawn (param i32) (result i32))) `+fields+`
			(func (export "_start") (drop (call $spawn (i32.const 0)))))`))
		must(t, err)
		if err := wasi.Run(t.Context(), module, wasi.Config{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", fields, err)
		}
	}
}
