package validate

import (
	"math"
)

// A tally is one worker's share of a Usage, by index.
type tally struct {
	tables, refFuncs, types []bool
	calls                   []uint8
}

func newTally(m *Module) tally {
	return tally{
		tables:   make([]bool, len(m.TableTypes)),
		refFuncs: make([]bool, len(m.FuncTypes)),
		types:    make([]bool, len(m.Types)),
		calls:    make([]uint8, len(m.FuncTypes)),
	}
}

func (t *tally) addCalls(function uint32, n uint8) {
	t.calls[function] += min(n, math.MaxUint8-t.calls[function])
}

func (t *tally) add(other *tally) {
	union(t.tables, other.tables)
	union(t.refFuncs, other.refFuncs)
	union(t.types, other.types)
	for function, n := range other.calls {
		t.addCalls(uint32(function), n)
	}
}

func (t *tally) fill(u *Usage) {
	u.TableAccessed, u.CallSites = t.tables, t.calls
	u.RefFuncs, u.RuntimeTypes = members(t.refFuncs), members(t.types)
}

func union(set, other []bool) {
	for i, member := range other {
		set[i] = set[i] || member
	}
}

func members(set []bool) (indices []uint32) {
	for i, member := range set {
		if member {
			indices = append(indices, uint32(i))
		}
	}
	return indices
}
