package api

import "github.com/tetratelabs/wazero/internal/sealed"

// Memory is the linear memory of a [Module].
//
// Numbers in it are little-endian and need no alignment. A read or write that does not lie
// wholly inside the memory does nothing and returns false.
type Memory interface {
	// Definition describes the memory, as the module that defines it sees it.
	Definition() MemoryDefinition

	// Size returns the size in bytes. That wraps to 0 at 4 GiB, where Grow(0) still tells the pages.
	Size() uint32

	// Grow adds deltaPages pages of 65,536 bytes and returns how many there were. If the
	// memory cannot grow so far it stays as it is, and ok is false.
	Grow(deltaPages uint32) (previousPages uint32, ok bool)

	// Read returns byteCount bytes of the memory itself, not a copy: the host and the guest see
	// each other's writes. Once the memory has grown that may no longer be so, so read again.
	Read(offset, byteCount uint32) ([]byte, bool)

	// ReadByte returns the byte at offset.
	ReadByte(offset uint32) (byte, bool)

	// ReadUint16Le returns the uint16 at offset.
	ReadUint16Le(offset uint32) (uint16, bool)

	// ReadUint32Le returns the uint32 at offset.
	ReadUint32Le(offset uint32) (uint32, bool)

	// ReadUint64Le returns the uint64 at offset.
	ReadUint64Le(offset uint32) (uint64, bool)

	// ReadFloat32Le returns the float32 at offset.
	ReadFloat32Le(offset uint32) (float32, bool)

	// ReadFloat64Le returns the float64 at offset.
	ReadFloat64Le(offset uint32) (float64, bool)

	// Write copies v to offset.
	Write(offset uint32, v []byte) bool

	// WriteString copies v to offset.
	WriteString(offset uint32, v string) bool

	// WriteByte stores v at offset.
	WriteByte(offset uint32, v byte) bool

	// WriteUint16Le stores v at offset.
	WriteUint16Le(offset uint32, v uint16) bool

	// WriteUint32Le stores v at offset.
	WriteUint32Le(offset, v uint32) bool

	// WriteUint64Le stores v at offset.
	WriteUint64Le(offset uint32, v uint64) bool

	// WriteFloat32Le stores v at offset.
	WriteFloat32Le(offset uint32, v float32) bool

	// WriteFloat64Le stores v at offset.
	WriteFloat64Le(offset uint32, v float64) bool

	sealed.Interface
}
