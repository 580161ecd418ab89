package tamarack_test

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/testing/mode"
)

func eachConcurrent(t *testing.T, test func(rig)) {
	eachBackend(t, tamarack.Config{Concurrent: true}, test)
}

func TestConcurrentCallsTakeTurns(t *testing.T) {
	eachConcurrent(t, func(r rig) {
		var in *tamarack.Instance
		again := tamarack.HostProc1(func(_ *tamarack.Caller, depth int32) error {
			return errorOf(must(in.Func("add")).Call(context.Background(), depth))
		})
		// Adding is a load and a store, which calls that overlapped would lose.
		in = r.instantiate(`(import "env" "again" (func $again (param i32))) (memory 1)`+memoryFuncs+`
			(func (export "add") (param $depth i32) (local $i i32)
				(loop
					(i32.store (i32.and (local.get $i) (i32.const 0x400)) (i32.add (i32.load (i32.const 0)) (i32.const 1)))
					(br_if 0 (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 100))))
				(if (local.get $depth) (then (call $again (i32.sub (local.get $depth) (i32.const 1))))))`, externs{"again": again})
		add := must(tamarack.Proc1[int32](in, "add"))
		const goroutines, calls = 8, 300
		var group sync.WaitGroup
		for range goroutines {
			group.Go(func() {
				for i := range int32(calls) {
					check(add(r.Context(), i%3))
				}
			})
		}
		group.Wait()
		r.equal(r.call(in, "load", 0), int32(goroutines*calls*2*100))
	})
}

// The pauses let the janitor take the store too.
func TestGoroutinesTakeAStoreFromEachOther(t *testing.T) {
	for _, concurrent := range []bool{false, true} {
		eachBackend(t, tamarack.Config{Concurrent: concurrent}, func(r rig) {
			in := r.instantiate(`(global $n (export "n") (mut i64) (i64.const 0))
				(func (export "add") (global.set $n (i64.add (global.get $n) (i64.const 1))))`, nil)
			typed, raw := must(tamarack.Proc0(in, "add")), must(in.Func("add"))
			var succeeded atomic.Uint64
			var group sync.WaitGroup
			for _, add := range []func(context.Context) error{typed, func(ctx context.Context) error { return raw.CallRaw(ctx, nil) }} {
				group.Go(func() {
					for i := range 100_000 {
						if err := add(r.Context()); err == nil {
							succeeded.Add(1)
						} else if concurrent || err != tamarack.ErrBusy {
							r.Error(err)
						}
						if i%10_000 == 0 {
							time.Sleep(time.Duration(rand.N(2000)) * time.Microsecond)
						}
					}
				})
			}
			group.Wait()
			r.equal(must(must(in.Global("n")).Get(r.Context())), int64(succeeded.Load()))
		})
	}
}

// blocker has guests wait in a host function until they are let go one by one.
type blocker struct {
	arrived chan int32
	gates   [8]chan struct{}
}

func newBlocker() *blocker {
	b := &blocker{arrived: make(chan int32)}
	for i := range b.gates {
		b.gates[i] = make(chan struct{})
	}
	return b
}

func (b *blocker) extern() *tamarack.HostFunc {
	return tamarack.HostProc1(func(c *tamarack.Caller, gate int32) error {
		b.arrived <- gate
		select {
		case <-b.gates[gate]:
		case <-c.Closed():
		}
		return c.UseFuel(1)
	})
}

func TestBlockedCallsEndInAnyOrder(t *testing.T) {
	eachBackend(t, tamarack.Config{Concurrent: true, GCStress: true, Fuel: 1 << 30}, func(r rig) {
		b := newBlocker()
		in := r.instantiate(`(type $box (struct (field i32))) (import "env" "block" (func $block (param i32)))
			(func (export "hold") (param i32) (result i32) (local $box (ref $box))
				(local.set $box (struct.new $box (local.get 0)))
				(call $block (local.get 0))
				(struct.get $box 0 (local.get $box)))`, externs{"block": b.extern()})
		results := make(chan any)
		for gate := range b.gates {
			go func() { results <- r.call(in, "hold", gate) }()
			<-b.arrived
		}
		for _, gate := range []int32{0, 7, 3, 1, 2, 6, 4, 5} {
			close(b.gates[gate])
			r.equal(<-results, gate)
		}
	})
}

