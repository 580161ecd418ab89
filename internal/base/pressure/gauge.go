// Package pressure tells Go's collector about resources that it cannot see.
//
// A mapping or a descriptor that its owner forgot to close is released by a cleanup,
// which runs only after a collection. Its owner is a few hundred bytes of Go's heap,
// far too little to bring one on. A Gauge counts such a resource and starts collections
// at the pace that Go keeps for its own heap. Relieve collects when one has run out.
package pressure

import (
	"sync"
	"sync/atomic"
)

// A Gauge counts how much of a resource is in use. It is safe for concurrent use.
type Gauge struct {
	floor int64
	total atomic.Int64
	// A collection starts when the total has outgrown what the last one left, and, if that
	// was a while ago, already when it has outgrown the least that it has been since.
	left, least atomic.Int64
}

var gauges struct {
	sync.Mutex
	all []*Gauge
}

// NewGauge returns a gauge that lasts as long as the process. It starts a collection
// when its total is floor more than twice what the last one left.
func NewGauge(floor int64) *Gauge {
	g := &Gauge{floor: floor}
	gauges.Lock()
	defer gauges.Unlock()
	gauges.all = append(gauges.all, g)
	return g
}

// Total returns how much is in use.
func (g *Gauge) Total() int64 { return g.total.Load() }

// Add counts n more. It waits only if the total is running far ahead of a collection
// that is under way. The caller must hold no lock that a cleanup needs.
func (g *Gauge) Add(n int64) {
	total := g.total.Add(n)
	goal := g.goal(g.least.Load())
	if total <= goal {
		return
	}
	if collectedRecently() {
		goal = g.goal(g.left.Load())
	}
	if total <= goal {
		return
	}
	if collecting.TryLock() {
		go func() {
			defer collecting.Unlock()
			if !collect() {
				// All of that was in use, even if it has been closed meanwhile.
				g.left.Store(max(g.left.Load(), total))
			}
		}()
		return
	}
	if total-n > 2*goal {
		awaitCollection()
	}
}

// Sub counts n less.
func (g *Gauge) Sub(n int64) {
	total := g.total.Add(-n)
	if total < g.least.Load() {
		g.least.Store(total) // losing a race here only delays a collection
	}
}

func (g *Gauge) goal(base int64) int64 { return 2*base + g.floor }

// resetGauges follows a collection whose cleanups have run.
func resetGauges() {
	gauges.Lock()
	defer gauges.Unlock()
	for _, g := range gauges.all {
		total := g.total.Load()
		g.left.Store(total)
		g.least.Store(total)
	}
}
