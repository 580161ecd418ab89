package wasm

import (
	"slices"
	"sort"
)

// A segment is the positions from start up to end.
type segment struct{ start, end int32 }

// A rangeSet is segments in order, none of which touches the next.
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

func (s rangeSet) overlaps(other rangeSet) bool {
	for len(other) > 0 {
		if s = s.from(other[0].start); len(s) == 0 {
			break
		}
		if s[0].start < other[0].end {
			return true
		}
		s, other = other, s
	}
	return false
}

// An occupancy is where a local is needed.
type occupancy struct {
	live rangeSet
	// zero is where it must still hold its initial zero, which many can share.
	zero rangeSet
}

func (o *occupancy) conflicts(other *occupancy) bool {
	return o.live.overlaps(other.live) || o.live.overlaps(other.zero) || o.zero.overlaps(other.live)
}

// rangeStore holds the segments of one function.
type rangeStore struct {
	segments pool[segment]
	merged   rangeSet
}

// absorb adds other to o.
func (r *rangeStore) absorb(o, other *occupancy) {
	o.live, o.zero = r.union(o.live, other.live), r.union(o.zero, other.zero)
}

// union adds other to s. Only the part of s that other spans is looked at.
func (r *rangeStore) union(s, other rangeSet) rangeSet {
	if len(other) == 0 {
		return s
	}
	first := len(s) - len(s.from(other[0].start-1))
	limit := min(len(s)-len(s.from(other[len(other)-1].end))+1, len(s))
	spanned := s[first:limit]
	if half := len(other) / 2; half > 0 && len(spanned) > 64*len(other) { // a few segments, far apart
		return r.union(r.union(s, other[half:]), other[:half])
	}
	r.merged = r.merged[:0]
	for len(spanned)+len(other) > 0 {
		if len(spanned) == 0 || len(other) > 0 && other[0].start < spanned[0].start {
			spanned, other = other, spanned
		}
		if last := len(r.merged) - 1; last >= 0 && r.merged[last].end >= spanned[0].start {
			r.merged[last].end = max(r.merged[last].end, spanned[0].end)
		} else {
			r.merged = append(r.merged, spanned[0])
		}
		spanned = spanned[1:]
	}
	if n := len(s) + len(r.merged) - (limit - first); n > cap(s) {
		s = r.segments.copy(s, 2*n)
	}
	return slices.Replace(s, first, limit, r.merged...)
}
