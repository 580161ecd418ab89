package validate

import (
	"bytes"
	"encoding/binary"
	"errors"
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

// AppendBinary appends u in a form that only the same build may read back.
func (u *Usage) AppendBinary(b []byte) ([]byte, error) {
	lengths := [...]uint32{
		uint32(len(u.Summaries)), uint32(len(u.TableAccessed)), uint32(len(u.RefFuncs)),
		uint32(len(u.RuntimeTypes)), uint32(len(u.CallSites)),
	}
	var err error
	for _, field := range append([]any{lengths[:]}, u.fields()...) {
		if b, err = binary.Append(b, binary.LittleEndian, field); err != nil {
			return nil, err
		}
	}
	return b, nil
}

var errUsage = errors.New("damaged record of a module's usage")

// UnmarshalBinary sets u from exactly what AppendBinary appended.
func (u *Usage) UnmarshalBinary(data []byte) error {
	var n [5]uint32
	r := bytes.NewReader(data)
	if binary.Read(r, binary.LittleEndian, n[:]) != nil ||
		uint64(r.Len()) != uint64(n[0])+uint64(n[1])+4*uint64(n[2])+4*uint64(n[3])+uint64(n[4]) {
		return errUsage
	}
	*u = Usage{make([]Summary, n[0]), make([]bool, n[1]), make([]uint32, n[2]), make([]uint32, n[3]), make([]uint8, n[4])}
	for _, field := range u.fields() {
		if binary.Read(r, binary.LittleEndian, field) != nil {
			return errUsage
		}
	}
	return nil
}

func (u *Usage) fields() []any {
	return []any{u.Summaries, u.TableAccessed, u.RefFuncs, u.RuntimeTypes, u.CallSites}
}
