package vmem

import (
	"slices"
	"sync"
	"time"

	"github.com/tamarack/tamarack/internal/runtime/raw"
)

// Bounds on the Mappings that wait for reuse: their number, the memory that they
// hold, and half of the longest wait.
const (
	maxIdle     = 256
	maxIdleWarm = 256 << 20
	idlePeriod  = 5 * time.Second
)

// A pool holds Mappings that are as Image.Map returns them, or are viewable. Each only ever serves
// its own image, so no linear memory passes from one module to another.
type pool struct {
	mu       sync.Mutex
	mappings []*Mapping // oldest first
	warm     int
	aging    bool // a timer is set
}

var idle pool

// Trim releases the Mappings that wait for reuse, and reports whether there were any.
func Trim() bool { return idle.evict(func(*Mapping) bool { return true }) }

func (p *pool) take(im *Image, request Request, preferred uint64) *Mapping {
	p.mu.Lock()
	defer p.mu.Unlock()
	best := -1
	for i, m := range slices.Backward(p.mappings) {
		if m.image != im || !m.satisfies(request) {
			continue
		}
		if preferred == 0 || raw.Address(&m.data[0]) == preferred {
			return p.remove(i)
		}
		best = max(best, i)
	}
	if best < 0 {
		return nil
	}
	return p.remove(best)
}

func (m *Mapping) satisfies(request Request) bool {
	return uint64(len(m.data)) == roundToPage(request.Most) && m.viewable() == request.Viewable
}

func (p *pool) remove(i int) *Mapping {
	m := p.mappings[i]
	p.mappings = slices.Delete(p.mappings, i, i+1)
	p.warm -= m.warm
	return m
}

func (p *pool) put(m *Mapping) {
	var excess []*Mapping
	p.mu.Lock()
	m.aged = false
	p.mappings = append(p.mappings, m)
	p.warm = p.warm + m.warm
	for len(p.mappings) > maxIdle || p.warm > maxIdleWarm {
		excess = append(excess, p.remove(0))
	}
	if !p.aging {
		p.aging = true
		time.AfterFunc(idlePeriod, p.age)
	}
	p.mu.Unlock()
	for _, m := range excess {
		m.Release()
	}
}

// age releases what has waited since the last call.
func (p *pool) age() {
	p.evict(func(m *Mapping) (old bool) {
		old = m.aged
		m.aged = true
		return old
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	p.aging = len(p.mappings) > 0
	if p.aging {
		time.AfterFunc(idlePeriod, p.age)
	}
}

func (p *pool) evict(chosen func(*Mapping) bool) bool {
	var evicted []*Mapping
	p.mu.Lock()
	for i := len(p.mappings) - 1; i >= 0; i-- {
		if chosen(p.mappings[i]) {
			evicted = append(evicted, p.remove(i))
		}
	}
	p.mu.Unlock()
	for _, m := range evicted {
		m.Release()
	}
	return len(evicted) > 0
}
