package tamarack_test

import (
	"fmt"
	"testing"
	"weak"

	"github.com/tamarack/tamarack"
)

func TestHostAndGuestShareObjects(t *testing.T) {
	eachEngine(t, func(r rig) {
		in := r.instantiate(`(type $bytes (array (mut i16))) (type $any (array anyref))
			(type $s (struct (field (mut i8)) (field (mut externref)) (field v128) (field (ref $bytes)) (field anyref)))
			(func (export "use") (param (ref $s)) (result i32 externref i32 anyref)
				(struct.get_s $s 0 (local.get 0)) (struct.get $s 1 (local.get 0))
				(array.get_u $bytes (struct.get $s 3 (local.get 0)) (i32.const 1)) (local.get 0))`, nil)
		ctx, s, types := r.Context(), in.Store(), in.Module().Types()
		array := must(s.NewArrayFromBytes(ctx, types[0], []byte{1, 0, 2, 0}))
		object := must(s.NewStruct(ctx, types[2], 1, "first", [16]byte{15: 9}, array, "last"))
		check(object.Set(ctx, 0, 0xff))
		check(object.Set(ctx, 1, "second"))
		check(array.Set(ctx, 1, 0x1234))

		results := r.call(in, "use", object).([]any)
		r.equal(results[:3], []any{int32(-1), "second", int32(0x1234)})
		r.equal([]bool{must(s.Same(ctx, results[3], object)), must(s.Same(ctx, results[3], array))}, []bool{true, false})
		r.equal([]any{must(object.Get(ctx, 0)), must(object.Get(ctx, 2)), must(object.Get(ctx, 4))}, []any{int32(255), [16]byte{15: 9}, "last"})
		r.equal(must(must(object.Get(ctx, 3)).(*tamarack.Array).Bytes(ctx)), []byte{1, 0, 0x34, 0x12})
		mixed := must(s.NewArray(ctx, types[1], "a", object, tamarack.I31(7), "b"))
		r.equal([]any{mixed.Len(), must(mixed.Get(ctx, 0)), must(mixed.Get(ctx, 2))}, []any{4, "a", tamarack.I31(7)})
		r.equal(must(mixed.Get(ctx, 1)).(*tamarack.Struct).Type() == types[2], true)

		r.says(object.Set(ctx, 4, nil), "immutable")
		r.says(errorOf(object.Get(ctx, 5)), "no field 5")
		r.is(errorOf(array.Get(ctx, -1)), tamarack.TrapArrayOutOfBounds)
		r.says(errorOf(mixed.Bytes(ctx)), "has no bytes")
		r.says(errorOf(s.NewArrayFromBytes(ctx, types[1], make([]byte, 4))), "do not make")
		r.says(errorOf(r.store().NewArray(ctx, types[1], object)), "another store")
		for _, wrong := range []any{array, nil, (*tamarack.Struct)(nil), "text", tamarack.I31(1), in.Export("use")} {
			r.says(r.fail(in, "use", wrong), "argument 0: expected (ref (struct")
		}
	})
}

func TestEveryKindOfRootSurvives(t *testing.T) {
	eachEngine(t, func(r rig) {
		collect := tamarack.HostProc0(func(c *tamarack.Caller) error { return errorOf(c.Store().Collect(c.Context())) })
		in := r.instantiate(`(type $box (struct (field i32))) (type $boxes (array (mut (ref null $box))))
			(type $pair (struct (field v128) (field (ref $box)) (field (ref $boxes))))
			(import "env" "collect" (func $collect))
			(global $g (ref $pair) (struct.new $pair (v128.const i64x2 8 8) (struct.new $box (i32.sub (i32.const 3) (i32.const 2)))
				(array.new_fixed $boxes 2 (struct.new $box (i32.const 2)) (struct.new_default $box))))
			(table $t 1 (ref $box) (struct.new $box (i32.const 3)))
			(elem $e (ref $box) (struct.new $box (i32.const 4)) (struct.new_default $box))
			(func $open (param (ref null $box)) (result i32) (call $collect) (struct.get $box 0 (local.get 0)))
			(func $first (param (ref $boxes)) (result i32) (call $open (array.get $boxes (local.get 0) (i32.const 0))))
			(func (export "all") (result i32 i32 i32 i32 i32 i32 i32) (local $a (ref $boxes))
				(local.set $a (array.new $boxes (struct.new $box (i32.const 5)) (i32.const 3)))
				(drop (table.grow $t (struct.new $box (i32.const 6)) (i32.const 1)))
				(call $open (struct.get $pair 1 (global.get $g)))
				(call $first (struct.get $pair 2 (global.get $g)))
				(call $open (table.get $t (i32.const 0)))
				(call $first (array.new_elem $boxes $e (i32.const 0) (i32.const 2)))
				(call $first (local.get $a))
				(call $open (table.get $t (i32.const 1)))
				(array.fill $boxes (local.get $a) (i32.const 1) (struct.new $box (i32.const 7)) (i32.const 2))
				(array.copy $boxes $boxes (local.get $a) (i32.const 0) (local.get $a) (i32.const 2) (i32.const 1))
				(call $first (local.get $a)))`, externs{"collect": collect})
		r.equal(fmt.Sprint(r.call(in, "all")), "[1 2 3 4 5 6 7]")
	})
}

