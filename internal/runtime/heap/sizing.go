package heap

import "github.com/tamarack/tamarack/internal/contract/layout"

// After a collection that traced n bytes, the next one comes after
// min(smallRatio*n, largeBase+largeRatio*n) bytes of allocation, or minFree if
// that is more. So copying is a bounded share of the work, and the share is
// smallest where memory is cheap.
const (
	minFree    = 4 << 20
	smallRatio = 8
	largeBase  = 64 << 20
	largeRatio = 2
)

// large reports whether the survivors of a collection are moved back in one
// block, rather than the spaces swapped. The spare space then needs memory only
// for them, and no page is given back just to be faulted in again.
func (h *Heap) large() bool { return h.end > largeBase && !h.stress }

// resize decides when to collect next, from the work that the last collection
// took, and reports whether need more bytes fit.
func (h *Heap) resize(work, need uint64) bool {
	top, capacity := h.cursor(), layout.HeapHeader+h.limit
	h.maxValues = 2*len(h.values) + minValues + int(work/1024)
	h.end = top
	fits := top+need <= capacity
	if !fits {
		need = 0
	}
	free := max(minFree, min(smallRatio*work, largeBase+largeRatio*work))
	if end := min(top+need+free, capacity); h.current.Commit(end) == nil {
		h.end = end
	} else if h.current.Commit(top+need) == nil {
		h.end = top + need
	} else {
		fits = false
	}
	h.current.trim(h.end)
	if h.large() {
		h.spare.trim(top)
	} else {
		h.spare.trim(h.end)
	}
	return fits
}

// trim gives back the memory beyond size, unless there is too little to be worth it.
func (s *space) trim(size uint64) {
	if s.dirty > size+size/2+minFree {
		s.Discard(size)
		s.dirty = size
	}
}
