package definition

import "github.com/tamarack/tamarack/wasm"

// firstMemory is the only memory that a module can have, since no feature set allows a second.
var firstMemory = item{wasm.ExternMemory, 0}

// A memory implements api.MemoryDefinition.
type memory struct {
	entry
	limits wasm.Limits
}

func (m *Module) findMemory() *memory {
	if m.guest == nil {
		return nil
	}
	types := m.guest.MemoryTypes()
	if len(types) == 0 {
		return nil
	}
	return &memory{entry{module: m, item: firstMemory}, types[0].Limits}
}

func (m *memory) Min() uint32 { return uint32(m.limits.Min) }

// Max returns the runtime's limit in place of a maximum that is higher or missing.
func (m *memory) Max() (pages uint32, declared bool) {
	if !m.limits.HasMax {
		return m.module.memoryLimitPages, false
	}
	return min(uint32(m.limits.Max), m.module.memoryLimitPages), true
}
