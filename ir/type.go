package ir

import "github.com/tamarack/tamarack/internal/ssa"

// A Type is the type of a value, or a shape: the way in which an operation looks at
// a vector or at memory. Its number may differ between releases.
type Type uint8

// The types of values.
const (
	I32  = Type(ssa.I32)
	I64  = Type(ssa.I64)
	F32  = Type(ssa.F32)
	F64  = Type(ssa.F64)
	V128 = Type(ssa.V128)
	// Ptr is an integer as wide as the target's addresses.
	Ptr = Type(ssa.Ptr)
	// Ref is a reference that a collector traces: in wasm an externref, and in a
	// native object an address that the stack maps list.
	Ref = Type(ssa.Ref)
	// Exn is an exception. It cannot leave its function but by being thrown.
	Exn = Type(ssa.Exn)
)

// The types that are only shapes.
const (
	I8    = Type(ssa.I8)
	I16   = Type(ssa.I16)
	I8x16 = Type(ssa.I8x16)
	I16x8 = Type(ssa.I16x8)
	I32x4 = Type(ssa.I32x4)
	I64x2 = Type(ssa.I64x2)
	F32x4 = Type(ssa.F32x4)
	F64x2 = Type(ssa.F64x2)
)

// String returns t as the text form spells it.
func (t Type) String() string { return t.core().String() }

// core makes what is no type Void, which every rule refuses.
func (t Type) core() ssa.Type {
	if t >= Type(ssa.NumTypes) {
		return ssa.Void
	}
	return ssa.Type(t)
}

func coreTypes(types []Type) []ssa.Type {
	converted := make([]ssa.Type, len(types))
	for i, t := range types {
		converted[i] = t.core()
	}
	return converted
}

// A Signature lists what a function takes and returns.
type Signature struct {
	Params, Results []Type
	// Variadic says that an imported function takes more arguments, as printf does.
	Variadic bool
}
