package wazerotest

import (
	"encoding/binary"
	"math"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/sealed"
)

// PageSize is the number of bytes in a page of memory.
const PageSize = 65536

// maxPages is the most that 32 bits can address.
const maxPages = 65536

// Memory is an api.Memory.
type Memory struct {
	sealed.Type

	// Bytes is the content. Its length should be a multiple of [PageSize].
	Bytes []byte
	// Min and Max are the limits in pages. A Max of 0 stands for none.
	Min uint32
	Max uint32

	owner *Module
}

// NewMemory returns a memory of the fewest pages that hold size bytes.
func NewMemory(size int) *Memory {
	pages := (size + PageSize - 1) / PageSize
	return &Memory{Bytes: make([]byte, pages*PageSize), Min: uint32(pages)}
}

// NewFixedMemory is like [NewMemory], but sets Max to Min.
func NewFixedMemory(size int) *Memory {
	m := NewMemory(size)
	m.Max = m.Min
	return m
}

// Size returns the size in bytes.
func (m *Memory) Size() uint32 { return uint32(len(m.Bytes)) }

// Pages returns the size in pages.
func (m *Memory) Pages() uint32 { return uint32(len(m.Bytes) / PageSize) }

// Grow moves the content to a slice with deltaPages more pages, if the limit allows it.
func (m *Memory) Grow(deltaPages uint32) (previousPages uint32, ok bool) {
	previousPages = m.Pages()
	pages := uint64(previousPages) + uint64(deltaPages)
	if pages > min(maxPages, math.MaxInt/PageSize) || m.Max != 0 && pages > uint64(m.Max) {
		return previousPages, false
	}
	old := m.Bytes
	m.Bytes = make([]byte, pages*PageSize)
	copy(m.Bytes, old)
	return previousPages, true
}

// span returns length bytes at offset, or nil if they are out of range. Even an empty span
// must start before the end.
func (m *Memory) span(offset uint32, length uint64) []byte {
	size, end := uint64(len(m.Bytes)), uint64(offset)+length
	if uint64(offset) >= size || end > size {
		return nil
	}
	return m.Bytes[offset:end:end]
}

// load returns the number in the size bytes at offset.
func load[T byte | uint16 | uint32 | uint64](m *Memory, offset uint32, size uint64) (T, bool) {
	span := m.span(offset, size)
	var word [8]byte
	copy(word[:], span)
	return T(binary.LittleEndian.Uint64(word[:])), span != nil
}

// store puts the low size bytes of value at offset.
func (m *Memory) store(offset uint32, size int, value uint64) bool {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], value)
	return m.Write(offset, word[:size])
}

// Read returns a part of m.Bytes.
func (m *Memory) Read(offset, length uint32) ([]byte, bool) {
	span := m.span(offset, uint64(length))
	return span, span != nil
}

// ReadByte returns the byte at offset.
func (m *Memory) ReadByte(offset uint32) (byte, bool) { return load[byte](m, offset, 1) }

// ReadUint16Le returns the uint16 at offset.
func (m *Memory) ReadUint16Le(offset uint32) (uint16, bool) { return load[uint16](m, offset, 2) }

// ReadUint32Le returns the uint32 at offset.
func (m *Memory) ReadUint32Le(offset uint32) (uint32, bool) { return load[uint32](m, offset, 4) }

// ReadUint64Le returns the uint64 at offset.
func (m *Memory) ReadUint64Le(offset uint32) (uint64, bool) { return load[uint64](m, offset, 8) }

// ReadFloat32Le returns the float32 at offset.
func (m *Memory) ReadFloat32Le(offset uint32) (float32, bool) {
	bits, ok := m.ReadUint32Le(offset)
	return math.Float32frombits(bits), ok
}

// ReadFloat64Le returns the float64 at offset.
func (m *Memory) ReadFloat64Le(offset uint32) (float64, bool) {
	bits, ok := m.ReadUint64Le(offset)
	return math.Float64frombits(bits), ok
}

// Write copies value to offset.
func (m *Memory) Write(offset uint32, value []byte) bool {
	span := m.span(offset, uint64(len(value)))
	copy(span, value)
	return span != nil
}

// WriteString copies value to offset.
func (m *Memory) WriteString(offset uint32, value string) bool { return m.Write(offset, []byte(value)) }

// WriteByte stores value at offset.
func (m *Memory) WriteByte(offset uint32, value byte) bool { return m.store(offset, 1, uint64(value)) }

// WriteUint16Le stores value at offset.
func (m *Memory) WriteUint16Le(offset uint32, value uint16) bool {
	return m.store(offset, 2, uint64(value))
}

// WriteUint32Le stores value at offset.
func (m *Memory) WriteUint32Le(offset, value uint32) bool { return m.store(offset, 4, uint64(value)) }

// WriteUint64Le stores value at offset.
func (m *Memory) WriteUint64Le(offset uint32, value uint64) bool { return m.store(offset, 8, value) }

// WriteFloat32Le stores value at offset.
func (m *Memory) WriteFloat32Le(offset uint32, value float32) bool {
	return m.WriteUint32Le(offset, math.Float32bits(value))
}

// WriteFloat64Le stores value at offset.
func (m *Memory) WriteFloat64Le(offset uint32, value float64) bool {
	return m.WriteUint64Le(offset, math.Float64bits(value))
}

// Definition returns a view of m's fields.
func (m *Memory) Definition() api.MemoryDefinition { return memoryView{m: m} }

type memoryView struct {
	sealed.Type
	m *Memory
}

func (v memoryView) ModuleName() string             { return nameOf(v.m.owner) }
func (v memoryView) Index() uint32                  { return 0 }
func (v memoryView) Import() (string, string, bool) { return "", "", false }
func (v memoryView) Min() uint32                    { return v.m.Min }
func (v memoryView) Max() (uint32, bool)            { return v.m.Max, v.m.Max != 0 }

func (v memoryView) ExportNames() []string {
	if v.m.owner == nil {
		return nil
	}
	return []string{memoryName}
}
