package check

import (
	"fmt"
	"slices"

	"github.com/tamarack/tamarack/internal/container"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/mach"
)

// A fact says that a location holds a value. A location holds several when they
// are equal, as a phi and its operand are.
type fact struct {
	loc   mach.Loc
	value ir.Value
}

// A state is the facts at one point in the code.
type state struct {
	f       *ir.Func
	cells   [mach.Constant][]cell // by kind, then by register or word
	touched []mach.Loc            // every location whose cell may hold something
	carried []ir.Value
}

// A cell holds the values that start in one register or word of the stack.
type cell struct {
	values  []ir.Value
	touched bool
}

const wordSize = 8

func (s *state) cell(loc mach.Loc) *cell {
	i, cells := int(loc.Index()), &s.cells[loc.Kind()]
	if !loc.IsReg() {
		i /= wordSize
	}
	*cells = container.Extended(*cells, i+1)
	return &(*cells)[i]
}

func (s *state) add(loc mach.Loc, v ir.Value) {
	c := s.cell(loc)
	if !c.touched {
		c.touched, s.touched = true, append(s.touched, loc)
	}
	c.values = append(c.values, v)
}

func (s *state) empty(loc mach.Loc) {
	c := s.cell(loc)
	c.values = c.values[:0]
}

func (s *state) holds(loc mach.Loc, v ir.Value) bool {
	if loc.Kind() == mach.Constant {
		return ir.Value(loc.Index()) == v
	}
	return slices.Contains(s.cell(loc).values, v)
}

// read returns the values in loc that a copy of type t carries whole. The slice
// is good until the next read.
func (s *state) read(loc mach.Loc, t ir.Type) []ir.Value {
	if loc.Kind() == mach.Constant {
		s.carried = append(s.carried[:0], ir.Value(loc.Index()))
	} else {
		s.carried = append(s.carried[:0], s.cell(loc).values...)
	}
	return slices.DeleteFunc(s.carried, func(v ir.Value) bool {
		own := s.f.TypeOf(v)
		return mach.ClassOf(own) != mach.ClassOf(t) || width(own) > width(t)
	})
}

func width(t ir.Type) int {
	if t == ir.Ptr {
		return wordSize
	}
	return t.Size()
}

// write stores a t that equals values, and destroys all that it overlaps.
func (s *state) write(loc mach.Loc, t ir.Type, values ...ir.Value) {
	s.empty(loc)
	if !loc.IsReg() {
		if mach.SlotSize(t) > wordSize {
			s.empty(loc + wordSize)
		}
		if loc.Index() >= wordSize {
			below := s.cell(loc - wordSize)
			below.values = slices.DeleteFunc(below.values, func(v ir.Value) bool {
				return mach.SlotSize(s.f.TypeOf(v)) > wordSize
			})
		}
	}
	for _, v := range values {
		s.add(loc, v)
	}
}

func (s *state) swap(a, b mach.Loc) {
	inA, inB := slices.Clone(s.cell(a).values), slices.Clone(s.cell(b).values)
	s.write(a, ir.Void, inB...)
	s.write(b, ir.Void, inA...)
}

func (s *state) destroy(regs mach.RegSet) {
	for r := range regs.All {
		s.empty(r.Loc())
	}
}

func (s *state) forget(lost func(mach.Loc, ir.Value) bool) {
	for _, loc := range s.touched {
		c := s.cell(loc)
		c.values = slices.DeleteFunc(c.values, func(v ir.Value) bool { return lost(loc, v) })
	}
}

func (s *state) facts(yield func(fact) bool) {
	for _, loc := range s.touched {
		for _, v := range s.cell(loc).values {
			if !yield(fact{loc, v}) {
				return
			}
		}
	}
}

func (s *state) appendFacts(facts []fact) []fact { return slices.AppendSeq(facts, s.facts) }

// restore makes facts all that holds.
func (s *state) restore(facts []fact) {
	for _, loc := range s.touched {
		c := s.cell(loc)
		c.values, c.touched = c.values[:0], false
	}
	s.touched = s.touched[:0]
	for _, f := range facts {
		s.add(f.loc, f.value)
	}
}

// describe says what loc holds, and where v is.
func (s *state) describe(loc mach.Loc, v ir.Value) string {
	var places []mach.Loc
	for f := range s.facts {
		if f.value == v {
			places = append(places, f.loc)
		}
	}
	return fmt.Sprintf("%v holds %s, and v%d is in %v", loc, names(s.read(loc, s.f.TypeOf(v))), v, places)
}

func names(values []ir.Value) string {
	list := make([]string, len(values))
	for i, v := range values {
		list[i] = fmt.Sprint("v", v)
	}
	return fmt.Sprint(list)
}
