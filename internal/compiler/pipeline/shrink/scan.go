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
	if err != nil {
		return err
	}
	u.standIn = make([]uint32, len(u.FuncTypes))
	for i := range u.standIn {
		u.standIn[i] = uint32(i)
	}
	all := u.scanExpressions()
	u.addDeclaredRoots()
	for i := range u.functions {
		all |= u.functions[i].traits
	}
	if u.declaresTypedReferences() {
		all |= typedReferences
	}
	for trait, feature := range featureOfTrait {
		if all&trait != 0 {
			u.features |= feature
		}
	}
	return nil
}

// featureOfTrait has the extensions that the back end may use, but only if the module does already.
var featureOfTrait = map[traits]wasmbackend.Features{
	signExtension:   wasmbackend.SignExtension,
	wideArithmetic:  wasmbackend.WideArithmetic,
	typedReferences: wasmbackend.TypedReferences,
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

// scanExpressions scans the constant expressions, and returns their traits. What the tables and
// segments refer to becomes a root. What a global refers to is needed only if the global is.
func (u *unit) scanExpressions() (all traits) {
	var s scanner
	for _, e := range u.expressions() {
		f := s.scan(wasm.Func{Body: *e})
		u.roots = append(u.roots, f.references...)
		all |= f.traits
	}
	for _, global := range u.Globals {
		f := s.scan(wasm.Func{Body: global.Init})
		u.initializers = append(u.initializers, f)
		all |= f.traits
	}
	return all
}

// addDeclaredRoots adds the roots that are plain indices, each as the instruction that would name it.
func (u *unit) addDeclaredRoots() {
	root := func(op wasm.Op, index uint32) { u.roots = append(u.roots, reference{index: index, op: op}) }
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
	// Code may use ref.func only on a function that a declaration names, and this may be the only one.
	for i, f := range u.initializers {
		if slices.ContainsFunc(f.references, func(r reference) bool { return r.op == wasm.OpRefFunc }) {
			root(wasm.OpGlobalGet, u.Imported[wasm.ExternGlobal]+uint32(i))
		}
	}
}

// declaresTypedReferences reports whether a declaration may name a type by index.
func (u *unit) declaresTypedReferences() bool {
	for _, group := range u.Groups() {
		if len(group) != 1 {
			return true
		}
	}
	typedGlobal := func(t wasm.GlobalType) bool { return isTyped(t.Type) }
	typedTable := func(t wasm.TableType) bool { return isTyped(t.Elem) }
	// A plain list of functions has the type (ref func) in every version of wasm.
	typedSegment := func(e wasm.Elem) bool { return isTyped(e.Type) && e.Type != wasm.Ref(wasm.HeapFunc, false) }
	return slices.ContainsFunc(u.Types, needsTypedReferences) ||
		slices.ContainsFunc(u.GlobalTypes, typedGlobal) ||
		slices.ContainsFunc(u.TableTypes, typedTable) ||
		slices.ContainsFunc(u.Elems, typedSegment)
}

func needsTypedReferences(t wasm.DefType) bool {
	isPlainFunc := t.Kind == wasm.FuncKind && t.Final && len(t.Supers) == 0
	if !isPlainFunc {
		return true
	}
	return slices.ContainsFunc(t.Func.Params, isTyped) || slices.ContainsFunc(t.Func.Results, isTyped)
}
