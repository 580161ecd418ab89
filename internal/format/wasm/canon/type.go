// Package canon interns recursion groups for the whole process, so that two
// defined types are equal exactly when their pointers are, whichever modules
// declared them. Types are immutable, and are collected like any Go value.
package canon

import (
	"strings"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// A Type is a function, struct or array type.
type Type struct {
	Kind            wasm.TypeKind
	Final           bool
	Super           *Type     // nil if none is declared
	Depth           uint32    // the number of types above this one
	Params, Results []ValType // of a function
	Fields          []FieldType

	ancestors []*Type // by depth
	group     *group
	index     uint32 // within group
}

// A FieldType describes a struct's field or an array's elements.
type FieldType struct {
	Type    ValType
	Mutable bool
}

// IsSubtypeOf reports, in constant time, whether super is t or above it.
func (t *Type) IsSubtypeOf(super *Type) bool {
	return t == super || super.Depth < t.Depth && t.ancestors[super.Depth] == super
}

// Heap returns the least abstract type above t: func, struct or array.
func (t *Type) Heap() wasm.HeapType {
	switch t.Kind {
	case wasm.StructKind:
		return wasm.HeapStruct
	case wasm.ArrayKind:
		return wasm.HeapArray
	}
	return wasm.HeapFunc
}

// Extends reports whether t's structure allows it to declare super as its supertype.
func (t *Type) Extends(super *Type) bool {
	if t.Kind != super.Kind || len(t.Fields) < len(super.Fields) {
		return false
	}
	for i, want := range super.Fields {
		field := t.Fields[i]
		if want.Mutable && field != want || field.Mutable != want.Mutable || !field.Type.Matches(want.Type) {
			return false
		}
	}
	return allMatch(super.Params, t.Params) && allMatch(t.Results, super.Results)
}

func allMatch(types, supers []ValType) bool {
	if len(types) != len(supers) {
		return false
	}
	for i, t := range types {
		if !t.Matches(supers[i]) {
			return false
		}
	}
	return true
}

// String spells t's structure as the text format does. The defined types that
// it refers to, which may include t, show only their kind.
func (t *Type) String() string {
	var b strings.Builder
	b.WriteString("(" + t.Kind.String())
	writeClause(&b, "param", t.Params)
	writeClause(&b, "result", t.Results)
	for _, field := range t.Fields {
		s := field.Type.brief()
		if field.Mutable {
			s = "(mut " + s + ")"
		}
		if t.Kind == wasm.StructKind {
			s = "(field " + s + ")"
		}
		b.WriteString(" " + s)
	}
	return b.String() + ")"
}

func writeClause(b *strings.Builder, keyword string, types []ValType) {
	if len(types) == 0 {
		return
	}
	b.WriteString(" (" + keyword)
	for _, t := range types {
		b.WriteString(" " + t.brief())
	}
	b.WriteString(")")
}
