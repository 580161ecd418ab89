package sandbox

import (
	"slices"

	"github.com/tamarack/tamarack/internal/ssa"
)

// facts holds what traps and branches establish about unsigned 64-bit numbers. A fact that is
// established at a place holds everywhere that the place dominates.
type facts struct {
	places []place            // by value
	known  map[atMost][]place // where each fact is established
	// reaches holds, for a 32-bit address or for None as zero, how far beyond it memory 0 goes.
	reaches map[ssa.Value][]reach
}

// A reach says that, from a place on, an address plus end is at most the length of memory 0.
type reach struct {
	place
	end uint64
}

// A place is a block and an index in it. The index -1 is before the first instruction.
type place struct{ block, index int32 }

// atMost says that one number does not exceed another. Its zero value marks a place that control
// never reaches, where every fact holds.
type atMost struct{ less, more sum }

// findFacts learns from each branch, at the successors that only it leads to, and from each
// conditional trap.
func (c *checker) findFacts() {
	f := c.IR
	c.Graph.FindDominators()
	c.places = make([]place, len(f.Insts))
	c.known = map[atMost][]place{}
	c.reaches = map[ssa.Value][]reach{}
	for _, b := range f.Blocks {
		if len(b.Preds) == 1 {
			if from := f.Inst(b.Preds[0].Block.Terminator()); from.Op == ssa.Branch {
				c.learn(from.Args[0], b.Preds[0].Index == 0, place{b.ID, -1})
			}
		}
		for i, v := range b.Insts {
			c.places[v] = (place{b.ID, int32(i)})
			if f.Inst(v).Op == ssa.TrapIf {
				c.learn(f.Inst(v).Args[0], false, c.places[v])
			}
		}
	}
}

// learn records what follows, from a place on, from cond having had the given outcome.
func (c *checker) learn(cond ssa.Value, outcome bool, at place) {
	if bits, ok := c.IR.Scalar(cond); ok && (bits != 0) != outcome {
		c.note(atMost{}, at)
		return
	}
	inst := c.IR.Inst(cond)
	if inst.Op == ssa.GtS && inst.Shape == ssa.I64 && !outcome {
		c.learnSigned(inst.Args[0], inst.Args[1], at)
		return
	}
	if less, more, ok := c.ordering(cond, outcome); ok {
		c.learnUnsigned(less, more, at)
	}
}

func (c *checker) note(fact atMost, at place) { c.known[fact] = append(c.known[fact], at) }

// learnSigned learns from less <= more as signed numbers, if it compares a 32-bit address with the
// length of memory 0 less a constant. That difference may be negative, but cannot overflow.
func (c *checker) learnSigned(less, more ssa.Value, at place) {
	address, offset := c.peel(less)
	length, negated := c.peel(more)
	end := -negated
	isAddress := offset == 0 && c.IR.TypeOf(address) == ssa.I32
	isLength := length != ssa.None && c.lengthOf(length) == 0
	if isAddress && isLength && end < 1<<32 {
		c.reaches[address] = append(c.reaches[address], reach{at, end})
	}
}

// learnUnsigned learns from less <= more as unsigned numbers.
func (c *checker) learnUnsigned(less, more ssa.Value, at place) {
	if fact := (atMost{c.sumOf(less), c.sumOf(more)}); fact != (atMost{}) {
		c.note(fact, at)
	}
	memory := c.lengthOf(more)
	if memory == noMemory {
		return
	}
	c.note(atMost{c.sumOf(less), sum{lengthOf: memory + 1}}, at)
	address, end := c.peel(less)
	cannotWrap := c.IR.TypeOf(address) != ssa.I64 && end < 1<<63
	if memory == 0 && cannotWrap {
		c.reaches[address] = append(c.reaches[address], reach{at, end})
	}
}

// ordering returns two I64s of which the first is at most the second, if that follows from
// the outcome of cond.
func (c *checker) ordering(cond ssa.Value, outcome bool) (less, more ssa.Value, ok bool) {
	inst := c.IR.Inst(cond)
	less, more = inst.Args[0], inst.Args[1]
	rising, falling := inst.Op == ssa.LtU || inst.Op == ssa.LeU, inst.Op == ssa.GtU || inst.Op == ssa.GeU
	if rising != outcome {
		less, more = more, less
	}
	return less, more, (rising || falling) && inst.Shape == ssa.I64
}

// holds reports whether less is at most more on every path to v.
func (c *checker) holds(v ssa.Value, less, more sum) bool {
	precedes := func(from place) bool { return c.precedes(from, v) }
	return slices.ContainsFunc(c.known[atMost{less, more}], precedes) || slices.ContainsFunc(c.known[atMost{}], precedes)
}

// precedes reports whether every path to v passes the place from.
func (c *checker) precedes(from place, v ssa.Value) bool {
	to := c.places[v]
	return c.Graph.Dominates(from.block, to.block) && (from.block != to.block || from.index < to.index)
}
