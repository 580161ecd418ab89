package heap

// After a collection that has traced n bytes, the program may allocate
//
//	max(minFree, min(smallRatio*n, largeBase+largeRatio*n))
//
// bytes before the next one. The allowance grows with n, so copying stays a bounded share of the
// work. A small heap gets the more generous ratio, since there the memory costs little.
const (
	minFree    = 4 << 20
	smallRatio = 8
	largeBase  = 64 << 20
	largeRatio = 2
)

// large reports whether a collection should copy the survivors back in one block, instead of
// swapping the spaces. The spare space then needs memory only for the survivors, and no page is
// given back to the system just to be faulted in again.
func (h *Heap) large() bool { return h.end > largeBase && !h.stress }

// resize decides when to collect next, from the bytes that the last collection has traced. It
// reports whether need more bytes fit.
func (h *Heap) resize(work, need uint64) bool {
	const workPerValue = 1024
	h.maxValues = 2*len(h.values) + minValues + int(work/workPerValue)

	top := h.cursor()
	fits := top+need <= h.capacity()
	if !fits {
		need = 0
	}
	free := max(minFree, min(smallRatio*work, largeBase+largeRatio*work))
	wanted := min(top+need+free, h.capacity())
	// If the system refuses the memory, make do with less.
	if err := h.current.Commit(wanted); err == nil {
		h.end = wanted
	} else if err := h.current.Commit(top + need); err == nil {
		h.end = top + need
	} else {
		h.end = top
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
