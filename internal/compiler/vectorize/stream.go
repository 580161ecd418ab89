package vectorize

import (
	"math"
	"slices"

	"github.com/tamarack/tamarack/internal/ssa"
)

// A stream is a set of accesses with the same base and step. It has either loads that are near each
// other, or the stores of one root. Its start is the address of its lowest byte in the first iteration.
type stream struct {
	linear       // of the start
	size   int64 // from there to the end of the highest access
	// least is the lowest start that is real. For "load offset=8 (p)" it is 8: a p of -4 gives a start
	// of 4 in 32 bits, but the load does not wrap, and traps.
	least            int64
	isStore, hasEcho bool
}

// A hazard says when two streams are too close for vectors. If they have one step, that is when
// the start of the other, less that of the store, is strictly between low and high. If not, it is
// when they overlap at all.
type hazard struct {
	store, other int
	isByDistance bool
	low, high    int64
}

const (
	maxGap     = 128 // between the loads of one stream
	maxStreams = 24
	maxHazards = 32
)

func (z *Vectorizer) findStreams() {
	z.streams, z.hazards = z.streams[:0], z.hazards[:0]
	z.groupAccesses()
	z.require(len(z.streams) <= maxStreams)
	if z.refused {
		return
	}
	z.coverVectorLoads()
	for _, a := range z.accesses {
		s := &z.streams[a.stream]
		s.least = max(s.least, s.offset-a.wrapped)
	}
	z.iterations = z.iterationsPerRound(z.options.Vector, z.mainParts())
	for i := range z.streams {
		for j := range z.streams {
			if z.streams[i].isStore && (j > i || !z.streams[j].isStore) {
				z.addHazard(i, j)
			}
		}
	}
	z.require(len(z.hazards) <= maxHazards)
}

// groupAccesses makes the streams.
func (z *Vectorizer) groupAccesses() {
	ofRoot := make([]int, len(z.accesses))
	for _, r := range z.roots {
		if r.isStore() {
			ofRoot[r.access] = len(z.streams)
			z.streams = append(z.streams, stream{linear: r.linear, isStore: true})
		}
	}
	for i := range z.accesses {
		a := &z.accesses[i]
		if a.stored != none {
			a.stream = ofRoot[a.root]
		} else {
			a.stream = slices.IndexFunc(z.streams, func(s stream) bool { return s.isNear(a.linear) })
		}
		if a.stream < 0 {
			a.stream = len(z.streams)
			z.streams = append(z.streams, stream{linear: a.linear})
		}
		s := &z.streams[a.stream]
		s.cover(a.offset, a.offset+int64(a.shape.Size()))
		s.hasEcho = s.hasEcho || a.value == ssa.None
	}
}

func (s *stream) isNear(l linear) bool {
	return !s.isStore && s.base == l.base && s.step == l.step && l.offset >= s.offset-maxGap && l.offset <= s.offset+s.size+maxGap
}

func (s *stream) cover(start, end int64) {
	end = max(end, s.offset+s.size)
	s.offset = min(s.offset, start)
	s.size = end - s.offset
}

// streamOf returns the index of the stream of a load's node.
func (z *Vectorizer) streamOf(n *node) int {
	at := linear{n.args[0], n.imm, n.step}
	i := slices.IndexFunc(z.accesses, func(a access) bool { return a.linear == at && a.stored == none })
	return z.accesses[i].stream
}

// coverVectorLoads adds the bytes that only the vector loop reads, and finds the order of its lanes.
func (z *Vectorizer) coverVectorLoads() {
	var rises, falls bool
	for _, r := range z.roots {
		rises, falls = rises || r.step > 0, falls || r.step < 0
	}
	for x := range z.nodes {
		n := &z.nodes[x]
		if n.kind != load || n.step == 0 || z.demands[x] == 0 {
			continue
		}
		rises, falls = rises || n.step > 0, falls || n.step < 0
		stride := z.strideOf(n.step)
		end := n.imm + max(n.step, stride)
		if stride != roundedUp(stride) {
			end += blockSize
		}
		z.streams[z.streamOf(n)].cover(n.imm+min(0, n.step+stride), end) // Its copies may be in another stream.
	}
	z.isBackward = falls && !rises
	z.require(rises || falls)
}

// addHazard refuses the loop if two streams are known to be too close, and else has the guard look.
func (z *Vectorizer) addHazard(store, other int) {
	s, o := &z.streams[store], &z.streams[other]
	h := hazard{store: store, other: other, low: math.MaxInt64, high: math.MinInt64}
	h.isByDistance = s.step == o.step && !o.hasEcho
	if !h.isByDistance {
		z.hazards = append(z.hazards, h)
		return
	}
	distance := int64(int32(o.offset - s.offset)) // if they have one base
	for _, write := range z.accesses {
		if write.stream != store {
			continue
		}
		for _, a := range z.accesses {
			if a.stream != other {
				continue
			}
			low, high := z.unsafeDistances(write, a)
			z.require(s.base != o.base || distance <= low || distance >= high)
			h.low, h.high = min(h.low, low), max(h.high, high)
		}
	}
	if s.base != o.base {
		z.hazards = append(z.hazards, h)
	}
}

// unsafeDistances returns low and high of a hazard, for just one store and one other access.
//
// A load must not read what the scalar loop would have stored earlier in the same round. Two stores
// must not meet within a round at all.
func (z *Vectorizer) unsafeDistances(write, other access) (low, high int64) {
	// The other access may be from first to last iterations after the store.
	first, last := int64(0), z.iterations-1
	switch {
	case other.stored != none:
		first = -last
	case other.position < write.position:
		first = 1
	}
	apart := write.offset - z.streams[write.stream].offset - (other.offset - z.streams[other.stream].offset)
	nearest, furthest := min(first*write.step, last*write.step), max(first*write.step, last*write.step)
	return apart - furthest - int64(other.shape.Size()), apart - nearest + int64(write.shape.Size())
}
