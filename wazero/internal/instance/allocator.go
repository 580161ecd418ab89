package instance

import (
	"errors"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"

	"github.com/tetratelabs/wazero/experimental"
)

// An allocator is the user's, as Tamarack wants it.
type allocator struct {
	user            experimental.MemoryAllocator
	capacityFromMax bool
}

func (a allocator) Allocate(t wasm.MemoryType, maxSize uint64) (tamarack.Buffer, error) {
	capacity := t.Min * pageSize
	if a.capacityFromMax {
		capacity = maxSize
	}
	linear := a.user.Allocate(capacity, maxSize)
	if linear == nil {
		return nil, errors.New("its Allocate has returned nil")
	}
	return buffer{linear}, nil
}

type buffer struct{ experimental.LinearMemory }

func (b buffer) Resize(size uint64) ([]byte, error) {
	data := b.Reallocate(size)
	if data == nil && size != 0 {
		return nil, errors.New("its Reallocate has returned nil")
	}
	return data, nil
}
