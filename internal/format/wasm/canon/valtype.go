package canon

import "github.com/tamarack/tamarack/internal/format/wasm"

// A ValType is a value or field type that belongs to no module. Equal types
// compare equal. A reference to a defined type has Def set and heap type 0.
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
	case heap == wasm.HeapNone || heap == wasm.HeapNoFunc || heap == wasm.HeapNoExtern || heap == wasm.HeapNoExn:
		return t.Top() == super.Top()
	case super.Def != nil:
		return t.Def != nil && t.Def.IsSubtypeOf(super.Def)
	case super.Heap() == wasm.HeapEq:
		return t.Top() == wasm.HeapAny && heap != wasm.HeapAny
	}
	return super.Heap() == heap || super.Heap() == t.Top()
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

func (t ValType) abstract() wasm.HeapType {
	if t.Def != nil {
		return t.Def.Heap()
	}
	return t.Heap()
}

// String spells t as the text format does, with a defined type written out in
// place of its index.
func (t ValType) String() string {
	if t.Def == nil {
		return t.ValType.String()
	}
	return t.refTo(t.Def.String())
}

func (t ValType) brief() string {
	if t.Def == nil {
		return t.ValType.String()
	}
	return t.refTo("(" + t.Def.Kind.String() + " ...)")
}

func (t ValType) refTo(heap string) string {
	if t.Nullable() {
		return "(ref null " + heap + ")"
	}
	return "(ref " + heap + ")"
}
