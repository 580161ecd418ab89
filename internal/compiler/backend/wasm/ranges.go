package wasm

import (
	"slices"
	"sort"

	"github.com/tamarack/tamarack/internal/base/container"
)

// A segment is the positions from start up to, but not including, end. live.go defines positions.
type segment struct{ start, end int32 }

// A rangeSet is a sorted list of segments, with a gap between each and the next.
type rangeSet []segment

// from returns the segments that end after a position.
func (s rangeSet) from(position int32) rangeSet {
	if len(s) == 0 || s[0].end > position {
		return s
	}
	return s[sort.Search(len(s), func(i int) bool { return s[i].end > position }):]
}

func (s rangeSet) contains(position int32) bool {
	s = s.from(position)
	return len(s) > 0 && s[0].start <= position
}

// overlaps lets the two sets take turns to skip to the start of the other.
func (s rangeSet) overlaps(other rangeSet) bool {
	for len(other) > 0 {
		s = s.from(other[0].start)
		if len(s) == 0 {
			break
		}
		if s[0].start < other[0].end {
			return true
		}
		s, other = other, s
	}
	return false
}

// An occupancy says where a class, or all the classes of a colour, need their local.
type occupancy struct {
	live rangeSet
	// zero is where the local must still hold the zero that it starts with. Any number of classes
	// can rely on that at once.
	zero rangeSet
}

func (o *occupancy) conflicts(other *occupancy) bool {
	return o.live.overlaps(other.live) || o.live.overlaps(other.zero) || o.zero.overlaps(other.live)
}

// rangeStore holds the segments of one function.
type rangeStore struct {
	segments container.Arena[segment]
	merged   rangeSet // a buffer for union
}

// absorb adds other to o.
func (r *rangeStore) absorb(o, other *occupancy) {
	o.live = r.union(o.live, other.live)
	o.zero = r.union(o.zero, other.zero)
}

// union adds other to s, in place if there is room. It looks only at the part of s that other spans.
func (r *rangeStore) union(s, other rangeSet) rangeSet {
	if len(other) == 0 {
		return s
	}
	// The part includes the segments that merely touch other.
	first := len(s) - len(s.from(other[0].start-1))
	beyond := s.from(other[len(other)-1].end)
	limit := min(len(s)-len(beyond)+1, len(s))
	spanned := s[first:limit]

	// A few segments that lie far apart are cheaper to add separately.
	const sparse = 64
	if half := len(other) / 2; half > 0 && len(spanned) > sparse*len(other) {
		s = r.union(s, other[half:])
		return r.union(s, other[:half])
	}
	r.merged = appendMerged(r.merged[:0], spanned, other)
	if length := len(s) - len(spanned) + len(r.merged); length > cap(s) {
		roomy := r.segments.Make(len(s) + 2*length)
		s = append(roomy, s...)
	}
	return slices.Replace(s, first, limit, r.merged...)
}

// appendMerged appends the union of x and y.
func appendMerged(merged, x, y rangeSet) rangeSet {
	for len(x)+len(y) > 0 {
		if yIsNext := len(x) == 0 || len(y) > 0 && y[0].start < x[0].start; yIsNext {
			x, y = y, x
		}
		next := x[0]
		x = x[1:]
		if last := len(merged) - 1; last >= 0 && merged[last].end >= next.start {
			merged[last].end = max(merged[last].end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}
