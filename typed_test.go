package tamarack_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"sync"
	"testing"

	"github.com/tamarack/tamarack"
)

func TestWideTypedCalls(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		var seen [12]float64
		var failure error
		host := tamarack.HostFunc12(func(_ *tamarack.Caller,
			a int32, b int64, c float32, d float64, e uint32, f uint64,
			g float32, h int32, i float64, j int64, k uint32, l int32,
		) (float64, error) {
			seen = [...]float64{
				float64(a), float64(b), float64(c), d, float64(e), float64(f),
				float64(g), float64(h), i, float64(j), float64(k), float64(l),
			}
			return d + i, failure
		})
		in := r.instantiate(`(type $t (func (param i32 i64 f32 f64 i32 i64 f32 i32 f64 i64 i32 i32) (result f64)))
			(import "env" "twelve" (func $twelve (type $t)))
			(func (export "twelve") (type $t)
				(call $twelve (local.get 0) (local.get 1) (local.get 2) (local.get 3) (local.get 4) (local.get 5)
					(local.get 6) (local.get 7) (local.get 8) (local.get 9) (local.get 10) (local.get 11)))`,
			externs{"twelve": host})
		twelve := must(tamarack.Func12[int32, int64, float32, float64, uint32, uint64, float32, int32, float64, int64, uint32, int32, float64](in, "twelve"))
		ctx := r.Context()
		call := func() (float64, error) {
			return twelve(ctx, -1, -1<<40, 1.5, -2.5, math.MaxUint32, 1<<63, 7.25, -8, 9.5, -10, 11, -12)
		}
		r.equal(must(call()), 7.0)
		r.equal(seen, [...]float64{-1, -1 << 40, 1.5, -2.5, math.MaxUint32, 1 << 63, 7.25, -8, 9.5, -10, 11, -12})
		r.equal(testing.AllocsPerRun(100, func() { must(call()) }), 0.0)

		failure = errors.New("refused")
		result, err := call()
		r.is(err, failure)
		r.equal(result, 0.0)
		r.says(errorOf(tamarack.Proc7[int32, int32, int32, int32, int32, int32, int32](in, "twelve")), "has the type")
	})
}

// Each call counts down through the host, while other goroutines try the same function with other arguments.
func TestWideTypedCallsOverlapAndNest(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		var sum func(context.Context, int32, int32, int32, int32, int32, int32, int32) (int32, error)
		again := tamarack.HostProc7(func(c *tamarack.Caller, depth, _, _, _, _, _, last int32) error {
			if depth == 0 {
				return nil
			}
			got, err := sum(c.Context(), depth-1, 0, 0, 0, 0, 0, last+100)
			if err == nil && got != depth-1+last+100 {
				return errors.New("a nested call has a wrong result")
			}
			return err
		})
		in := r.instantiate(`(import "env" "again" (func $again (param i32 i32 i32 i32 i32 i32 i32)))
			(func (export "sum") (param i32 i32 i32 i32 i32 i32 i32) (result i32)
				(call $again (local.get 0) (local.get 1) (local.get 2) (local.get 3) (local.get 4) (local.get 5) (local.get 6))
				(i32.add (local.get 0) (local.get 6)))`,
			externs{"again": again})
		sum = must(tamarack.Func7[int32, int32, int32, int32, int32, int32, int32, int32](in, "sum"))
		var callers sync.WaitGroup
		for caller := range int32(8) {
			callers.Go(func() {
				for range 50 {
					got, err := sum(r.Context(), 3, 0, 0, 0, 0, 0, caller)
					for errors.Is(err, tamarack.ErrBusy) {
						runtime.Gosched()
						got, err = sum(r.Context(), 3, 0, 0, 0, 0, 0, caller)
					}
					if err != nil || got != 3+caller {
						r.Errorf("caller %d got %d, %v", caller, got, err)
						return
					}
				}
			})
		}
		callers.Wait()
	})
}
