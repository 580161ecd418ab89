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
	goal  atomic.Int64 // the total at which a collection starts
}

var gauges struct {
	sync.Mutex
	all []*Gauge
}

// NewGauge returns a gauge that lasts as long as the process. It starts a collection
// when its total is floor more than twice what the last one left.
func NewGauge(floor int64) *Gauge {
	g := &Gauge{floor: floor}
	g.goal.Store(floor)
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
	goal := g.goal.Load()
	if total <= goal {
		return
	}
	if collecting.TryLock() {
		go func() {
			defer collecting.Unlock()
			collect()
		}()
		return
	}
	if total-n > 2*goal {
		awaitCollection()
	}
}

// Sub counts n less. It leaves the goal alone, so that a program which closes what it
// opens causes no collections once it has reached its peak.
func (g *Gauge) Sub(n int64) { g.total.Add(-n) }

func (g *Gauge) nextGoal() int64 { return 2*g.total.Load() + g.floor }

func eachGauge(visit func(*Gauge)) {
	gauges.Lock()
	defer gauges.Unlock()
	for _, g := range gauges.all {
		visit(g)
	}
}

// resetGoals follows a collection whose cleanups have run.
func resetGoals() {
	eachGauge(func(g *Gauge) { g.goal.Store(g.nextGoal()) })
}

// lowerGoals follows any collection. Its cleanups may still be to come, so the totals
// are only upper bounds of what is alive.
func lowerGoals() {
	eachGauge(func(g *Gauge) { g.goal.Store(min(g.goal.Load(), g.nextGoal())) })
}
