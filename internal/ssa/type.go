package ssa

import "github.com/tamarack/tamarack/internal/format/wasm"

// A Type is the type of a value or, as an instruction's Shape, the way in which
// the instruction looks at its operands or at memory.
type Type uint8

// The types of values.
const (
	Void Type = iota
	I32
	I64
	F32
	F64
	V128
	Ref     // a reference that the collector traces: any, extern or exn
	FuncRef // a reference to a function
	Ptr     // an integer as wide as the target's addresses
	HostRef // a Ref as native objects have it: an address that their own collector traces
	Exn     // an exception in a portable function; elsewhere that is a Ref

	// These are only shapes.
	I8
	I16
	I8x16
	I16x8
	I32x4
	I64x2
	F32x4
	F64x2

	// The wide vectors, which only native functions have. They consist of blocks of 128 bits. An
	// operation on a vector shape works on each block by itself, and a constant repeats one block.
	V256
	V512
	NumTypes
)

var types = [NumTypes]struct {
	name string
	size uint8
	lane Type
}{
	Void:    {"void", 0, Void},
	I32:     {"i32", 4, Void},
	I64:     {"i64", 8, Void},
	F32:     {"f32", 4, Void},
	F64:     {"f64", 8, Void},
	V128:    {"v128", 16, Void},
	Ref:     {"ref", 4, Void},
	FuncRef: {"funcref", 4, Void},
	Ptr:     {"ptr", 0, Void},
	HostRef: {"hostref", 8, Void},
	Exn:     {"exn", 4, Void},
	I8:      {"i8", 1, Void},
	I16:     {"i16", 2, Void},
	I8x16:   {"i8x16", 16, I8},
	I16x8:   {"i16x8", 16, I16},
	I32x4:   {"i32x4", 16, I32},
	I64x2:   {"i64x2", 16, I64},
	F32x4:   {"f32x4", 16, F32},
	F64x2:   {"f64x2", 16, F64},
	V256:    {"v256", 32, Void},
	V512:    {"v512", 64, Void},
}

func (t Type) String() string { return types[t].name }

// Size returns the bytes that t takes in memory; for Ptr the target decides.
func (t Type) Size() int { return int(types[t].size) }

// Bits returns the width of t.
func (t Type) Bits() uint64 { return uint64(types[t].size) * 8 }

// Lane returns the type of a vector shape's lanes, and Void for other types.
func (t Type) Lane() Type { return types[t].lane }

// IsInt reports whether t is I32 or I64.
func (t Type) IsInt() bool { return t == I32 || t == I64 }

// IsFloat reports whether t is F32 or F64.
func (t Type) IsFloat() bool { return t == F32 || t == F64 }

// IsTraced reports whether stack maps list the values of type t.
func (t Type) IsTraced() bool { return t == Ref || t == HostRef }

// IsVector reports whether t is a vector of any width, or one of their shapes.
func (t Type) IsVector() bool { return types[t].size >= 16 }

// IsWide reports whether t is a vector of several blocks.
func (t Type) IsWide() bool { return types[t].size > 16 }

// VectorOf returns the narrowest vector type that holds so many bytes.
func VectorOf(size int) Type {
	switch {
	case size <= V128.Size():
		return V128
	case size <= V256.Size():
		return V256
	}
	return V512
}

// Mask returns the bits that a scalar of type t uses. The others are always zero.
func (t Type) Mask() uint64 { return ^uint64(0) >> (64 - t.Bits()) }

// TypeOf returns the type, or for a packed field the shape, that represents t.
// Concrete references are looked up in defined.
func TypeOf(t wasm.ValType, defined []wasm.DefType) Type {
	switch t {
	case wasm.I32:
		return I32
	case wasm.I64:
		return I64
	case wasm.F32:
		return F32
	case wasm.F64:
		return F64
	case wasm.V128:
		return V128
	case wasm.I8:
		return I8
	case wasm.I16:
		return I16
	}
	heap := t.Heap()
	if heap == wasm.HeapFunc || heap == wasm.HeapNoFunc || !heap.IsAbstract() && defined[heap].Kind == wasm.FuncKind {
		return FuncRef
	}
	return Ref
}
