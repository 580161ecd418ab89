package wasi_test

import (
	"errors"
	"sync/atomic"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasi"
)

// spawner runs one thread after another for ever. Each does 50 rounds of work.
const spawner = `(module
  (import "env" "memory" (memory 1 1 shared))
  (import "wasi" "thread-spawn" (func $spawn (param i32) (result i32)))
  (import "test" "work" (func $work))
  (func (export "wasi_thread_start") (param i32) (param $rounds i32)
    (loop (call $work) (br_if 0 (local.tee $rounds (i32.sub (local.get $rounds) (i32.const 1)))))
    (i32.atomic.store (i32.const 0) (i32.const 1))
    (drop (memory.atomic.notify (i32.const 0) (i32.const 1))))
  (func (export "_start")
    (loop
      (i32.atomic.store (i32.const 0) (i32.const 0))
      (if (i32.lt_s (call $spawn (i32.const 50)) (i32.const 0)) (then unreachable))
      (drop (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const -1)))
      (drop (memory.atomic.wait32 (i32.const 4) (i32.const 0) (i64.const 1_000_000)))
      (br 0))))`

func TestThreadsShareTheirGuestsFuel(t *testing.T) {
	const fuel, fuelPerRound = 20_000, 6
	engine, err := tamarack.NewEngine(tamarack.Config{Fuel: fuel})
	must(t, err)
	module, err := engine.Compile(t.Context(), []byte(spawner))
	must(t, err)
	var rounds atomic.Int64
	var imports tamarack.Imports
	imports.Define("test", "work", tamarack.HostProc0(func(*tamarack.Caller) error {
		rounds.Add(1)
		return nil
	}))
	err = wasi.Run(t.Context(), module, wasi.Config{}, &imports)
	// Were nothing handed back, halving would leave enough for six threads.
	if used := rounds.Load() * fuelPerRound; !errors.Is(err, tamarack.TrapOutOfFuel) || used > fuel || used < fuel/2 {
		t.Errorf("the threads used %d of %d, and ended with %v", used, fuel, err)
	}
	if err := wasi.Run(t.Context(), module, wasi.Config{Deterministic: true}, &imports); !errors.Is(err, tamarack.TrapUnreachable) {
		t.Errorf("a deterministic guest that spawns ends with %v", err)
	}
}
