package heap

import (
	"encoding/binary"

	"github.com/tamarack/tamarack/internal/contract/layout"
)

// A Shape is what the collector knows of a type.
type Shape struct {
	Size       uint32   // of a struct or a host object, in bytes
	ElemSize   uint32   // of an array's elements; 0 for other types
	Refs       []uint32 // the offsets of a struct's fields that refer to this heap
	TracedElem bool     // an array's elements refer to this heap
	Host       bool     // it is the type of host objects
}

// TypeIndex returns a small number that is different for each type of a store. A TypeID is the
// offset of the type's descriptor, which casts read. No
// descriptor is shorter than the divisor, so no two share an index.
func TypeIndex(id layout.TypeID) uint32 { return id / (4 * layout.MinDisplay) }

// Define sets the shape of a type. It must come before the first object of that type.
func (h *Heap) Define(id layout.TypeID, shape Shape) {
	for int(TypeIndex(id)) >= len(h.shapes) {
		h.shapes = append(h.shapes, Shape{})
	}
	h.shapes[TypeIndex(id)] = shape
}

// IsObject reports whether ref is neither null nor an i31.
func IsObject(ref uint32) bool { return ref != 0 && ref&layout.I31Tag == 0 }

// ArraySize returns the size of an array.
func ArraySize(elemSize, length uint32) uint64 {
	return layout.ObjectSize(layout.ArrayElems + uint64(elemSize)*uint64(length))
}

// TypeID returns the type of an object.
func (h *Heap) TypeID(ref uint32) layout.TypeID {
	return binary.LittleEndian.Uint32(h.Bytes[ref+layout.ObjectType:])
}

// Length returns the number of elements of an array.
func (h *Heap) Length(ref uint32) uint32 {
	return binary.LittleEndian.Uint32(h.Bytes[ref+layout.ArrayLength:])
}

// Load returns the size bytes at offset, extended with zeros. Size is 1, 2, 4 or 8.
func (h *Heap) Load(offset, size uint32) uint64 {
	b := h.Bytes[offset:]
	switch size {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(b))
	case 4:
		return uint64(binary.LittleEndian.Uint32(b))
	default:
		return binary.LittleEndian.Uint64(b)
	}
}

// Store writes the low size bytes of value at offset. Size is 1, 2, 4 or 8.
func (h *Heap) Store(offset, size uint32, value uint64) {
	b := h.Bytes[offset:]
	switch size {
	case 1:
		b[0] = byte(value)
	case 2:
		binary.LittleEndian.PutUint16(b, uint16(value))
	case 4:
		binary.LittleEndian.PutUint32(b, uint32(value))
	default:
		binary.LittleEndian.PutUint64(b, value)
	}
}

// LoadSlots loads a value of up to 16 bytes into the start of slots, and returns the
// slots after it. A slot is 64 bits, so a vector takes two.
func (h *Heap) LoadSlots(offset, size uint32, slots []uint64) []uint64 {
	slots[0] = h.Load(offset, size)
	if size <= 8 {
		return slots[1:]
	}
	slots[1] = h.Load(offset+8, 8)
	return slots[2:]
}

// StoreSlots stores a value of up to 16 bytes from the first one or two slots, and returns the rest.
func (h *Heap) StoreSlots(offset, size uint32, slots []uint64) []uint64 {
	h.Store(offset, size, slots[0])
	if size <= 8 {
		return slots[1:]
	}
	h.Store(offset+8, 8, slots[1])
	return slots[2:]
}
