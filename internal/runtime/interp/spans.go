package interp

import (
	"slices"
	"sort"
)

// A span is the numbers from start up to, but not including, end.
type span struct{ start, end uint32 }

// A spans is a sorted list of spans that do not overlap.
type spans []span

// after returns the index of the first span that ends after point.
func (all spans) after(point uint32) int {
	return sort.Search(len(all), func(i int) bool { return all[i].end > point })
}

func (all spans) overlap(s span) bool {
	i := all.after(s.start)
	return i < len(all) && all[i].start < s.end
}

// with adds a span that overlaps none of all, and merges it with those that it touches.
func (all spans) with(s span) spans {
	from := all.after(s.start)
	to := from
	if from > 0 && all[from-1].end == s.start {
		from--
		s.start = all[from].start
	}
	if to < len(all) && all[to].start == s.end {
		s.end = all[to].end
		to++
	}
	return slices.Replace(all, from, to, s)
}
