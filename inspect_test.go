package tamarack_test

import (
	"testing"

	"github.com/tamarack/tamarack"
)

func TestWhatIsNotExportedCanBeInspected(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		for _, table := range []string{`(table 3 funcref)`, `(table (export "t") 3 funcref)`} {
			in := r.instantiate(table+`(memory 2) (global $g (mut i32) (i32.const 4)) (elem (i32.const 1) $double)
				(func $double (param i32) (result i32) (global.set $g (local.get 0)) (i32.shl (local.get 0) (i32.const 1)))
				(func (export "indirect") (result i32) (call_indirect (param i32) (result i32) (i32.const 1) (i32.const 1)))`, nil)
			r.equal(in.MainMemory().Size(), uint64(2<<16))

			double := must(in.TableFunc(r.Context(), 0, 1))
			r.equal(must(double.Call(r.Context(), 21)), []any{int32(42)})
			r.equal(double.Index(), uint32(0))
			r.equal(must(in.TableFunc(r.Context(), 0, 0)), (*tamarack.Func)(nil))
			r.is(errorOf(in.TableFunc(r.Context(), 0, 3)), tamarack.TrapTableOutOfBounds)
			r.says(errorOf(in.TableFunc(r.Context(), 1, 0)), "no table 1")

			g := in.InspectGlobal(0)
			r.equal(must(g.Bits()), uint64(21))
			r.says(g.SetBits(1), "does not export it")
			r.says(g.Set(r.Context(), 1), "does not export it")
			r.equal(in.InspectGlobal(in.NumGlobals()), (*tamarack.Global)(nil))
		}
	})
}

func TestHandlesInRawCalls(t *testing.T) {
	eachEngine(t, func(r rig) {
		next := tamarack.NewRawHostFunc(signature(tamarack.V128, tamarack.ExternRef)(tamarack.ExternRef),
			func(_ *tamarack.Caller, slots []uint64) error {
				slots[0] = slots[1] + slots[2]
				return nil
			})
		in := r.instantiate(`(import "env" "next" (func $next (param v128 externref) (result externref)))
			(func (export "next") (param externref) (result i32 externref)
				(ref.is_null (local.get 0)) (call $next (v128.const i64x2 0 1) (local.get 0)))`, externs{"next": next})
		f := must(in.Func("next"))
		for handle, want := range map[uint64][]uint64{0: {1, 1}, 1 << 63: {0, 1<<63 + 1}, 1<<64 - 1: {0, 0}} {
			slots := []uint64{handle, 0}
			check(f.CallRaw(r.Context(), slots))
			r.equal(slots, want)
		}
		r.equal(r.call(in, "next", tamarack.Handle(5)), []any{int32(0), tamarack.Handle(6)})
		r.says(r.fail(in, "next", "text"), "an externref that is a string")
	})
}
