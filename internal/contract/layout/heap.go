package layout

import "github.com/tamarack/tamarack/wasm"

// A TypeID names a type within one store: it is the byte offset of the type's
// descriptor, a multiple of four. Equal types have the same ID, except that
// each tag has one of its own for its exceptions. Zero is no type, and has a
// descriptor of zeros.
type TypeID = uint32

// A descriptor is a run of uint32s, at these byte offsets. The display lists
// the IDs of the type's ancestors from the root down to the type itself, so
// that t is a subtype of s exactly if t's display has s at s's depth. It is
// padded with zeros to MinDisplay entries.
const (
	DescriptorKind    = 0
	DescriptorDepth   = 4
	DescriptorDisplay = 8
	MinDisplay        = 8
)

// The values of DescriptorKind, one bit each.
const (
	KindFunc = 1 << iota
	KindStruct
	KindArray
	KindHost // a Go value, seen as externref or anyref
	KindException
)

// A reference of any kind but a function is 32 bits: zero for null, an i31
// shifted left with I31Tag set, or else the offset of an object in the heap.
// Converting between extern and any changes nothing.
const I31Tag = 1

// A heap starts with the bounds of a free stretch that is all zeros, as uint32
// offsets. Code allocates by advancing the cursor as long as it stays at or
// below the limit. The limit stays below 4 GiB by at least MaxInlineObject.
const (
	HeapCursor      = 0
	HeapLimit       = 4
	HeapHeader      = 8
	MaxInlineObject = 1 << 20
)

// An object starts with its TypeID, and its size is a multiple of ObjectAlign.
// An exception is laid out as a struct of its payload.
const (
	ObjectAlign = 8
	ObjectType  = 0
	FirstField  = 4
	ArrayLength = 4
	ArrayElems  = 8
)

// FieldSize returns the bytes that a field or an element of type t takes.
func FieldSize(t wasm.ValType) uint32 {
	switch t {
	case wasm.I8:
		return 1
	case wasm.I16:
		return 2
	case wasm.I64, wasm.F64:
		return 8
	case wasm.V128:
		return 16
	}
	return 4
}

// PlaceField returns the offset of a field of type t that follows fields that
// end at end, and the new end. Fields keep their order, so that a subtype's
// layout extends its supertype's.
func PlaceField(end uint32, t wasm.ValType) (offset, newEnd uint32) {
	size := FieldSize(t)
	align := min(size, ObjectAlign)
	offset = (end + align - 1) &^ (align - 1)
	return offset, offset + size
}

// ObjectSize returns the size of an object whose content ends at end.
func ObjectSize(end uint64) uint64 { return (end + ObjectAlign - 1) &^ (ObjectAlign - 1) }
