package heap

import (
	"slices"
	"weak"

	"github.com/tamarack/tamarack/internal/base/pressure"
	"github.com/tamarack/tamarack/internal/contract/layout"
)

// HostShape is the shape of a host object, whose one field indexes Heap.values.
// No Go pointer is ever in a space.
var HostShape = Shape{Size: layout.ObjectAlign, Host: true}

// minValues is the least number of Go values that may be added between two collections. A host
// object is tiny however large its value is, so values are limited by number as well.
const minValues = 16

// minHeld is by how many bytes the objects that only handles keep alive must grow before it is
// worth running Go's collector to find the dead handles.
const minHeld = 64 << 20

// NewHost allocates a host object for value, or returns zero if the heap is exhausted. It may
// collect. The type id must have HostShape.
func (h *Heap) NewHost(id layout.TypeID, value any) uint32 {
	if len(h.values) >= h.maxValues {
		h.Collect()
	} else if h.last.goCycles != pressure.Cycles() {
		// Go has found its own heap large enough to collect, perhaps because of these values.
		h.CollectIfAffordable()
	}
	ref := h.Allocate(layout.ObjectAlign)
	if ref != 0 {
		h.Store(ref+layout.ObjectType, 4, uint64(id))
		h.Store(ref+layout.FirstField, 4, uint64(len(h.values)))
		h.values = append(h.values, value)
	}
	return ref
}

// Host returns the value that a host object stands for.
func (h *Heap) Host(ref uint32) any { return h.values[h.Load(ref+layout.FirstField, 4)] }

// A Handle keeps an object alive for as long as Go can reach the Handle.
type Handle struct {
	Ref uint32
	// Go packs small objects without pointers into one allocation, and frees them only together.
	// This field prevents that.
	_ *byte
}

// NewHandle returns a handle to the object ref.
func (h *Heap) NewHandle(ref uint32) *Handle {
	if len(h.handles) == cap(h.handles) {
		// Forget the dead handles, and leave room for as many more as there are live ones.
		h.visitHandles(func(ref uint32) uint32 { return ref })
		h.handles = slices.Grow(h.handles, len(h.handles)+1)
	}
	handle := &Handle{Ref: ref}
	h.handles = append(h.handles, weak.Make(handle))
	return handle
}

// EachHandle calls visit with the object of each handle that Go can reach.
func (h *Heap) EachHandle(visit func(ref uint32)) {
	h.visitHandles(func(ref uint32) uint32 {
		visit(ref)
		return ref
	})
}

// visitHandles updates the handles that Go can reach, and forgets the others.
func (h *Heap) visitHandles(visit func(uint32) uint32) {
	h.handles = slices.DeleteFunc(h.handles, func(p weak.Pointer[Handle]) bool {
		handle := p.Value()
		if handle != nil {
			handle.Ref = visit(handle.Ref)
		}
		return handle == nil
	})
}
