// Package heap holds a store's structs, arrays, exceptions and Go values, and
// collects them by copying between two spaces.
//
// Allocation advances a cursor through zeroed stretches of the current space,
// in compiled code or here. When the space is used up, what is reachable moves to
// the other one, so a collection costs what is alive and garbage costs nothing.
// Every reference that its holder does not show to the collector is then stale.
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

// stretch is how much is zeroed at a time: little enough to be in the cache
// still when it is allocated.
const stretch = 32 << 10

// An Owner holds references into a heap.
type Owner interface {
	// VisitRoots shows visit each reference once, and replaces it with the result.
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
	start, end     uint64 // of the part of current that may fill before a collection
	shapes         []Shape
	values         []any // what host objects stand for
	maxValues      int   // how many of them bring on a collection
	handles        []weak.Pointer[Handle]
	lastHeld       uint64 // what live handles alone were last known to hold
	collections    uint64
	last           lastCollection
	cramped        int       // see thrashes
	unused         [2]uint64 // stands in for a space, with no free stretch
}

// A space is zero from dirty on.
type space struct {
	*vmem.Mapping
	dirty uint64
}

// Init prepares a heap that holds up to limit bytes of objects. Under stress,
// every allocation collects first.
func (h *Heap) Init(owner Owner, limit uint64, stress bool) {
	h.owner, h.limit, h.stress = owner, min(limit, MaxLimit), stress
	h.Bytes = raw.Bytes(h.unused[:])
}

// Base returns the address of the current space.
func (h *Heap) Base() uint64 { return raw.Address(&h.Bytes[0]) }

// Stats returns the bytes that objects take, dead ones too, and the number of
// collections so far.
func (h *Heap) Stats() (used, collections uint64) { return h.cursor() - h.start, h.collections }

// Top returns an offset that all objects are below.
func (h *Heap) Top() uint64 { return h.cursor() }

func (h *Heap) cursor() uint64 {
	return uint64(binary.NativeEndian.Uint32(h.Bytes[layout.HeapCursor:]))
}

func (h *Heap) zeroed() uint64 {
	return uint64(binary.NativeEndian.Uint32(h.Bytes[layout.HeapLimit:]))
}

func (h *Heap) setStretch(cursor, limit uint64) {
	binary.NativeEndian.PutUint32(h.Bytes[layout.HeapCursor:], uint32(cursor))
	binary.NativeEndian.PutUint32(h.Bytes[layout.HeapLimit:], uint32(limit))
}

// TryAllocate is Allocate as compiled code does it: it never collects, and
// returns zero if the free stretch is too short.
func (h *Heap) TryAllocate(size uint64) uint32 {
	cursor := h.cursor()
	if cursor+size > h.zeroed() {
		return 0
	}
	binary.NativeEndian.PutUint32(h.Bytes[layout.HeapCursor:], uint32(cursor+size))
	return uint32(cursor)
}

// Allocate returns size zeroed bytes, a positive multiple of layout.ObjectAlign,
// or zero if the heap is exhausted. It may collect. The caller writes the
// object's type before anything else can.
func (h *Heap) Allocate(size uint64) uint32 {
	if size > h.limit || h.current.Mapping == nil && h.open() != nil {
		return 0
	}
	if h.stress || h.cursor()+size > h.end {
		if !h.collect(size) || h.thrashes() {
			return 0
		}
	}
	ref := h.cursor()
	zeroed, limit := h.zeroed(), ref+size
	if !h.stress {
		limit = min(limit+stretch, h.end)
	}
	if dirty := min(limit, h.current.dirty); zeroed < dirty {
		clear(h.Bytes[zeroed:dirty])
	}
	h.current.dirty = max(h.current.dirty, limit)
	h.setStretch(ref+size, limit)
	return uint32(ref)
}

// zeros is what every space starts as, so that short-lived heaps reuse each other's.
var zeros = vmem.NewImage(nil, 0)

func (s *space) open(least, most uint64) (err error) {
	s.Mapping, err = zeros.Map(vmem.Request{Least: least, Most: most, Urgent: true}, 0)
	return err
}

// open maps the current space. Most heaps never need the spare one, so it waits for
// a collection, unless address space is so scarce that the limit depends on it.
func (h *Heap) open() error {
	size := layout.HeapHeader + h.limit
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
	h.start, h.end, h.maxValues = layout.HeapHeader, min(size, minFree), minValues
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
	h.Bytes, h.values, h.handles = raw.Bytes(h.unused[:]), nil, nil
	h.start, h.end = 0, 0
}
