package canon

import "github.com/tamarack/tamarack/internal/format/wasm"

// A ValType is a value type or a field's type that is independent of any module, so that equal
// types compare equal with ==. A reference to a defined type has that type in Def, and zero in
// place of a type index.
type ValType struct {
	wasm.ValType
	Def *Type
}

// Ref returns the type of references to def.
func Ref(def *Type, nullable bool) ValType {
	return ValType{wasm.Ref(0, nullable), def}
}

// Resolve returns t with its type index, if it has one, looked up in types.
func Resolve(types []*Type, t wasm.ValType) ValType {
	if t.IsRef() && !t.Heap().IsAbstract() {
		return Ref(types[t.Heap()], t.Nullable())
	}
	return ValType{ValType: t}
}

// Matches reports whether t is a subtype of super.
func (t ValType) Matches(super ValType) bool {
	if !t.IsRef() || !super.IsRef() {
		return t == super
	}
	if t.Nullable() && !super.Nullable() {
		return false
	}
	heap := t.abstract()
	switch {
	case isBottom(heap):
		return t.Top() == super.Top()
	case super.Def != nil:
		return t.Def != nil && t.Def.IsSubtypeOf(super.Def)
	case super.Heap() == wasm.HeapEq: // eq is above all of its hierarchy but any
		return t.Top() == wasm.HeapAny && heap != wasm.HeapAny
	}
	return super.Heap() == heap || super.Heap() == t.Top()
}

// isBottom reports whether h is below every other type of its hierarchy.
func isBottom(h wasm.HeapType) bool {
	return h == wasm.HeapNone || h == wasm.HeapNoFunc || h == wasm.HeapNoExtern || h == wasm.HeapNoExn
}

// Top returns the top of the reference type t's hierarchy: any, func, extern or exn.
func (t ValType) Top() wasm.HeapType {
	switch t.abstract() {
	case wasm.HeapFunc, wasm.HeapNoFunc:
		return wasm.HeapFunc
	case wasm.HeapExtern, wasm.HeapNoExtern:
		return wasm.HeapExtern
	case wasm.HeapExn, wasm.HeapNoExn:
		return wasm.HeapExn
	}
	return wasm.HeapAny
}

// abstract returns the heap type of the reference type t or, for a defined type, the least
// abstract type above it.
func (t ValType) abstract() wasm.HeapType {
	if t.Def != nil {
		return t.Def.Heap()
	}
	return t.Heap()
}
