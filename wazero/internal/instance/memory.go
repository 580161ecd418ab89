package instance

import (
	"encoding/binary"
	"math"

	"github.com/tamarack/tamarack"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/sealed"
)

const pageSize = 64 << 10

// A memory implements api.Memory. Reads and writes go to a view, so they need no lock, and
// work after the module is closed unless the user's allocator has freed the bytes.
type memory struct {
	sealed.Type
	inner      *tamarack.Memory
	definition api.MemoryDefinition
}

// Unwrap returns the memory as Tamarack has it.
func (m *memory) Unwrap() *tamarack.Memory { return m.inner }

func (m *memory) Definition() api.MemoryDefinition { return m.definition }

// bytes is empty for a memory that has been freed.
func (m *memory) bytes() []byte { return m.inner.CurrentView() }

func (m *memory) Size() uint32 { return uint32(len(m.bytes())) }

func (m *memory) Grow(deltaPages uint32) (previousPages uint32, ok bool) {
	if deltaPages == 0 {
		return uint32(len(m.bytes()) / pageSize), true
	}
	previous, err := m.inner.Grow(uint64(deltaPages))
	if err != nil {
		return 0, false
	}
	return uint32(previous), true
}

func (m *memory) Read(offset, byteCount uint32) ([]byte, bool) {
	return m.span(offset, uint64(byteCount))
}

func (m *memory) span(offset uint32, size uint64) ([]byte, bool) {
	all := m.bytes()
	end := uint64(offset) + size
	if end > uint64(len(all)) {
		return nil, false
	}
	return all[offset:end:end], true
}

func (m *memory) ReadByte(offset uint32) (byte, bool) {
	cell, ok := m.span(offset, 1)
	if !ok {
		return 0, false
	}
	return cell[0], true
}

func (m *memory) ReadUint16Le(offset uint32) (uint16, bool) {
	cell, ok := m.span(offset, 2)
	if !ok {
		return 0, false
	}
	return binary.LittleEndian.Uint16(cell), true
}

func (m *memory) ReadUint32Le(offset uint32) (uint32, bool) {
	cell, ok := m.span(offset, 4)
	if !ok {
		return 0, false
	}
	return binary.LittleEndian.Uint32(cell), true
}

func (m *memory) ReadUint64Le(offset uint32) (uint64, bool) {
	cell, ok := m.span(offset, 8)
	if !ok {
		return 0, false
	}
	return binary.LittleEndian.Uint64(cell), true
}

func (m *memory) ReadFloat32Le(offset uint32) (float32, bool) {
	bits, ok := m.ReadUint32Le(offset)
	return math.Float32frombits(bits), ok
}

func (m *memory) ReadFloat64Le(offset uint32) (float64, bool) {
	bits, ok := m.ReadUint64Le(offset)
	return math.Float64frombits(bits), ok
}

func (m *memory) Write(offset uint32, v []byte) bool {
	cell, ok := m.span(offset, uint64(len(v)))
	if ok {
		copy(cell, v)
	}
	return ok
}

func (m *memory) WriteString(offset uint32, v string) bool {
	cell, ok := m.span(offset, uint64(len(v)))
	if ok {
		copy(cell, v)
	}
	return ok
}

func (m *memory) WriteByte(offset uint32, v byte) bool {
	cell, ok := m.span(offset, 1)
	if ok {
		cell[0] = v
	}
	return ok
}

func (m *memory) WriteUint16Le(offset uint32, v uint16) bool {
	cell, ok := m.span(offset, 2)
	if ok {
		binary.LittleEndian.PutUint16(cell, v)
	}
	return ok
}

func (m *memory) WriteUint32Le(offset uint32, v uint32) bool {
	cell, ok := m.span(offset, 4)
	if ok {
		binary.LittleEndian.PutUint32(cell, v)
	}
	return ok
}

func (m *memory) WriteUint64Le(offset uint32, v uint64) bool {
	cell, ok := m.span(offset, 8)
	if ok {
		binary.LittleEndian.PutUint64(cell, v)
	}
	return ok
}

func (m *memory) WriteFloat32Le(offset uint32, v float32) bool {
	return m.WriteUint32Le(offset, math.Float32bits(v))
}

func (m *memory) WriteFloat64Le(offset uint32, v float64) bool {
	return m.WriteUint64Le(offset, math.Float64bits(v))
}
