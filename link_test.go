package tamarack_test

import (
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"
)

func constant(n int32) *tamarack.HostFunc {
	return tamarack.HostFunc0(func(*tamarack.Caller) (int32, error) { return n, nil })
}

func TestAllBadImportsAreListed(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		s := r.store()
		m := r.compile(`(import "env" "absent\1b" (func (param i32))) (import "env" "fine" (func (result i32)))
			(import "env" "wrong" (func (result i64))) (import "env" "small" (memory 2)) (import "env" "foreign" (table 1 funcref))
			(import "env" "raw" (func (param funcref))) (import "env" "nil" (tag))`)
		_, err := s.Instantiate(r.Context(), m, externs{
			"fine": constant(1), "wrong": constant(1), "nil": (*tamarack.Tag)(nil),
			"small":   must(s.NewMemory(r.Context(), wasm.MemoryType{Limits: wasm.Limits{Min: 1}})),
			"foreign": must(r.store().NewTable(r.Context(), tamarack.FuncRef, wasm.Limits{Min: 1}, nil)),
			"raw":     tamarack.NewRawHostFunc(signature(tamarack.FuncRef)(), nil),
		}.imports())
		r.equal(errorAs[*tamarack.LinkError](r, err).Error(), `cannot link the module:
	unknown import "env" "absent\x1b": expected (func (param i32))
	incompatible import type for "env" "wrong": expected (func (result i64)), given (func (result i32))
	incompatible import type for "env" "small": expected (memory 2), given (memory 1)
	unusable import "env" "foreign": it belongs to another store, and can be used only there
	unusable import "env" "raw": raw slots cannot hold the references in (func (param funcref)), only externrefs
	unusable import "env" "nil": it is nil, or was not made by this package`)
		r.says(errorOf(must(tamarack.NewEngine(r.engine.Config())).NewStore().Instantiate(r.Context(), m)), "different engines")
	})
}

func TestAMissingSystemInterfaceIsNamed(t *testing.T) {
	r := rig{t, must(tamarack.NewEngine(tamarack.Config{}))}
	m := r.compile(`(import "wasi_snapshot_preview1" "sock_open" (func))`)
	r.says(errorOf(m.Instantiate(r.Context())), "through package wasi")

	var system tamarack.Imports
	system.Define("wasi_snapshot_preview1", "proc_exit", constant(0))
	r.equal(errorOf(m.Instantiate(r.Context(), &system)).Error(),
		"cannot link the module:\n\t"+`unknown import "wasi_snapshot_preview1" "sock_open": expected (func)`)
}

func TestAMaximumIsNeverIgnored(t *testing.T) {
	r := rig{t, must(tamarack.NewEngine(tamarack.Config{}))}
	limits := wasm.Limits{Min: 1, Max: 4}
	r.says(errorOf(r.store().NewMemory(r.Context(), wasm.MemoryType{Limits: limits})), "HasMax")
	r.says(errorOf(tamarack.NewSharedMemory(wasm.MemoryType{Limits: limits})), "HasMax")
	r.says(errorOf(r.store().NewTable(r.Context(), tamarack.FuncRef, limits, nil)), "HasMax")
}

func TestLaterImportsWin(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		m := r.compile(`(func (export "a") (import "env" "a") (result i32)) (func (export "b") (import "env" "b") (result i32))`)
		base := externs{"a": constant(1), "b": constant(2)}.imports()
		in := must(m.Instantiate(r.Context(), base, nil, externs{"b": constant(3)}.imports()))
		r.equal([]any{r.call(in, "a"), r.call(in, "b")}, []any{int32(1), int32(3)})
		r.is(errorOf(in.Func("c")), tamarack.ErrNoExport)
		r.says(errorOf(in.Memory("a")), `"a" is a func, not a memory`)
		check(in.Close())
	})
}

