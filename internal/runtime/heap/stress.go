package heap

import "github.com/tamarack/tamarack/internal/contract/layout"

// poisonByte fills the memory of stale objects. Four of them make a TypeID that does not exist, and
// a reference that is far out of bounds. It is even, so it passes for neither an i31 nor a
// forwarding address.
const poisonByte = 0xda

// stressStart returns where to put the survivors of a collection. If there is room, that is wholly
// below or wholly above the old objects, so that no stale reference happens to be valid.
func (h *Heap) stressStart(need uint64) uint64 {
	top := h.cursor()
	size := top - h.start + need
	fitsBelow := layout.HeapHeader+size <= h.start
	fitsAbove := top+size <= h.limit
	if fitsBelow || !fitsAbove {
		return layout.HeapHeader
	}
	return top
}

// poison fills a range with poisonByte, by doubling the part that is filled.
func (s *space) poison(from, to uint64) {
	b := s.Bytes()[from:to]
	if len(b) > 0 {
		b[0] = poisonByte
	}
	for n := 1; n < len(b); n *= 2 {
		copy(b[n:], b[:n])
	}
	s.dirty = max(s.dirty, to)
}
