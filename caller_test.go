package tamarack_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tamarack/tamarack"
)

type requestKey struct{}

func request(r rig, n int) context.Context { return context.WithValue(r.Context(), requestKey{}, n) }

// wantSpent checks that a Caller reaches nothing of its guest.
func (r rig) wantSpent(c *tamarack.Caller) {
	r.Helper()
	r.is(errorOf(tamarack.ReadBytes(c, 0, 1)), tamarack.ErrReturned)
	r.is(errorOf(tamarack.ReadCString(c, 0, 1)), tamarack.ErrReturned)
	r.is(tamarack.WriteString(c, 0, "x"), tamarack.ErrReturned)
	r.is(c.UseFuel(1), tamarack.ErrReturned)
	r.equal(c.UnsafeMemory() == nil && c.Memory() == nil, true)
}

func TestKeptCallerStaysWithItsOwnCall(t *testing.T) {
	eachBackend(t, tamarack.Config{Fuel: plenty}, func(r rig) {
		var kept []*tamarack.Caller
		in := r.withHost(func(c *tamarack.Caller) error {
			for i, old := range kept {
				r.equal(old.Context().Value(requestKey{}), i/3)
				r.equal(old.Instance(), c.Instance())
				r.wantSpent(old)
				r.is(callIn(old.Context(), c.Instance(), "one"), tamarack.ErrBusy)
			}
			kept = append(kept, c)
			return errorOf(tamarack.ReadBytes(c, 0, 1))
		})
		typed := must(tamarack.Proc0(in, "run"))
		for n := range 5 {
			// Calls that share a context are told apart too.
			ctx := request(r, n)
			check(errors.Join(typed(ctx), typed(ctx), callIn(ctx, in, "run")))
		}
		r.equal(len(kept), 15)
	})
}

func TestKeptCallerIsCancelledOnlyWithItsOwnCall(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		var first *tamarack.Caller
		firstCtx, cancelFirst := context.WithCancel(r.Context())
		defer cancelFirst()
		secondCtx, cancelSecond := context.WithCancel(r.Context())
		in := r.withHost(func(c *tamarack.Caller) error {
			if first == nil {
				first = c
				return nil
			}
			cancelSecond()
			r.equal(first.Done() == firstCtx.Done(), true)
			r.equal(first.Err(), nil)
			return c.Err()
		})
		check(callIn(firstCtx, in, "run"))
		r.is(callIn(secondCtx, in, "run"), context.Canceled)
	})
}

// Each call writes its number to memory, and starts a goroutine that races with its return.
func TestCallerRacingWithItsReturnSeesNoLaterCall(t *testing.T) {
	eachBackend(t, tamarack.Config{Fuel: plenty}, func(r rig) {
		var audits sync.WaitGroup
		audit := func(c *tamarack.Caller, n int32) {
			for range 20 {
				r.equal(c.Context().Value(requestKey{}), int(n))
				if seen, err := tamarack.ReadValue[int32](c, 0); err == nil {
					r.equal(seen, n)
				}
				if err := c.UseFuel(0); err != nil && err != tamarack.ErrBusy {
					r.is(err, tamarack.ErrReturned)
				}
			}
		}
		host := tamarack.HostProc1(func(c *tamarack.Caller, n int32) error {
			audits.Go(func() { audit(c, n) })
			for range n % 16 * 20 {
				check(c.Err())
			}
			return nil
		})
		in := r.instantiate(`(import "env" "host" (func $host (param i32))) (memory 1)
			(func (export "run") (param i32) (i32.store (i32.const 0) (local.get 0)) (call $host (local.get 0)))`, externs{"host": host})
		run := must(tamarack.Proc1[int32](in, "run"))
		for n := range 1000 {
			check(run(request(r, n), int32(n)))
		}
		check(in.Close())
		audits.Wait()
	})
}

