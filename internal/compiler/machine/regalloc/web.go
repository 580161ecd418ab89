package regalloc

import (
	"slices"
	"sort"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// A web is a set of values, joined by phis, of which no two are live at once.
// Every value starts as a web of its own.
type web struct {
	// The summed frequencies of its uses, its definitions, and the calls that it
	// lives across.
	useFreq, defFreq, callFreq float32

	hull     span       // from its first point to its last
	spans    mach.Range // in webs.spans, sorted; empty until first needed
	capacity uint32     // the room that spans has; 0 until first needed
	slot     uint32     // its offset, from finish on
	home     mach.Reg   // the register that its values prefer
	hasSlot  bool
}

// A span is a half-open range of points.
type span struct{ start, end uint32 }

type webs struct {
	links []link
	spans []span
}

// A link is an element of a value's list of spans.
type link struct {
	span
	next uint32
}

// addSpan adds a span that lies before those that val has. By now val.uses heads its list of spans.
func (a *Allocator) addSpan(val *value, s span) {
	first := &a.links[val.uses]
	if val.uses != 0 && first.start == s.end {
		first.start = s.start
		return
	}
	a.links = append(a.links, link{s, val.uses})
	val.uses = uint32(len(a.links) - 1)
}

// root returns the value that stands for v's web.
func (a *Allocator) root(v ssa.Value) ssa.Value {
	for a.values[v].parent != ssa.None {
		v = a.values[v].parent
	}
	return v
}

func (a *Allocator) webOf(v ssa.Value) *web { return &a.values[a.root(v)].web }

// buildWebs joins phis with their operands, on the edges that matter most first.
func (a *Allocator) buildWebs() {
	const backEdges, forwardEdges, coldEdges = 0, 1, 2
	a.spans = a.spans[:0]
	for round := backEdges; round <= coldEdges; round++ {
		for _, b := range a.Order {
			phis := a.IR.Phis(b)
			if len(phis) == 0 {
				continue
			}
			for i, e := range b.Preds {
				kind := forwardEdges
				if a.Graph.Cold[e.Block.ID] {
					kind = coldEdges
				} else if cfg.IsBackEdge(e.Block, b) {
					kind = backEdges
				}
				if kind != round {
					continue
				}
				for _, phi := range phis {
					a.unite(phi, a.IR.Args(phi)[i])
				}
			}
		}
	}
}

// unite merges the webs of x and y, unless they are live together somewhere.
func (a *Allocator) unite(x, y ssa.Value) {
	if !a.values[x].isTracked() || !a.values[y].isTracked() {
		return
	}
	x, y = a.root(x), a.root(y)
	if x == y {
		return
	}
	if a.countSpans(x) < a.countSpans(y) {
		x, y = y, x
	}
	large, small := &a.values[x].web, &a.values[y].web
	if overlap(a.spansOf(large), a.spansOf(small)) {
		return
	}
	a.mergeSpans(large, small)
	large.useFreq += small.useFreq
	large.defFreq += small.defFreq
	large.callFreq += small.callFreq
	large.hull = span{min(large.hull.start, small.hull.start), max(large.hull.end, small.hull.end)}
	a.values[y].parent = x
}

func (a *Allocator) spansOf(w *web) []span { return a.spans[w.spans.Start:w.spans.End] }

// countSpans also turns a value's list of spans into an array.
func (a *Allocator) countSpans(root ssa.Value) uint32 {
	val := &a.values[root]
	if val.capacity == 0 {
		val.spans.Start = uint32(len(a.spans))
		for i := val.uses; i != 0; i = a.links[i].next {
			a.spans = append(a.spans, a.links[i].span)
		}
		val.spans.End = uint32(len(a.spans))
		val.capacity = val.spans.End - val.spans.Start
	}
	return val.spans.End - val.spans.Start
}

// overlap reports whether two sorted lists of spans have a point in common.
func overlap(large, small []span) bool {
	for _, s := range small {
		before := sort.Search(len(large), func(i int) bool { return large[i].end > s.start })
		large = large[before:]
		if len(large) > 0 && large[0].start < s.end {
			return true
		}
	}
	return false
}

// mergeSpans inserts small's spans among large's, from the back.
func (a *Allocator) mergeSpans(large, small *web) {
	old := len(a.spansOf(large))
	total := old + len(a.spansOf(small))
	if total > int(large.capacity) {
		start := len(a.spans)
		a.spans = slices.Grow(a.spans, 2*total)[:start+2*total]
		copy(a.spans[start:], a.spansOf(large))
		large.spans.Start = uint32(start)
		large.capacity = uint32(2 * total)
	}
	large.spans.End = large.spans.Start + uint32(total)
	merged := a.spansOf(large)
	for n, s := range slices.Backward(a.spansOf(small)) {
		at := sort.Search(old, func(i int) bool { return merged[i].start > s.start })
		copy(merged[at+n+1:], merged[at:old])
		merged[at+n] = s
		old = at
	}
}
