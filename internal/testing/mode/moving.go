package mode

import (
	"errors"
	"sync/atomic"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"
)

// Moving is the worst allocator that keeps its contract. Each time an unshared memory grows it moves,
// and the old bytes are spoilt. The bytes just after a memory must not change, which Free checks.
type Moving struct {
	Allocated, Moved, Freed atomic.Int64
}

// Imports returns an empty set that gives instances their memories from a.
func (a *Moving) Imports() *tamarack.Imports {
	imports := new(tamarack.Imports)
	imports.SetMemoryOptions(tamarack.MemoryOptions{Allocator: a})
	return imports
}

// Allocate implements tamarack.Allocator.
func (a *Moving) Allocate(t wasm.MemoryType, maxSize uint64) (tamarack.Buffer, error) {
	a.Allocated.Add(1)
	b := &movingBuffer{allocator: a}
	if t.Shared {
		b.fixed = make([]byte, min(maxSize, largestMoving))
	}
	return b, nil
}

const (
	largestMoving = 1 << 30
	fenceSize     = 4096
	spoilt        = 0xa5
)

type movingBuffer struct {
	allocator *Moving
	fixed     []byte // of a shared memory
	data      []byte // followed by the fence
}

func (b *movingBuffer) Resize(size uint64) ([]byte, error) {
	if size > largestMoving {
		return nil, errors.New("too large for a test")
	}
	if b.fixed != nil {
		return b.fixed[:size], nil
	}
	moved := make([]byte, size, size+fenceSize)
	copy(moved, b.data)
	spoil(moved[size:cap(moved)])
	b.retire()
	if b.data != nil {
		b.allocator.Moved.Add(1)
	}
	b.data = moved
	return moved, nil
}

func (b *movingBuffer) Free() {
	b.retire()
	b.allocator.Freed.Add(1)
}

func (b *movingBuffer) retire() {
	for _, value := range b.data[len(b.data):cap(b.data)] {
		if value != spoilt {
			panic("a guest has written beyond its memory")
		}
	}
	spoil(b.data[:min(len(b.data), 1<<20)])
}

func spoil(data []byte) {
	for i := range data {
		data[i] = spoilt
	}
}
