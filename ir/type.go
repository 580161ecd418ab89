package ir

import core "github.com/tamarack/tamarack/internal/ir"

// A Type is the type of a value, or a shape: the way in which an operation looks at
// a vector or at memory. Its number may differ between releases.
type Type uint8

// The types of values.
const (
	I32  = Type(core.I32)
	I64  = Type(core.I64)
	F32  = Type(core.F32)
	F64  = Type(core.F64)
	V128 = Type(core.V128)
	// Ptr is an integer as wide as the target's addresses.
	Ptr = Type(core.Ptr)
	// Ref is a reference that a collector traces: in wasm an externref, and in a
	// native object an address that the stack maps list.
	Ref = Type(core.Ref)
	// Exn is an exception. It cannot leave its function but by being thrown.
	Exn = Type(core.Exn)
)

// The types that are only shapes.
const (
	I8    = Type(core.I8)
	I16   = Type(core.I16)
	I8x16 = Type(core.I8x16)
	I16x8 = Type(core.I16x8)
	I32x4 = Type(core.I32x4)
	I64x2 = Type(core.I64x2)
	F32x4 = Type(core.F32x4)
	F64x2 = Type(core.F64x2)
)

// String returns t as the text form spells it.
func (t Type) String() string { return t.core().String() }

// core makes what is no type Void, which every rule refuses.
func (t Type) core() core.Type {
	if t >= Type(core.NumTypes) {
		return core.Void
	}
	return core.Type(t)
}

func coreTypes(types []Type) []core.Type {
	converted := make([]core.Type, len(types))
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
