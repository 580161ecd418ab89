// Package pooled is the memory allocator of the servers on wazero and wazy. It spares
// an instance the allocation of its memory, and the copies when that grows.
package pooled

import (
	"sync"

	"github.com/tamarack/tamarack/examples/pluginserver/service"
)

// A Memory is either engine's LinearMemory.
type Memory struct{ data []byte }

var memories = sync.Pool{New: func() any { return &Memory{make([]byte, 0, service.MaxMemory)} }}

// Take returns an empty memory.
func Take() *Memory { return memories.Get().(*Memory) }

// Reallocate grows the memory in place.
func (m *Memory) Reallocate(size uint64) []byte {
	m.data = m.data[:size]
	return m.data
}

// Free does nothing, since it may come while a cancelled guest still runs.
func (*Memory) Free() {}

// Recycle comes after the guest has returned.
func (m *Memory) Recycle() {
	clear(m.data)
	m.data = m.data[:0]
	memories.Put(m)
}
