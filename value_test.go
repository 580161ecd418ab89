package tamarack_test

import (
	"math"
	"testing"

	"github.com/tamarack/tamarack"
)

func TestFailedTypedCallReturnsZero(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		fail := tamarack.HostFunc1(func(_ *tamarack.Caller, x float64) (float64, error) { return x, tamarack.TrapUnreachable })
		in := r.instantiate(`(func (export "host") (import "env" "fail") (param f64) (result f64))
			(func (export "guest") (param i32) (result i32) unreachable)`, externs{"fail": fail})
		guest, host := must(tamarack.Func1[int32, int32](in, "guest")), must(tamarack.Func1[float64, float64](in, "host"))
		for range 3 { // the first calls take another way
			n, err := guest(r.Context(), 1234)
			r.is(err, tamarack.TrapUnreachable)
			x, err := host(r.Context(), 1.5)
			r.is(err, tamarack.TrapUnreachable)
			r.equal([]any{n, x}, []any{int32(0), 0.0})
		}
	})
}

func TestNumbersThatDoNotFitAreRefused(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		in := r.instantiate(`(type $s (struct (field i8) (field i16)))
			(func (export "ref") (param anyref) (result anyref) (local.get 0)) (func (export "float") (param f32) (result f32) (local.get 0))`, nil)
		for _, n := range []tamarack.I31{tamarack.MinI31, -1, tamarack.MaxI31} {
			r.equal(r.call(in, "ref", n), n)
		}
		r.says(r.fail(in, "ref", tamarack.MaxI31+1), "argument 0: the I31 1073741824 does not fit")
		r.says(r.fail(in, "ref", tamarack.MinI31-1), "does not fit")

		r.equal(r.call(in, "float", math.Inf(-1)), float32(math.Inf(-1)))
		r.says(r.fail(in, "float", 1e39), "1e+39 does not fit in an f32")

		newStruct := func(fields ...any) error {
			return errorOf(in.Store().NewStruct(r.Context(), in.Module().Types()[0], fields...))
		}
		check(newStruct(255, -32768))
		check(newStruct(-128, 65535))
		r.says(newStruct(256, 0), "field 0: 256 does not fit in an i8")
		r.says(newStruct(0, int32(-32769)), "field 1: -32769 does not fit in an i16")
	})
}

func TestConstantGlobalsCanBeReadDuringACall(t *testing.T) {
	eachEngine(t, func(r rig) {
		ctx, s := r.Context(), r.store()
		made := must(s.NewGlobal(ctx, tamarack.ExternRef, false, "text"))
		var object, function any
		read := tamarack.HostProc0(func(c *tamarack.Caller) error {
			get := func(name string) (any, error) { return must(c.Instance().Global(name)).Get(ctx) }
			r.equal(must(get("number")), int64(7))
			r.equal(must(get("imported")), "text")
			object, function = must(get("object")), must(get("function"))
			r.is(errorOf(get("variable")), tamarack.ErrBusy)
			return nil
		})
		in := r.instantiateIn(s, `(import "env" "read" (func $read)) (global (export "imported") (import "env" "made") externref)
			(type $s (struct (field i32))) (func $nine (result i32) (i32.const 9)) (func (export "run") (call $read))
			(global (export "number") i64 (i64.const 7)) (global (export "variable") (mut i32) (i32.const 0))
			(global (export "object") (ref $s) (struct.new $s (i32.const 8))) (global (export "function") funcref (ref.func $nine))`,
			externs{"read": read, "made": made})
		r.call(in, "run")
		r.equal(must(object.(*tamarack.Struct).Get(ctx, 0)), int32(8))
		r.equal(must(function.(*tamarack.Func).Call(ctx)), []any{int32(9)})
	})
}
