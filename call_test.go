package tamarack_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/tamarack/tamarack"
)

func TestTypedCalls(t *testing.T) {
	type errno uint32
	eachBackend(t, tamarack.Config{}, func(r rig) {
		var seen [6]float64
		in := r.instantiate(`(type $t (func (param i32 i64 f32 f64 i32 i64) (result f32)))
			(import "env" "six" (func $six (type $t)))
			(func (export "six") (type $t)
				(call $six (local.get 0) (local.get 1) (local.get 2) (local.get 3) (local.get 4) (local.get 5)))
			(func (export "widen") (param i32) (result i64) (i64.extend_i32_u (local.get 0)))
			(func (export "nothing"))`,
			externs{"six": tamarack.HostFunc6(func(_ *tamarack.Caller, a int32, b int64, c float32, d float64, e errno, f uint64) (float32, error) {
				seen = [...]float64{float64(a), float64(b), float64(c), d, float64(e), float64(f)}
				return 2 * c, nil
			})})
		ctx := r.Context()
		six := must(tamarack.Func6[int32, int64, float32, float64, errno, uint64, float32](in, "six"))
		r.equal(testing.AllocsPerRun(10, func() { must(six(ctx, 0, 0, 0, 0, 0, 0)) }), 0.0)
		r.equal(must(six(ctx, -1, -1<<40, 1.5, -2.5, math.MaxUint32, 1<<63)), float32(3))
		r.equal(seen, [...]float64{-1, -1 << 40, 1.5, -2.5, math.MaxUint32, 1 << 63})
		r.equal(must(must(tamarack.Func1[int32, int64](in, "widen"))(ctx, -1)), int64(math.MaxUint32))
		check(must(tamarack.Proc0(in, "nothing"))(ctx))
		r.says(errorOf(tamarack.Proc1[int32](in, "widen")), "has the type (func (param i32) (result i64)), not (func (param i32))")
		r.is(errorOf(tamarack.Proc0(in, "absent")), tamarack.ErrNoExport)
	})
}

func TestDynamicCalls(t *testing.T) {
	eachEngine(t, func(r rig) {
		const types = "i32 externref v128 i64 anyref f32 f64 externref anyref"
		m := r.compile(`(type $t (func (param ` + types + `) (result ` + types + `)))
			(func $echo (export "host") (import "env" "echo") (type $t))
			(func (export "guest") (type $t) local.get 0 local.get 1 local.get 2 local.get 3 local.get 4
				local.get 5 local.get 6 local.get 7 local.get 8 call $echo)`)
		keep := 9
		echo := tamarack.NewHostFunc(m.Imports()[0].Type.Func, func(_ *tamarack.Caller, args []any) ([]any, error) { return args[:keep], nil })
		in := must(r.store().Instantiate(r.Context(), m, externs{"echo": echo}.imports()))
		args := []any{int32(-1), "text", [16]byte{0: 1, 15: 2}, int64(-2), tamarack.I31(-3), float32(1.5), 2.5, []int{4}, nil}
		r.equal(r.call(in, "guest", args...), args)
		r.equal(r.call(in, "host", args...), args)

		r.says(r.fail(in, "guest", 1), "wrong number of arguments: expected 9, got 1")
		keep = 8
		r.says(r.fail(in, "guest", args...), "wrong number of results: expected 9, got 8")
		args[3] = int32(1)
		r.says(r.fail(in, "guest", args...), "argument 3: expected i64, got int32")
		r.equal(must(in.Store().Collect(r.Context())), uint64(0))
	})
}

func TestRawSlotsAreNarrowed(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		dirty := tamarack.NewRawHostFunc(signature()(tamarack.V128, tamarack.I32), func(_ *tamarack.Caller, slots []uint64) error {
			copy(slots, []uint64{1 << 40, 2 << 40, 3<<40 | 3})
			return nil
		})
		in := r.instantiate(`(import "env" "dirty" (func $dirty (result v128 i32)))
			(func (export "f") (param i32) (result v128 i64 i64) call $dirty i64.extend_i32_u local.get 0 i64.extend_i32_u)
			(func (export "ref") (param funcref))`, externs{"dirty": dirty})
		f, ctx := must(in.Func("f")), r.Context()
		slots := []uint64{4<<40 | 4, 0, 0, 0}
		check(f.CallRaw(ctx, slots))
		r.equal(slots, []uint64{1 << 40, 2 << 40, 3, 4})
		r.equal(testing.AllocsPerRun(10, func() { check(f.CallRaw(ctx, slots)) }), 0.0)
		r.says(f.CallRaw(ctx, slots[:3]), "takes 4 slots, but got 3")
		r.says(must(in.Func("ref")).CallRaw(ctx, slots), "cannot hold the references")
	})
}

// withHost returns an instance whose "run" calls body, and whose "one" returns 1.
func (r rig) withHost(body func(*tamarack.Caller) error) *tamarack.Instance {
	return r.instantiate(`(import "env" "host" (func $host)) (memory 1) (func $run (export "run") (call $host))
		(func (export "one") (result i32) (i32.const 1)) (func $crash (export "crash") unreachable)`,
		externs{"host": tamarack.HostProc0(body)})
}

func callIn(ctx context.Context, in *tamarack.Instance, name string) error {
	return errorOf(must(in.Func(name)).Call(ctx))
}