func TestCallerServesAnotherGoroutineWhileTheGuestWaits(t *testing.T) {
	eachBackend(t, tamarack.Config{Fuel: plenty}, func(r rig) {
		in := r.withHost(func(c *tamarack.Caller) error {
			done := make(chan error)
			go func() {
				done <- errors.Join(tamarack.WriteString(c, 0, "hi"), c.UseFuel(1), callIn(c.Context(), c.Instance(), "one"))
			}()
			check(<-done)
			r.equal(must(tamarack.ReadString(c.Memory(), 0, 2)), "hi")
			return nil
		})
		r.call(in, "run")
		r.call(in, "run")
	})
}

func TestCallsThroughSeveralImportersAllocateNothing(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		var seen [2]*tamarack.Instance
		host := tamarack.HostProc1(func(c *tamarack.Caller, which int32) error {
			seen[which] = c.Instance()
			return nil
		})
		s := r.store()
		inner := r.instantiateIn(s, `(import "env" "host" (func $host (param i32))) (func (export "f") (call $host (i32.const 0)))`, externs{"host": host})
		outer := r.instantiateIn(s, `(import "env" "host" (func $host (param i32))) (import "env" "f" (func $f))
			(func (export "run") (call $f) (call $host (i32.const 1)) (call $f))`, externs{"host": host, "f": inner.Export("f")})
		run, ctx := must(tamarack.Proc0(outer, "run")), r.Context()
		r.equal(testing.AllocsPerRun(1000, func() { check(run(ctx)) }), 0.0)
		r.equal(seen[0] == inner && seen[1] == outer, true)
	})
}

func TestAStartFunctionSeesWhatIsAttachedToItsImports(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		var first, second tamarack.Key[string]
		var seen []string
		functions := externs{"look": tamarack.HostProc0(func(c *tamarack.Caller) error {
			seen = append(seen, first.Get(c)+second.Get(c))
			return nil
		})}.imports()
		first.Set(functions, "a")
		second.Set(functions, "b")
		later := new(tamarack.Imports)
		second.Set(later, "c")
		m := r.compile(`(import "env" "look" (func $look)) (start $look)`)

		s := r.store()
		first.Set(must(s.Instantiate(r.Context(), m, functions, nil, later)), "its own")
		first.Set(must(s.Instantiate(r.Context(), m, functions)), "its own")
		must(s.Instantiate(r.Context(), m, functions))
		r.equal(seen, []string{"ac", "ab", "ab"})
	})
}

// All host calls under one call from Go share a Caller, so a kept one comes alive with each.
func TestAKeptCallerCannotCollectUnderAHostFunctionsArguments(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		var collector sync.WaitGroup
		var started sync.Once
		var done atomic.Bool
		collect := func(c *tamarack.Caller) {
			for !done.Load() {
				_, _ = c.Store().Collect(c.Context()) // it is refused between the host's calls
				runtime.Gosched()
			}
		}
		const boxes = 32
		params := slices.Repeat([]tamarack.ValType{tamarack.AnyRef}, boxes)
		var kept []any
		take := tamarack.NewHostFunc(tamarack.FuncType(params, nil), func(c *tamarack.Caller, args []any) ([]any, error) {
			started.Do(func() { collector.Go(func() { collect(c) }) })
			kept = append(kept, args[boxes-1])
			return nil, nil
		})
		in := r.instantiate(`(import "env" "take" (func $take (param `+strings.Repeat("anyref ", boxes)+`))) (type $box (struct (field i32)))
			(func (export "run") (param $n i32)
				(loop (call $take `+strings.Repeat("(struct.new $box (local.get $n))", boxes)+`)
					(br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))`, externs{"take": take})
		const calls = 300
		r.call(in, "run", calls)
		done.Store(true)
		collector.Wait()
		for i, box := range kept {
			r.equal(must(box.(*tamarack.Struct).Get(r.Context(), 0)), int32(calls-i))
		}
	})
}
