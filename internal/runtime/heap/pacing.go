package heap

import (
	"time"

	"github.com/tamarack/tamarack/internal/base/pressure"
)

// Two rules keep collection from taking over a program's time. A collection that no allocation
// needs is optional, and is skipped if the last one was too recent. And a heap that stays nearly
// full counts as exhausted, rather than collect ever more often.

// A lastCollection describes the latest collection.
type lastCollection struct {
	end      time.Duration // since started
	length   time.Duration
	goCycles uint64 // how often Go's collector had run by then
}

var started = time.Now()

func (l *lastCollection) record(start time.Time) {
	l.length = time.Since(start)
	l.end = time.Since(started)
	l.goCycles = pressure.Cycles()
}

// optionalShare limits optional collections to one part in this many of the time.
const optionalShare = 20

// CollectIfAffordable collects, unless too little time has passed since the last collection
// for how long that took.
func (h *Heap) CollectIfAffordable() (collected bool) {
	if time.Since(started)-h.last.end < optionalShare*h.last.length {
		return false
	}
	h.Collect()
	return true
}

// MayHoard reports whether a collection might free a lot of memory. That is so if the heap has
// grown beyond a small size, or if it holds Go values, which may be of any size.
func (h *Heap) MayHoard() bool { return len(h.values) > 0 || h.end > 2*minFree }

// A heap is cramped if a collection leaves less than one part in crampedShare of its limit free.
// Each byte that is allocated then costs at least that many bytes of copying. After more than
// maxCramped such collections in a row, the heap counts as exhausted.
const (
	crampedShare = 32
	maxCramped   = 4
)

// countCramped must follow each collection that an allocation has caused. It reports whether too
// many in a row have left the heap cramped.
func (h *Heap) countCramped() (thrashing bool) {
	free := h.capacity() - h.cursor()
	if h.stress || free >= h.limit/crampedShare {
		h.cramped = 0
		return false
	}
	h.cramped++
	return h.cramped > maxCramped
}
