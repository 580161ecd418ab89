package heap

import "github.com/tamarack/tamarack/internal/contract/layout"

// poisonByte repeats to a TypeID that does not exist and a reference that is far
// out of bounds. It is even, so that it passes for neither an i31 nor a moved object.
const poisonByte = 0xda

// stressStart returns where to put the survivors so that, room permitting, none
// of the old references is a new one.
func (h *Heap) stressStart(need uint64) uint64 {
	top := h.cursor()
	size := top - h.start + need
	if layout.HeapHeader+size <= h.start || top+size > h.limit {
		return layout.HeapHeader
	}
	return top
}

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
