// Package wasm has the parts of WebAssembly's types that package tamarack takes
// and returns: value types, abstract heap types, kinds, limits and memory types.
// Each prints as the text format spells it.
package wasm

// A ValType is the type of a value, or of a packed field. Its low byte is the
// type's code in the binary format; a reference keeps its HeapType above that.
// The zero ValType is no type.
type ValType int64

// The number, vector and packed types. I8 and I16 occur only in fields.
const (
	I32  ValType = 0x7f
	I64  ValType = 0x7e
	F32  ValType = 0x7d
	F64  ValType = 0x7c
	V128 ValType = 0x7b
	I8   ValType = 0x78
	I16  ValType = 0x77
)

const (
	refNull    ValType = 0x63
	refNonNull ValType = 0x64

	codeMask = 0xff // selects the code of a ValType
)

// The nullable references to the top of each hierarchy.
const (
	FuncRef   = ValType(HeapFunc)<<8 | refNull
	ExternRef = ValType(HeapExtern)<<8 | refNull
	AnyRef    = ValType(HeapAny)<<8 | refNull
	ExnRef    = ValType(HeapExn)<<8 | refNull
)

// A HeapType is what a reference points to: an index into a module's types or,
// if negative, an abstract type. The numbers are those of the binary format.
type HeapType int64

// The abstract heap types.
const (
	HeapNoExn HeapType = -12 - iota
	HeapNoFunc
	HeapNoExtern
	HeapNone
	HeapFunc
	HeapExtern
	HeapAny
	HeapEq
	HeapI31
	HeapStruct
	HeapArray
	HeapExn
)

// IsAbstract reports whether h is an abstract type rather than a type index.
func (h HeapType) IsAbstract() bool { return h < 0 }

// Ref returns the type of references to h.
func Ref(h HeapType, nullable bool) ValType {
	if nullable {
		return ValType(h)<<8 | refNull
	}
	return ValType(h)<<8 | refNonNull
}

// IsRef reports whether t is a reference type.
func (t ValType) IsRef() bool { return t&codeMask == refNull || t&codeMask == refNonNull }

// Nullable reports whether t is a reference type that admits null.
func (t ValType) Nullable() bool { return t&codeMask == refNull }

// Heap returns the heap type of the reference type t.
func (t ValType) Heap() HeapType { return HeapType(t >> 8) }

// Unpacked returns the type that a field of type t has on the operand stack.
func (t ValType) Unpacked() ValType {
	if t == I8 || t == I16 {
		return I32
	}
	return t
}

// A TypeKind tells the three forms of defined type apart.
type TypeKind uint8

// The kinds of defined type.
const (
	FuncKind TypeKind = iota
	StructKind
	ArrayKind
)

// An ExternKind names an index space whose entries are imported and exported.
type ExternKind uint8

// The kinds of extern, numbered as in the binary format.
const (
	ExternFunc ExternKind = iota
	ExternTable
	ExternMemory
	ExternGlobal
	ExternTag
)

// Limits bound the size of a memory, in pages, or of a table, in elements.
type Limits struct {
	Min, Max uint64
	HasMax   bool
	Is64     bool // indexed by i64 rather than i32
}

// IndexType returns the type of addresses and sizes under l.
func (l Limits) IndexType() ValType {
	if l.Is64 {
		return I64
	}
	return I32
}

// A MemoryType describes a linear memory.
type MemoryType struct {
	Limits
	Shared bool
	// With HasPageSize, a page has 1<<PageSizeLog2 bytes; without, 65,536.
	HasPageSize  bool
	PageSizeLog2 uint32
}

// PageShift returns the binary logarithm of the memory's page size.
func (t MemoryType) PageShift() uint32 {
	if t.HasPageSize {
		return t.PageSizeLog2
	}
	return 16
}
