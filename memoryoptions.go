package tamarack

import (
	"errors"

	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
	"github.com/tamarack/tamarack/wasm"
)

// MemoryOptions say how the memories that an instance defines are made. See [Imports.SetMemoryOptions].
type MemoryOptions struct {
	// Allocator, if set, supplies their bytes. No guard pages follow those, so an instance that
	// uses such a memory gets code that checks its own bounds, and is slower.
	Allocator Allocator
	// Views makes [Memory.View] work without an Allocator. On Linux an instance then takes longer
	// to create, and runs as fast. Elsewhere, and once there are thousands of such memories,
	// they are kept in Go's heap, at the cost that an Allocator has.
	Views bool
	// Unmoving gives a memory in Go's heap room for its maximum at once, so that its views go on
	// writing through after it grows. Those of a memory that is not in Go's heap always do.
	Unmoving bool
	// MaxSize, if not zero, lowers the maximum of each memory to so many bytes. One that
	// starts out larger is a [*LimitError].
	MaxSize uint64
}

// An Allocator supplies the bytes of memories, for a host that must control where they are.
type Allocator interface {
	// Allocate returns an empty buffer for a memory, which will never grow beyond maxSize bytes.
	Allocate(t wasm.MemoryType, maxSize uint64) (Buffer, error)
}

// A Buffer holds the bytes of one memory. It gets one call at a time.
type Buffer interface {
	// Resize returns all of the memory's bytes, at a size that is never less than before. Old
	// bytes keep their values. The guest expects new ones to be zero, but finds whatever they hold. Their address is a multiple of eight, and
	// may change unless the memory is shared. After an error the old bytes stay in use.
	Resize(size uint64) ([]byte, error)
	// Free is the last call. It comes once all instances that could reach the memory are closed, and
	// so never if one is merely forgotten.
	Free()
}

// SetMemoryOptions applies to each instance that is made with these imports from now on. Of several
// sets that have options, the last one counts.
func (im *Imports) SetMemoryOptions(options MemoryOptions) { im.options.memory.Store(&options) }

func memoryOptionsOf(sets []*Imports) (options MemoryOptions) {
	for _, set := range sets {
		if set == nil {
			continue
		}
		if given := set.options.memory.Load(); given != nil {
			options = *given
		}
	}
	return options
}

// memoryPlan decides how options are met in this process, at this moment.
func (e *Engine) memoryPlan(options MemoryOptions) store.MemoryOptions {
	plan := store.MemoryOptions{MaxBytes: options.MaxSize}
	reliesOnGuards := e.config.Backend == Native && !e.config.Checked
	switch {
	case options.Allocator != nil:
		plan.Allocator = adaptAllocator(options.Allocator)
		plan.MayPrefill = true
	case options.Views && reliesOnGuards && vmem.CanView():
		plan.Viewable = true
	case options.Views && options.Unmoving:
		plan.Allocator = store.ReserveOnHeap
	case options.Views:
		plan.Allocator = store.AllocateOnHeap
	}
	return plan
}

func adaptAllocator(allocator Allocator) store.Allocator {
	return func(t wasm.MemoryType, maxSize uint64) (store.Buffer, error) {
		buffer, err := allocator.Allocate(t, maxSize)
		if buffer == nil && err == nil {
			err = errors.New("it has returned no buffer")
		}
		return buffer, err
	}
}

// ErrNoView is the error of [Memory.View] for a memory that was made without [MemoryOptions] that allow it.
var ErrNoView = store.ErrNoView

// View returns the very bytes of a memory that was made with [MemoryOptions.Views] or an Allocator.
// What is written to them the guest sees, and the other way round, at least until the memory grows.
//
// With Views, a slice of them may be kept for good, like any other in Go. When the memory is freed
// it keeps its content, and View goes on returning that if it was called before. With an Allocator,
// the bytes are valid for as long as its Buffer keeps them so.
func (m *Memory) View() ([]byte, error) {
	if current := m.CurrentView(); current != nil {
		return current, nil
	}
	if !m.inner.Retain() {
		return nil, ErrClosed
	}
	defer m.inner.Release()
	return m.inner.View()
}

// CurrentView returns what View would, once that has succeeded, and may be nil before. It is
// inlined, for a caller to which a nanosecond matters.
func (m *Memory) CurrentView() []byte { return m.inner.CurrentView() }
