package shrink

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/parallel"
	wasmbackend "github.com/tamarack/tamarack/internal/compiler/backend/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm"
)

// scan reads the bodies, and finds the module's roots and features.
func (u *unit) scan() error {
	u.functions = make([]function, len(u.Funcs))
	err := parallel.Each(u.ctx, len(u.Funcs), func(s *scanner, i int) error {
		u.functions[i] = s.scan(u.Funcs[i])
		u.Funcs[i] = u.functions[i].Func
		return nil
	})
	u.standIn = make([]uint32, len(u.FuncTypes))
	for i := range u.standIn {
		u.standIn[i] = uint32(i)
	}
	var all traits
	for i := range u.functions {
		all |= u.functions[i].traits
	}
	all |= u.findRoots()
	if u.declaresTypedReferences() {
		all |= typedReferences
	}
	for trait, feature := range map[traits]wasmbackend.Features{
		signExtension: wasmbackend.SignExtension, wideArithmetic: wasmbackend.WideArithmetic, typedReferences: wasmbackend.TypedReferences,
	} {
		if all&trait != 0 {
			u.features |= feature
		}
	}
	return err
}

// expressions returns the constant expressions of the tables and segments.
func (u *unit) expressions() (all []*wasm.Expr) {
	for i := range u.Tables {
		all = append(all, &u.Tables[i].Init)
	}
	for i := range u.Elems {
		all = append(all, &u.Elems[i].Offset)
		for j := range u.Elems[i].Exprs {
			all = append(all, &u.Elems[i].Exprs[j])
		}
	}
	for i := range u.Datas {
		all = append(all, &u.Datas[i].Offset)
	}
	return all
}

// findRoots lists what is needed whether or not code refers to it, and returns the
// traits of the constant expressions.
func (u *unit) findRoots() (all traits) {
	var s scanner
	root := func(op wasm.Op, index uint32) { u.roots = append(u.roots, reference{index: index, op: op}) }
	for _, e := range u.expressions() {
		f := s.scan(wasm.Func{Body: *e})
		u.roots, all = append(u.roots, f.references...), all|f.traits
	}
	for _, global := range u.Globals {
		f := s.scan(wasm.Func{Body: global.Init})
		u.initializers, all = append(u.initializers, f), all|f.traits
	}
	for _, elem := range u.Elems {
		for _, index := range elem.Funcs {
			root(wasm.OpRefFunc, index)
		}
	}
	for _, export := range u.Exports {
		switch export.Kind {
		case wasm.ExternFunc:
			root(wasm.OpRefFunc, export.Index)
		case wasm.ExternGlobal:
			root(wasm.OpGlobalGet, export.Index)
		}
	}
	if u.HasStart {
		root(wasm.OpRefFunc, u.Start)
	}
	// A global may be all that declares a function for ref.func.
	for i, f := range u.initializers {
		if slices.ContainsFunc(f.references, func(r reference) bool { return r.op == wasm.OpRefFunc }) {
			root(wasm.OpGlobalGet, u.Imported[wasm.ExternGlobal]+uint32(i))
		}
	}
	return all
}

// declaresTypedReferences reports whether a declaration may name a type by index.
func (u *unit) declaresTypedReferences() bool {
	for _, group := range u.Groups() {
		if len(group) != 1 {
			return true
		}
	}
	return slices.ContainsFunc(u.Types, func(t wasm.DefType) bool {
		return t.Kind != wasm.FuncKind || !t.Final || len(t.Supers) > 0 ||
			slices.ContainsFunc(t.Func.Params, isTyped) || slices.ContainsFunc(t.Func.Results, isTyped)
	}) ||
		slices.ContainsFunc(u.GlobalTypes, func(t wasm.GlobalType) bool { return isTyped(t.Type) }) ||
		slices.ContainsFunc(u.TableTypes, func(t wasm.TableType) bool { return isTyped(t.Elem) }) ||
		slices.ContainsFunc(u.Elems, func(e wasm.Elem) bool { return isTyped(e.Type) && e.Type != wasm.Ref(wasm.HeapFunc, false) })
}