func TestGoValuesLiveWhileReachable(t *testing.T) {
	eachEngine(t, func(r rig) {
		in := r.instantiate(`(type $cycle (struct (field externref) (field (mut (ref null $cycle)))))
			(global $g (mut (ref null $cycle)) (ref.null $cycle))
			(func (export "keep") (param externref)
				(global.set $g (struct.new $cycle (local.get 0) (ref.null $cycle)))
				(struct.set $cycle 1 (global.get $g) (global.get $g)))
			(func (export "take") (result anyref) (global.get $g) (global.set $g (ref.null $cycle)))`, nil)
		ctx := r.Context()
		value := &[100]int{7}
		watch := weak.Make(value)
		alive := func() bool {
			for range 2 {
				r.eventually("the store collects", func() bool { return errorOf(in.Store().Collect(ctx)) == nil })
			}
			return watch.Value() != nil
		}
		r.call(in, "keep", value)
		r.equal(alive(), true)
		handle := r.call(in, "take").(*tamarack.Struct)
		r.equal(alive(), true)
		r.equal(must(handle.Get(ctx, 0)).(*[100]int)[0], 7)
		r.eventually("the value dies", func() bool { return !alive() })
	})
}

func TestHeapLimit(t *testing.T) {
	eachBackend(t, tamarack.Config{Limits: tamarack.Limits{Heap: 1 << 20}}, func(r rig) {
		in := r.instantiate(`(type $list (struct (field anyref))) (type $a (array i64))
			(func (export "hoard") (local anyref) (loop (local.set 0 (struct.new $list (local.get 0))) (br 0)))
			(func (export "array") (param i32) (result anyref) (array.new_default $a (local.get 0)))`, nil)
		r.is(r.fail(in, "hoard"), tamarack.TrapHeapExhausted)
		for _, length := range []int{1 << 17, 1 << 29, -1} {
			r.is(r.fail(in, "array", length), tamarack.TrapHeapExhausted)
		}
		for range 10 { // each result is dropped, and needs no release
			r.equal(r.call(in, "array", 50_000).(*tamarack.Array).Len(), 50_000)
		}
	})
}

func TestExceptionsCrossHostFrames(t *testing.T) {
	eachEngine(t, func(r rig) {
		ctx, s := r.Context(), r.store()
		tag := must(s.NewTag(ctx, tamarack.I32, tamarack.ExternRef))
		var host func(*tamarack.Caller) error
		in := r.instantiateIn(s, `(tag $e (export "e") (import "env" "e") (param i32 externref)) (import "env" "host" (func $host))
			(tag $own (export "own"))
			(func (export "throw") (param externref) (throw $e (i32.const 1) (local.get 0)))
			(func (export "throw own") (throw $own))
			(func (export "rethrow") (param exnref) (throw_ref (local.get 0)))
			(func (export "catch") (result i32 externref) (try_table (catch $e 0) (call $host)) unreachable)
			(func (export "catch all") (result exnref) (try_table (catch_all_ref 0) (call $host)) unreachable)`,
			externs{"e": tag, "host": tamarack.HostProc0(func(c *tamarack.Caller) error { return host(c) })})

		uncaught := errorAs[*tamarack.Exception](r, r.fail(in, "throw", "guest"))
		must(s.Collect(ctx))
		r.equal(uncaught.Tag() == tag && in.Export("e") == tag, true)
		r.equal(must(uncaught.Payload(ctx)), []any{int32(1), "guest"})
		r.equal(must(s.Same(ctx, uncaught, errorAs[*tamarack.Exception](r, r.fail(in, "rethrow", uncaught)))), true)

		host = func(c *tamarack.Caller) error { return tag.Throw(c.Context(), 2, "host") }
		r.equal(r.call(in, "catch"), []any{int32(2), "host"})
		host = func(c *tamarack.Caller) error {
			return fmt.Errorf("wrapped: %w", errorOf(must(in.Func("throw")).Call(c.Context(), "nested")))
		}
		r.equal(r.call(in, "catch"), []any{int32(1), "nested"})
		host = func(c *tamarack.Caller) error { return callIn(c.Context(), in, "throw own") }
		r.equal(errorAs[*tamarack.Exception](r, r.fail(in, "catch")).Tag() == in.Export("own"), true)
		r.equal(r.call(in, "catch all").(*tamarack.Exception).Tag() == in.Export("own"), true)

		for _, uncatchable := range []error{must(r.store().NewTag(ctx)).Throw(ctx), tamarack.TrapUnreachable, &tamarack.ExitError{}} {
			host = func(*tamarack.Caller) error { return uncatchable }
			r.is(r.fail(in, "catch all"), uncatchable)
		}
		r.says(tag.Throw(ctx, 1), "wrong number of fields")
	})
}
