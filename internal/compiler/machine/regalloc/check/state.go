package check

import (
	"fmt"
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A fact says that a location holds some values. It holds several when they are equal,
// as a phi and its operand are. A list of values never changes, so that locations can
// share one: a thousand phis that start as zero, in a thousand slots, cost one list.
type fact struct {
	loc    mach.Loc
	values []ssa.Value
}

// without returns the values that are not lost, in the same list if none is.
func without(values []ssa.Value, lost func(ssa.Value) bool) []ssa.Value {
	first := slices.IndexFunc(values, lost)
	if first < 0 {
		return values
	}
	kept := values[:first:first]
	for _, v := range values[first+1:] {
		if !lost(v) {
			kept = append(kept, v)
		}
	}
	return kept
}

// A listID is equal only for equal lists.
type listID struct {
	only   ssa.Value
	first  *ssa.Value
	length int
}

func idOf(values []ssa.Value) listID {
	switch len(values) {
	case 0:
		return listID{}
	case 1:
		return listID{only: values[0]}
	}
	return listID{first: &values[0], length: len(values)}
}

// A memo holds the long lists that have been derived from others.
type memo[K comparable] map[K][]ssa.Value

// derive returns what compute does, and keeps that for the same key if the work is long.
func (m memo[K]) derive(key K, work int, compute func() []ssa.Value) []ssa.Value {
	if work <= 8 {
		return compute()
	}
	values, known := m[key]
	if !known {
		values = compute()
		m[key] = values
	}
	return values
}

// A state is the facts at one point in the code.
type state struct {
	f       *ssa.Func
	cells   [mach.Constant][]cell // by kind, then by register or word
	touched []mach.Loc            // every location whose cell may hold something
}

// A cell holds the values that start in one register or word of the stack.
type cell struct {
	values  []ssa.Value
	touched bool
}

const wordSize = 8

func (s *state) cell(loc mach.Loc) *cell {
	i := int(loc.Index())
	cells := &s.cells[loc.Kind()]
	if !loc.IsReg() {
		i /= wordSize
	}
	*cells = container.Extended(*cells, i+1)
	return &(*cells)[i]
}

func (s *state) set(loc mach.Loc, values []ssa.Value) {
	c := s.cell(loc)
	if !c.touched && len(values) > 0 {
		c.touched = true
		s.touched = append(s.touched, loc)
	}
	c.values = values
}

func (s *state) empty(loc mach.Loc) { s.cell(loc).values = nil }

func (s *state) holds(loc mach.Loc, v ssa.Value) bool {
	if loc.Kind() == mach.Constant {
		return ssa.Value(loc.Index()) == v
	}
	return slices.Contains(s.cell(loc).values, v)
}

// read returns the values in loc that a copy of type t carries whole.
func (s *state) read(loc mach.Loc, t ssa.Type) (values []ssa.Value) {
	if loc.Kind() == mach.Constant {
		values = []ssa.Value{ssa.Value(loc.Index())}
	} else {
		values = s.cell(loc).values
	}
	return without(values, func(v ssa.Value) bool {
		own := s.f.TypeOf(v)
		return mach.ClassOf(own) != mach.ClassOf(t) || width(own) > width(t)
	})
}

func width(t ssa.Type) int {
	if t == ssa.Ptr {
		return wordSize
	}
	return t.Size()
}

// write stores a t that equals values, and destroys all that it overlaps.
func (s *state) write(loc mach.Loc, t ssa.Type, values ...ssa.Value) {
	if !loc.IsReg() {
		for offset := uint32(wordSize); offset < mach.SlotSize(t); offset += wordSize {
			s.empty(loc + mach.Loc(offset))
		}
		for offset := uint32(wordSize); offset < mach.SlotSize(ssa.V512) && offset <= loc.Index(); offset += wordSize {
			below := s.cell(loc - mach.Loc(offset))
			below.values = without(below.values, func(v ssa.Value) bool {
				return mach.SlotSize(s.f.TypeOf(v)) > offset
			})
		}
	}
	s.set(loc, values)
}

func (s *state) swap(a, b mach.Loc) {
	inA := s.cell(a).values
	inB := s.cell(b).values
	s.write(a, ssa.Void, inB...)
	s.write(b, ssa.Void, inA...)
}

func (s *state) destroy(regs mach.RegSet) {
	for r := range regs.All {
		s.empty(r.Loc())
	}
}

func (s *state) facts(yield func(fact) bool) {
	for _, loc := range s.touched {
		if values := s.cell(loc).values; len(values) > 0 && !yield(fact{loc, values}) {
			return
		}
	}
}

func (s *state) appendFacts(facts []fact) []fact { return slices.AppendSeq(facts, s.facts) }

// restore makes facts all that holds.
func (s *state) restore(facts []fact) {
	for _, loc := range s.touched {
		c := s.cell(loc)
		c.values, c.touched = nil, false
	}
	s.touched = s.touched[:0]
	for _, f := range facts {
		s.set(f.loc, f.values)
	}
}

// describe says what loc holds, and where v is.
func (s *state) describe(loc mach.Loc, v ssa.Value) string {
	var places []mach.Loc
	for f := range s.facts {
		if slices.Contains(f.values, v) {
			places = append(places, f.loc)
		}
	}
	return fmt.Sprintf("%v holds %s, and v%d is in %v", loc, names(s.read(loc, s.f.TypeOf(v))), v, places)
}

func names(values []ssa.Value) string {
	list := make([]string, len(values))
	for i, v := range values {
		list[i] = fmt.Sprint("v", v)
	}
	return fmt.Sprint(list)
}
