package ssa

import "testing"

// Constants that crowd together take quadratic time to find.
func TestConstantsSpreadOverTheirTable(t *testing.T) {
	families := map[string]func(i uint64) [2]uint64{
		"small":       func(i uint64) [2]uint64 { return [2]uint64{i} },
		"high":        func(i uint64) [2]uint64 { return [2]uint64{i << 48} },
		"upper half":  func(i uint64) [2]uint64 { return [2]uint64{0, i << 48} },
		"both halves": func(i uint64) [2]uint64 { return [2]uint64{i, i} },
	}
	for name, nth := range families {
		var f Func
		f.Reset()
		for i := range uint64(5000) {
			f.VectorConst(nth(i))
		}
		run, longest := 0, 0
		for _, v := range f.constants.slots {
			run++
			if v == None {
				run = 0
			}
			longest = max(longest, run)
		}
		if longest > 200 {
			t.Errorf("%s: %d slots in a row are full", name, longest)
		}
	}
}