func TestReentry(t *testing.T) {
	eachEngine(t, func(r rig) {
		var lent context.Context
		var stale *tamarack.Caller
		in := r.withHost(func(c *tamarack.Caller) error {
			in := c.Instance()
			r.is(callIn(r.Context(), in, "one"), tamarack.ErrBusy)
			if lent != nil {
				r.is(callIn(lent, in, "one"), tamarack.ErrBusy)
			}
			lent, stale = c.Context(), c
			derived, cancel := context.WithCancel(lent)
			defer cancel()
			r.equal(must(must(tamarack.Func0[int32](in, "one"))(derived)), int32(1))
			r.is(callIn(lent, in, "crash"), tamarack.TrapUnreachable)
			done := make(chan error)
			go func() { done <- callIn(derived, in, "one") }()
			return <-done
		})
		r.call(in, "run")
		r.call(in, "run")
		r.equal(stale.Memory() == nil && stale.Instance() == in, true)
		check(callIn(lent, in, "one")) // now an ordinary context
	})
}

func TestGuestWaitsForCallsMadeWithItsContext(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		inside, done := make(chan struct{}), make(chan error, 1)
		calls, finished := 0, false
		in := r.withHost(func(c *tamarack.Caller) error {
			calls++
			if calls == 2 {
				close(inside)
				r.eventually("time passes", func() bool { calls++; return calls > 5 })
				finished = true
				return nil
			}
			ctx, in := c.Context(), c.Instance()
			go func() { done <- callIn(ctx, in, "run") }()
			<-inside
			return nil
		})
		r.call(in, "run")
		r.equal(finished, true)
		check(<-done)
	})
}

func TestEndlessReentryTraps(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		in := r.withHost(func(c *tamarack.Caller) error { return callIn(c.Context(), c.Instance(), "run") })
		r.is(r.fail(in, "run"), tamarack.TrapStackExhausted)
		r.equal(r.call(in, "one"), int32(1))
	})
}

func TestHostPanicLeavesStoreUsable(t *testing.T) {
	eachEngine(t, func(r rig) {
		depth := 0
		in := r.withHost(func(c *tamarack.Caller) error {
			depth++
			if depth%3 == 0 {
				panic("boom")
			}
			return callIn(c.Context(), c.Instance(), "run")
		})
		for range 2 {
			func() {
				defer func() { r.says(fmt.Errorf("%v", recover()), "boom") }()
				r.call(in, "run")
			}()
			r.equal(r.call(in, "one"), int32(1))
		}
	})
}

func TestHostPanicWithNoGuestBetween(t *testing.T) {
	eachEngine(t, func(r rig) {
		in := r.instantiate(`(func (export "f") (import "env" "f"))`, externs{"f": tamarack.HostProc0(func(*tamarack.Caller) error { panic("boom") })})
		for _, call := range []func(){func() { r.call(in, "f") }, func() { check(must(tamarack.Proc0(in, "f"))(context.Background())) }} {
			func() {
				defer func() { r.equal(recover().(*tamarack.PanicError).Value, "boom") }()
				call()
			}()
		}
	})
}

func frameNames(stack tamarack.Stack) (names []string) {
	for _, frame := range stack {
		names = append(names, frame.Name())
	}
	return names
}

func TestHostErrors(t *testing.T) {
	eachEngine(t, func(r rig) {
		var result error
		in := r.withHost(func(c *tamarack.Caller) error {
			if result == nil {
				return callIn(c.Context(), c.Instance(), "crash")
			}
			return result
		})
		r.equal(frameNames(errorAs[*tamarack.Trap](r, r.fail(in, "run")).Stack), []string{"crash", "run"})
		result = errors.New("refused")
		stop := errorAs[*tamarack.StopError](r, r.fail(in, "run"))
		r.is(stop, result)
		r.equal(frameNames(stop.Stack), []string{"run"})
		result = &tamarack.ExitError{Code: 3}
		r.equal(r.fail(in, "run"), result)
		result = fmt.Errorf("bad pointer: %w", tamarack.TrapMemoryOutOfBounds)
		trap := errorAs[*tamarack.Trap](r, r.fail(in, "run"))
		r.equal(trap.Code, tamarack.TrapMemoryOutOfBounds)
		r.says(trap, "trap: bad pointer: out of bounds memory access\n\tat run (function 1, offset 0x")
	})
}

func TestStackTraces(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		in := r.instantiate(`(func $evil (@name "\1b[2Jx\n\u{202e}") (drop (i32.div_u (i32.const 1) (i32.const 0))))
			(func (call $evil)) (func $tail (return_call 1)) (func (export "outer") (call $tail))
			(func $deep (export "deep") (call $deep))`, nil)
		trap := errorAs[*tamarack.Trap](r, r.fail(in, "outer"))
		r.is(trap, tamarack.TrapDivideByZero)
		r.equal(frameNames(trap.Stack), []string{`\x1b[2Jx\n\u202e`, "", "outer"})
		r.says(trap, "\n\tat function 1, offset 0x")
		trap = errorAs[*tamarack.Trap](r, r.fail(in, "deep"))
		r.equal([]any{trap.Code, len(trap.Error()) < 2000}, []any{tamarack.TrapStackExhausted, true})
		r.is(r.fail(in, "outer"), tamarack.TrapDivideByZero)
	})
}
