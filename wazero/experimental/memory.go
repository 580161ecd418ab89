package experimental

import (
	"context"

	"github.com/tetratelabs/wazero/internal/ctxkey"
)

// MemoryAllocator provides the bytes of guests' memories.
type MemoryAllocator interface {
	// Allocate returns the storage for one memory. It will never be asked for more than max
	// bytes, and cap is a hint at how many to reserve now.
	Allocate(cap, max uint64) LinearMemory
}

// MemoryAllocatorFunc makes a [MemoryAllocator] of a func.
type MemoryAllocatorFunc func(cap, max uint64) LinearMemory

// Allocate calls f.
func (f MemoryAllocatorFunc) Allocate(cap, max uint64) LinearMemory { return f(cap, max) }

// LinearMemory is the storage of one memory.
type LinearMemory interface {
	// Reallocate returns the storage at a length of size bytes, with what it held and zeros
	// after that, or nil if it cannot grow. It may move the bytes, unless the memory is shared.
	Reallocate(size uint64) []byte

	// Free releases the storage.
	Free()
}

// WithMemoryAllocator returns a context whose instantiations get their memories from
// allocator. For a nil allocator it returns ctx.
func WithMemoryAllocator(ctx context.Context, allocator MemoryAllocator) context.Context {
	if allocator == nil {
		return ctx
	}
	return context.WithValue(ctx, ctxkey.Allocator{}, allocator)
}
