package validate

import (
	"math"
)

// A tally records what the bodies that one worker has checked use. Each worker has its own, so
// none needs a lock, and they are added up into the module's Usage at the end.
type tally struct {
	tables   []bool  // by table index, for Usage.TableAccessed
	refFuncs []bool  // by function index, for Usage.RefFuncs
	types    []bool  // by type index, for Usage.RuntimeTypes
	calls    []uint8 // by function index, for Usage.CallSites
}

func newTally(m *Module) tally {
	return tally{
		tables:   make([]bool, len(m.TableTypes)),
		refFuncs: make([]bool, len(m.FuncTypes)),
		types:    make([]bool, len(m.Types)),
		calls:    make([]uint8, len(m.FuncTypes)),
	}
}

// addCalls adds to a function's count of call sites, which saturates.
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
	u.TableAccessed = t.tables
	u.CallSites = t.calls
	u.RefFuncs = members(t.refFuncs)
	u.RuntimeTypes = members(t.types)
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