func TestAHostFunctionMayWaitForAnotherGoroutinesCall(t *testing.T) {
	eachConcurrent(t, func(r rig) {
		var in *tamarack.Instance
		elsewhere := tamarack.HostFunc1(func(_ *tamarack.Caller, n int32) (int32, error) {
			result := make(chan any)
			go func() { result <- r.call(in, "sum", n) }()
			first := (<-result).(int32)
			return first + r.call(in, "sum", 0).(int32), nil
		})
		in = r.instantiate(`(import "env" "elsewhere" (func $elsewhere (param i32) (result i32)))
			(func (export "sum") (param i32) (result i32)
				(if (result i32) (local.get 0)
					(then (i32.add (local.get 0) (call $elsewhere (i32.sub (local.get 0) (i32.const 1)))))
					(else (i32.const 0))))`, externs{"elsewhere": elsewhere})
		for range 3 {
			r.equal(r.call(in, "sum", 20), int32(210))
		}
	})
}

func TestAWaitOnSharedMemoryGivesUpItsTurn(t *testing.T) {
	eachConcurrent(t, func(r rig) {
		in := r.instantiate(`(memory 1 1 shared)
			(func (export "wait") (result i32) (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const -1)))
			(func (export "notify") (result i32) (memory.atomic.notify (i32.const 0) (i32.const 1)))`, nil)
		woken := make(chan any)
		go func() { woken <- r.call(in, "wait") }()
		for r.call(in, "notify") == int32(0) {
			time.Sleep(100 * time.Microsecond)
		}
		r.equal(<-woken, int32(0))
	})
}

func TestWaitingForATurnEnds(t *testing.T) {
	eachConcurrent(t, func(r rig) {
		in := r.instantiate(`(memory 1) (func (export "nothing"))
			(func (export "spin") (i32.store (i32.const 0) (i32.const 1)) (loop (br 0)))`, nil)
		stopped := make(chan error)
		go func() { stopped <- r.fail(in, "spin") }()
		for {
			ctx, cancel := context.WithTimeout(r.Context(), 5*time.Millisecond)
			_, err := must(in.Func("nothing")).Call(ctx)
			cancel()
			if err != nil {
				r.is(err, context.DeadlineExceeded)
				break
			}
		}
		go func() { stopped <- errorOf(must(in.Func("spin")).Call(r.Context())) }()
		check(in.Close())
		r.is(<-stopped, tamarack.ErrClosed)
		r.is(<-stopped, tamarack.ErrClosed)
	})
}

func TestClosingEndsDisplacedCalls(t *testing.T) {
	eachConcurrent(t, func(r rig) {
		b := newBlocker()
		in := r.instantiate(`(import "env" "block" (func $block (param i32))) (memory 1)
			(func (export "hold") (call $block (i32.const 0)) (i32.store (i32.const 0) (i32.const 1)))`, externs{"block": b.extern()})
		memory := in.MainMemory()
		stopped := make(chan error)
		for range 4 {
			go func() { stopped <- r.fail(in, "hold") }()
			<-b.arrived
		}
		check(in.Close())
		for range 4 {
			r.is(<-stopped, tamarack.ErrClosed)
		}
		r.is(errorOf(memory.View()), tamarack.ErrClosed)
	})
}

