package tamarack

import (
	"fmt"

	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/wasm"
)

// A ValType is the type of a value or of a field. Unlike a [wasm.ValType], it
// belongs to no module. Equal types compare equal.
type ValType struct{ inner canon.ValType }

// The number and vector types, and the nullable reference at the top of each hierarchy.
var (
	I32       = plain(wasm.I32)
	I64       = plain(wasm.I64)
	F32       = plain(wasm.F32)
	F64       = plain(wasm.F64)
	V128      = plain(wasm.V128)
	FuncRef   = plain(wasm.FuncRef)
	ExternRef = plain(wasm.ExternRef)
	AnyRef    = plain(wasm.AnyRef)
	ExnRef    = plain(wasm.ExnRef)
)

func plain(t wasm.ValType) ValType { return ValType{canon.ValType{ValType: t}} }

// Ref returns the type of references to an abstract type, such as
// [wasm.HeapI31]. For a defined type, see [DefType.Ref].
func Ref(abstract wasm.HeapType, nullable bool) ValType {
	if abstract < wasm.HeapExn || abstract > wasm.HeapNoExn {
		return ValType{}
	}
	return plain(wasm.Ref(abstract, nullable))
}

// Abstract returns t, but with func, struct or array in place of a defined type.
func (t ValType) Abstract() wasm.ValType {
	if def := t.inner.Def; def != nil {
		return wasm.Ref(def.Heap(), t.inner.Nullable())
	}
	return t.inner.ValType
}

// Def returns the defined type that t refers to, if it does.
func (t ValType) Def() (DefType, bool) { return DefType{t.inner.Def}, t.inner.Def != nil }

// Matches reports whether t is super or a subtype of it.
func (t ValType) Matches(super ValType) bool { return t.inner.Matches(super.inner) }

// String spells t as the text format does.
func (t ValType) String() string { return t.inner.String() }

// checkValue rejects the zero type and the packed ones.
func (t ValType) checkValue() error {
	if v := t.inner.ValType; v == 0 || v.Unpacked() != v {
		return fmt.Errorf("%v is not the type of a value", t)
	}
	return nil
}

// A DefType is a function, struct or array type. Types that are the same by the
// rules of WebAssembly compare equal, whichever modules define them. The zero
// DefType is no type: it has no parameters, results or fields, and nothing accepts it.
type DefType struct{ def *canon.Type }

// A Field describes a struct's field or an array's elements.
type Field struct {
	Type    ValType
	Mutable bool
}

// FuncType returns the type of functions with the given signature, or the zero
// DefType if that has something other than the type of a value in it.
func FuncType(params, results []ValType) DefType {
	var lists [2][]canon.ValType
	for i, list := range [...][]ValType{params, results} {
		for _, t := range list {
			if t.checkValue() != nil {
				return DefType{}
			}
			lists[i] = append(lists[i], t.inner)
		}
	}
	return DefType{canon.Func(lists[0], lists[1])}
}

var noType canon.Type

func (t DefType) inner() *canon.Type {
	if t.def == nil {
		return &noType
	}
	return t.def
}

// Kind tells which of the three forms t has.
func (t DefType) Kind() wasm.TypeKind { return t.inner().Kind }

// Params returns the parameters of a function type.
func (t DefType) Params() []ValType { return valTypes(t.inner().Params) }

// Results returns the results of a function type.
func (t DefType) Results() []ValType { return valTypes(t.inner().Results) }

// Fields returns the fields of a struct type, or the one of an array type.
func (t DefType) Fields() []Field {
	var fields []Field
	for _, field := range t.inner().Fields {
		fields = append(fields, Field{ValType{field.Type}, field.Mutable})
	}
	return fields
}

// Super returns the declared supertype, if there is one.
func (t DefType) Super() (DefType, bool) { return DefType{t.inner().Super}, t.inner().Super != nil }

// Ref returns the type of references to t.
func (t DefType) Ref(nullable bool) ValType {
	if t.def == nil {
		return ValType{}
	}
	return ValType{canon.Ref(t.def, nullable)}
}

// String spells t as the text format does.
func (t DefType) String() string {
	if t.def == nil {
		return "no type"
	}
	return t.def.String()
}

func (t DefType) check(kind wasm.TypeKind) error {
	if t.def == nil || t.def.Kind != kind {
		return fmt.Errorf("expected a type of kind %v, but got %v", kind, t)
	}
	return nil
}

func valTypes(list []canon.ValType) []ValType {
	types := make([]ValType, len(list))
	for i, t := range list {
		types[i] = ValType{t}
	}
	return types
}

// An ExternType is the type of an import or an export. Kind says which fields apply.
type ExternType struct {
	Kind    wasm.ExternKind
	Func    DefType         // of a function or a tag
	Value   ValType         // of a global, or of a table's elements
	Mutable bool            // of a global
	Limits  wasm.Limits     // of a table
	Memory  wasm.MemoryType // of a memory
}

func externType(t store.ExternType) ExternType {
	return ExternType{t.Kind, DefType{t.Func}, ValType{t.Value}, t.Mutable, t.Limits, t.Memory}
}

// String spells t as the text format does.
func (t ExternType) String() string {
	return store.ExternType{
		Kind: t.Kind, Func: t.Func.inner(), Value: t.Value.inner, Mutable: t.Mutable, Limits: t.Limits, Memory: t.Memory,
	}.String()
}

// checkMax refuses limits from the host whose maximum would be ignored.
func checkMax(limits wasm.Limits) error {
	if limits.Max != 0 && !limits.HasMax {
		return fmt.Errorf("invalid type: Max is %d, but HasMax is not set", limits.Max)
	}
	return nil
}