func TestInstancesShareExterns(t *testing.T) {
	eachEngine(t, func(r rig) {
		ctx, s := r.Context(), r.store()
		memory := must(s.NewMemory(ctx, wasm.MemoryType{Limits: wasm.Limits{Min: 1}}))
		table := must(s.NewTable(ctx, tamarack.FuncRef, wasm.Limits{Min: 1, Max: 3, HasMax: true}, nil))
		global := must(s.NewGlobal(ctx, tamarack.I32, true, 5))
		const imports = `(memory (export "m") (import "env" "m") 1) (table (export "t") (import "env" "t") 1 funcref)
			(global (export "g") (import "env" "g") (mut i32))`
		first := r.instantiateIn(s, imports+`(data (i32.const 0) "\07") (elem (i32.const 0) $f)
			(func $f (export "f") (result i32) (global.set 0 (i32.add (global.get 0) (i32.load (i32.const 0)))) (global.get 0))`,
			externs{"m": memory, "t": table, "g": global})
		var exports tamarack.Imports
		exports.DefineInstance("env", first)
		second := must(s.Instantiate(ctx, r.compile(imports+`
			(func (export "at") (param i32) (result i32) (call_indirect (result i32) (local.get 0)))`), &exports))

		r.equal(r.call(second, "at", 0), int32(12))
		r.equal(must(global.Get(ctx)), int32(12))
		check(global.Set(ctx, 100))
		r.equal(must(must(table.Get(ctx, 0)).(*tamarack.Func).Call(ctx)), []any{int32(107)})
		r.equal(must(s.Same(ctx, must(table.Get(ctx, 0)), first.Export("f"))), true)

		r.equal(must(table.Grow(ctx, 2, must(s.NewFunc(ctx, constant(42))))), uint64(1))
		check(table.Set(ctx, 1, nil))
		r.equal(must(table.Len(ctx)), uint64(3))
		r.equal(r.call(second, "at", 2), int32(42))
		r.is(r.fail(second, "at", 1), tamarack.TrapUninitializedElement)
		r.is(errorOf(table.Get(ctx, 3)), tamarack.TrapTableOutOfBounds)
		r.is(errorOf(table.Grow(ctx, 1, nil)), tamarack.ErrOutOfMemory)
		r.says(table.Set(ctx, 0, "text"), "expected funcref, got string")
	})
}

func TestBadExternsAreRefused(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		ctx, s := r.Context(), r.store()
		r.says(errorOf(s.NewMemory(ctx, wasm.MemoryType{Limits: wasm.Limits{Min: 2, Max: 1, HasMax: true}})), "invalid type")
		r.says(errorOf(tamarack.NewSharedMemory(wasm.MemoryType{})), "invalid type")
		r.says(errorOf(s.NewTable(ctx, tamarack.I32, wasm.Limits{}, 0)), "holds references")
		r.says(errorOf(s.NewTable(ctx, tamarack.Ref(wasm.HeapFunc, false), wasm.Limits{}, nil)), "expected (ref func), got nil")
		r.says(errorOf(s.NewGlobal(ctx, tamarack.ValType{}, false, 0)), "not the type of a value")
		r.says(errorOf(s.NewTag(ctx, tamarack.Ref(3, true))), "not all types of values")
		r.says(errorOf(s.NewFunc(ctx, tamarack.NewHostFunc(tamarack.DefType{}, nil))), "no type")
		r.says(errorOf(s.NewStruct(ctx, signature()())), "kind struct")
		r.says(must(s.NewGlobal(ctx, tamarack.I64, false, 0)).Set(ctx, 1), "immutable")
		for _, huge := range []string{"(memory i64 0x1_0000_0000_0000)", "(memory i64 0x1_0000_0000)", "(table 0xffff_ffff funcref)"} {
			r.is(errorOf(r.compile(huge).Instantiate(ctx)), tamarack.ErrOutOfMemory)
		}
	})
}

func TestFailedStartKeepsWhatItWrote(t *testing.T) {
	eachEngine(t, func(r rig) {
		ctx, s := r.Context(), r.store()
		table := must(s.NewTable(ctx, tamarack.FuncRef, wasm.Limits{Min: 1}, nil))
		_, err := s.Instantiate(ctx, r.compile(`(import "env" "t" (table 1 funcref)) (memory 1)
			(func $f (result i32) (i32.load8_u (i32.const 0))) (elem (i32.const 0) $f)
			(data (i32.const 0) "a") (data (i32.const 65536) "b")`), externs{"t": table}.imports())
		r.equal(errorAs[*tamarack.Trap](r, err).Code, tamarack.TrapMemoryOutOfBounds)
		r.says(err, "data segment 1")
		r.equal(must(must(table.Get(ctx, 0)).(*tamarack.Func).Call(ctx)), []any{int32('a')})
	})
}

func TestKeys(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		var key, other tamarack.Key[int32]
		env := externs{"get": tamarack.HostFunc0(func(c *tamarack.Caller) (int32, error) { return key.Get(c), nil })}
		const source = `(import "env" "get" (func $get (result i32))) (func (export "get") (result i32) (call $get))`
		s := r.store()
		a, b := r.instantiateIn(s, source, env), r.instantiateIn(s, source, env)
		r.equal(r.call(a, "get"), int32(0))
		key.Set(s, 1)
		key.Set(b, 2)
		key.Set(b, 3)
		other.Set(b, 4)
		r.equal([]any{r.call(a, "get"), r.call(b, "get")}, []any{int32(1), int32(3)})
		_, inherited := key.Lookup(a)
		value, found := key.Lookup(b)
		r.equal([]any{inherited, value, found}, []any{false, int32(3), true})
	})
}