func TestABlockedCallKeepsOnlyWhatItMayUse(t *testing.T) {
	eachConcurrent(t, func(r rig) {
		b := newBlocker()
		var allocator mode.Moving
		// Once it has blocked, only its frame refers to the function that was in the table.
		server := r.instantiate(`(type $t (func (result i32))) (import "env" "block" (func $block (param i32)))
			(table (export "table") 1 funcref) (func (export "nothing"))
			(func (export "serve") (result i32) (local $taken funcref)
				(local.set $taken (table.get (i32.const 0))) (table.set (i32.const 0) (ref.null func))
				(call $block (i32.const 0))
				(table.set (i32.const 0) (local.get $taken)) (call_indirect (type $t) (i32.const 0))
				(table.set (i32.const 0) (ref.null func)))`, externs{"block": b.extern()})
		plugin := r.instantiateWith(`(import "a" "table" (table 1 funcref)) (memory 1) (data (i32.const 0) "\07")
			(elem (i32.const 0) $f) (func $f (result i32) (i32.load (i32.const 0)))`, exportsOf(server, "a"), allocator.Imports())
		served := make(chan any)
		go func() { served <- r.call(server, "serve") }()
		<-b.arrived
		check(plugin.Close())
		const requests = 20
		for range requests {
			check(r.instantiateWith(`(import "a" "nothing" (func)) (memory 1)`, exportsOf(server, "a"), allocator.Imports()).Close())
		}
		r.equal(allocator.Freed.Load(), int64(requests))
		close(b.gates[0])
		r.equal(<-served, int32(7))
		r.equal(allocator.Freed.Load(), int64(requests+1))
	})
}

func TestRecursionThroughTheHostIsDeepButBounded(t *testing.T) {
	eachConcurrent(t, func(r rig) {
		var again func(context.Context) error
		depth := 0
		in := r.instantiate(`(import "env" "again" (func $again)) (func (export "again") (call $again))`,
			externs{"again": tamarack.HostProc0(func(*tamarack.Caller) error {
				depth++
				return again(context.Background())
			})})
		again = must(tamarack.Proc0(in, "again"))
		r.is(again(r.Context()), tamarack.TrapStackExhausted)
		if depth < 2000 {
			r.Errorf("it ends after %d calls", depth)
		}
	})
}

// Repeated calls take a shorter way than the first, both from outside and from a host function.
func TestRawCallsPassEverySignatureAtEveryDepth(t *testing.T) {
	eachBackend(t, tamarack.Config{Concurrent: true}, func(r rig) {
		const junk = 0xdead << 32
		var in *tamarack.Instance
		callEach := func() {
			narrow, mixed, long := must(in.Func("narrow")), must(in.Func("mixed")), must(in.Func("long"))
			for range 4 {
				slots := []uint64{junk | 7}
				check(narrow.CallRaw(r.Context(), slots))
				r.equal(slots[0], uint64(7))

				slots = []uint64{junk | 1, 2, junk | 3}
				check(mixed.CallRaw(r.Context(), slots))
				r.equal(slots, []uint64{3, 2, 1})

				slots = []uint64{1, 2, 3, 4, 5, 6, 7, 8, 9, junk | 10}
				check(long.CallRaw(r.Context(), slots))
				r.equal(slots[0], uint64(11))
				if long.CallRaw(r.Context(), slots[:9]) == nil {
					r.Error("nine slots were taken for ten")
				}
			}
		}
		var imports tamarack.Imports
		imports.Define("host", "back", tamarack.HostProc0(func(*tamarack.Caller) error {
			callEach()
			return nil
		}))
		in = r.instantiateWith(`(import "host" "back" (func $back))
			(func (export "outer") (call $back))
			(func (export "narrow") (param i32) (result i64) (i64.extend_i32_u (local.get 0)))
			(func (export "mixed") (param f32 f64 i32) (result i32 f64 f32) (local.get 2) (local.get 1) (local.get 0))
			(func (export "long") (param i64 i64 i64 i64 i64 i64 i64 i64 i64 i32) (result i64)
				(i64.add (local.get 0) (i64.extend_i32_u (local.get 9))))`, &imports)
		callEach()
		r.call(in, "outer")
	})
}
