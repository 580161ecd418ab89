package pressure

import (
	"runtime"
	"runtime/metrics"
	"sync/atomic"
)

// A Pace brings on collections for memory that is known to be garbage, or nearly so, and that only
// a finalizer can recycle. Go's own pace will not do for that: it takes what is being finalized for
// live, and so lets more pile up in each cycle. A Pace is safe for concurrent use.
type Pace struct {
	added atomic.Int64 // since its last collection began
	cost  atomic.Int64 // of that collection, in bytes of garbage that would justify it
}

// leastCost is what Go itself lets pile up in the smallest heap.
const leastCost = 4 << 20

// Add counts n more bytes. It waits only if they are coming much faster than they can be collected.
func (p *Pace) Add(n int64) {
	added := p.added.Add(n)
	goal := leastCost + p.cost.Load()
	switch {
	case added <= goal:
	case collecting.TryLock():
		p.added.Store(0)
		go p.collect()
	case added-n > goal:
		awaitCollection()
	}
}

func (p *Pace) collect() {
	defer collecting.Unlock()
	runtime.GC()

	// Bytes without pointers are only swept, which is far cheaper than scanning.
	const sweptPerScanned = 16
	samples := []metrics.Sample{{Name: "/gc/scan/total:bytes"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	p.cost.Store(int64(count(samples[0]) + count(samples[1])/sweptPerScanned))
}
