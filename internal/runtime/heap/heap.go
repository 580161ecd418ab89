package heap

import (
	"encoding/binary"
	"weak"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/runtime/raw"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

// MaxLimit is the largest limit that 32-bit references allow.
const MaxLimit = 1<<32 - 2*layout.MaxInlineObject

// stretch is how many bytes are zeroed at a time. They are few enough to be still in the
// processor's cache when they are allocated.
const stretch = 32 << 10

// An Owner holds references into a heap.
type Owner interface {
	// VisitRoots calls visit once for each reference, and replaces it with the result.
	VisitRoots(visit func(ref uint32) uint32)
	// HeapMoved says that Base has changed.
	HeapMoved()
}

// A Heap must be initialized with Init, and not be copied after that. It maps
// nothing until its first allocation.
type Heap struct {
	// Bytes is the current space, in which references are offsets. Any
	// allocation may replace it.
	Bytes []byte

	owner  Owner
	limit  uint64
	stress bool

	current, spare space
	// Objects may fill current from start up to end. An allocation beyond end collects first.
	start, end uint64
	shapes     []Shape // by TypeIndex

	values    []any // what the host objects stand for
	maxValues int   // how many values may exist before the next collection
	handles   []weak.Pointer[Handle]
	lastHeld  uint64 // the bytes that live handles alone were last known to keep alive

	collections uint64
	last        lastCollection
	cramped     int // how many collections in a row have left the heap nearly full

	// emptySpace stands in for a space until one is mapped. It is a header with no free stretch,
	// so inline allocation fails and calls Allocate.
	emptySpace [2]uint64
}

// A space is one of the two mappings. Its Mapping is nil until it is opened.
type space struct {
	*vmem.Mapping
	dirty uint64 // All bytes from this offset on are zero.
}

// Init prepares a heap that holds up to limit bytes of objects. Under stress,
// every allocation collects first.
func (h *Heap) Init(owner Owner, limit uint64, stress bool) {
	h.owner = owner
	h.limit = min(limit, MaxLimit)
	h.stress = stress
	h.Bytes = raw.Bytes(h.emptySpace[:])
}

// Base returns the address of the current space.
func (h *Heap) Base() uint64 { return raw.Address(&h.Bytes[0]) }

// Stats returns the bytes that objects take, including dead ones, and the number of
// collections so far.
func (h *Heap) Stats() (used, collections uint64) { return h.cursor() - h.start, h.collections }

// Top returns an offset that all objects are below.
func (h *Heap) Top() uint64 { return h.cursor() }

// capacity returns the size of a space that is as full as the limit allows.
func (h *Heap) capacity() uint64 { return layout.HeapHeader + h.limit }

// cursor returns the offset of the next object.
func (h *Heap) cursor() uint64 {
	return uint64(binary.NativeEndian.Uint32(h.Bytes[layout.HeapCursor:]))
}

// stretchEnd returns the offset up to which the bytes after the cursor are zero and free.
func (h *Heap) stretchEnd() uint64 {
	return uint64(binary.NativeEndian.Uint32(h.Bytes[layout.HeapLimit:]))
}

func (h *Heap) setStretch(cursor, end uint64) {
	binary.NativeEndian.PutUint32(h.Bytes[layout.HeapCursor:], uint32(cursor))
	binary.NativeEndian.PutUint32(h.Bytes[layout.HeapLimit:], uint32(end))
}

// TryAllocate is Allocate as compiled code does it: it never collects, and
// returns zero if the free stretch is too short.
func (h *Heap) TryAllocate(size uint64) uint32 {
	cursor := h.cursor()
	if cursor+size > h.stretchEnd() {
		return 0
	}
	binary.NativeEndian.PutUint32(h.Bytes[layout.HeapCursor:], uint32(cursor+size))
	return uint32(cursor)
}

// Allocate returns size zeroed bytes, a positive multiple of layout.ObjectAlign,
// or zero if the heap is exhausted. It may collect. The caller must write the
// object's type before the next allocation or collection.
func (h *Heap) Allocate(size uint64) uint32 {
	if size > h.limit {
		return 0
	}
	if h.current.Mapping == nil {
		if err := h.open(); err != nil {
			return 0
		}
	}
	if h.stress || h.cursor()+size > h.end {
		if fits := h.collect(size); !fits {
			return 0
		}
		if thrashing := h.countCramped(); thrashing {
			return 0
		}
	}
	ref := h.cursor()
	// Under stress there is no free stretch, so that every allocation comes here.
	stretchEnd := ref + size
	if !h.stress {
		stretchEnd = min(stretchEnd+stretch, h.end)
	}
	h.zeroUpTo(stretchEnd)
	h.setStretch(ref+size, stretchEnd)
	return uint32(ref)
}

// zeroUpTo zeroes the current space from the end of the stretch up to end. It skips the
// part that has never been written.
func (h *Heap) zeroUpTo(end uint64) {
	from := h.stretchEnd()
	to := min(end, h.current.dirty)
	if from < to {
		clear(h.Bytes[from:to])
	}
	h.current.dirty = max(h.current.dirty, end)
}

// zeros is an empty vmem.Image, which has nothing to do with this package's Image. Every space
// is mapped from it. It recycles mappings, so short-lived
// heaps reuse each other's.
var zeros = vmem.NewImage(nil, 0)

// open reserves most bytes or, if address space is scarce, no fewer than least.
func (s *space) open(least, most uint64) (err error) {
	s.Mapping, err = zeros.Map(vmem.Request{Least: least, Most: most, Urgent: true}, 0)
	return err
}

// open maps the current space. Most heaps never collect, so the spare space is mapped on first
// use. But where address space is scarce, both are mapped now, and the limit is lowered to what
// they could get.
func (h *Heap) open() error {
	size := h.capacity()
	spaces := []*space{&h.current, &h.spare}
	if vmem.Roomy() {
		spaces = spaces[:1]
	}
	for _, s := range spaces {
		if err := s.open(min(size, minFree), size); err != nil {
			h.Close()
			return err
		}
		size = min(size, uint64(len(s.Bytes())))
	}
	if err := h.current.Commit(min(size, minFree)); err != nil {
		h.Close()
		return err
	}
	h.limit = size - layout.HeapHeader
	h.start = layout.HeapHeader
	h.end = min(size, minFree)
	h.maxValues = minValues
	h.Bytes = h.current.Bytes()
	h.setStretch(h.start, h.start)
	h.owner.HeapMoved()
	return nil
}

// Close frees all objects.
func (h *Heap) Close() {
	for _, s := range [...]*space{&h.current, &h.spare} {
		if s.Mapping != nil {
			s.Recycle()
		}
		*s = space{}
	}
	h.Bytes = raw.Bytes(h.emptySpace[:])
	h.values, h.handles = nil, nil
	h.start, h.end = 0, 0
}
