package ir

import "github.com/tamarack/tamarack/internal/ssa"

// A Type is the type of a value, or a shape. A shape tells an operation how to interpret its data:
// I32x4 treats a V128 as four 32-bit integers, and I8 makes a load read one byte. The numeric values
// may change between releases.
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
	// Ref is a reference that a garbage collector traces. In WebAssembly it is an externref.
	// In a native object it is an address that the stack maps list.
	Ref = Type(ssa.Ref)
	// Exn is an exception. The only way for it to leave its function is to be thrown.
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

// core returns the internal type. An unknown one becomes ssa.Void, which every typing rule refuses.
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
