package heap

import (
	"time"

	"github.com/tamarack/tamarack/internal/base/pressure"
	"github.com/tamarack/tamarack/internal/contract/layout"
)

// A lastCollection tells when the next one that no allocation asks for is affordable.
type lastCollection struct {
	end, length time.Duration // the first counts from started
	goCycles    uint64        // pressure.Cycles then
}

var started = time.Now()

func (l *lastCollection) record(start time.Time) {
	l.length = time.Since(start)
	l.end = time.Since(started)
	l.goCycles = pressure.Cycles()
}

// spareShare is the part of the time, one in so many, that such collections may take.
const spareShare = 20

// CollectIfAffordable collects unless the last collection was too recent for its length.
func (h *Heap) CollectIfAffordable() (collected bool) {
	if time.Since(started)-h.last.end < spareShare*h.last.length {
		return false
	}
	h.Collect()
	return true
}

// MayHoard reports whether a collection might free more than a small heap's worth: there
// are Go values, which may be of any size, or the heap has grown.
func (h *Heap) MayHoard() bool { return len(h.values) > 0 || h.end > 2*minFree }

// A heap is cramped if a collection leaves less than one part in crampedShare of its limit
// free. Each byte that is allocated then costs that many of copying, or far more. After
// maxCramped such collections in a row, the heap counts as exhausted.
const (
	crampedShare = 32
	maxCramped   = 4
)

// thrashes follows a collection that an allocation has brought on.
func (h *Heap) thrashes() bool {
	free := layout.HeapHeader + h.limit - h.cursor()
	if h.stress || free >= h.limit/crampedShare {
		h.cramped = 0
		return false
	}
	h.cramped++
	return h.cramped > maxCramped
}
