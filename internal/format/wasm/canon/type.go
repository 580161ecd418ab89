package canon

import (
	"slices"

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

	ancestors []*Type // all the types above this one, indexed by their Depth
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
	if t == super {
		return true
	}
	return super.Depth < t.Depth && t.ancestors[super.Depth] == super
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
		if !t.Fields[i].matches(want) {
			return false
		}
	}
	// Parameters are contravariant, and results are covariant.
	return allMatch(super.Params, t.Params) && allMatch(t.Results, super.Results)
}

// matches reports whether a subtype may have the field f where its supertype has super. A mutable
// field can be written through the supertype, so it must keep its type exactly.
func (f FieldType) matches(super FieldType) bool {
	if f.Mutable || super.Mutable {
		return f == super
	}

	return f.Type.Matches(super.Type)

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

// HasRefs reports whether a function type has a reference among its parameters or results.
func (t *Type) HasRefs() bool {
	return slices.ContainsFunc(t.Params, ValType.IsRef) || slices.ContainsFunc(t.Results, ValType.IsRef)
}
