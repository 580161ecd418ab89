package sandbox

import (
	"slices"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/ssa"
)

// facts holds what traps and branches establish about unsigned 64-bit numbers.
type facts struct {
	places []place // by value
	known  map[atMost][]place
	// reaches holds for an I32, or for None, how far beyond it memory 0 is known to go.
	reaches map[ssa.Value][]reach
}

type reach struct {
	place
	end uint64
}

// A place is a block and an index in it.
type place struct{ block, index int32 }

// atMost says that one number does not exceed another. Its zero value stands for
// anything at all, which holds where control never gets.
type atMost struct{ less, more sum }

// A sum is the length of a memory, counted from 1, or else wraps at 64 bits.
type sum struct {
	x, y     ssa.Value
	constant uint64
	lengthOf int
}

const noMemory = -1

func (c *checker) findFacts() {
	f := c.IR
	c.Graph.FindDominators()
	c.places, c.known = make([]place, len(f.Insts)), map[atMost][]place{}
	c.reaches = map[ssa.Value][]reach{}
	for _, b := range f.Blocks {
		if len(b.Preds) == 1 {
			if from := f.Inst(b.Preds[0].Block.Terminator()); from.Op == ssa.Branch {
				c.learn(from.Args[0], b.Preds[0].Index == 0, place{b.ID, -1})
			}
		}
		for i, v := range b.Insts {
			if c.places[v] = (place{b.ID, int32(i)}); f.Inst(v).Op == ssa.TrapIf {
				c.learn(f.Inst(v).Args[0], false, c.places[v])
			}
		}
	}
}

func (c *checker) learn(cond ssa.Value, outcome bool, at place) {
	note := func(fact atMost) { c.known[fact] = append(c.known[fact], at) }
	if bits, ok := c.IR.Scalar(cond); ok && (bits != 0) != outcome {
		note(atMost{})
	} else if inst := c.IR.Inst(cond); inst.Op == ssa.GtS && inst.Shape == ssa.I64 && !outcome {
		// A 32-bit address is at most the length less a constant, which may be negative.
		x, offset := c.peel(inst.Args[0])
		if length, less := c.peel(inst.Args[1]); offset == 0 && -less < 1<<32 && length != ssa.None && c.lengthOf(length) == 0 && c.IR.TypeOf(x) == ssa.I32 {
			c.reaches[x] = append(c.reaches[x], reach{at, -less})
		}
	} else if less, more, ok := c.ordering(cond, outcome); ok {
		if fact := (atMost{c.sumOf(less), c.sumOf(more)}); fact != (atMost{}) {
			note(fact)
		}
		if memory := c.lengthOf(more); memory != noMemory {
			note(atMost{c.sumOf(less), sum{lengthOf: memory + 1}})
			if x, end := c.peel(less); memory == 0 && c.IR.TypeOf(x) != ssa.I64 && end < 1<<63 {
				c.reaches[x] = append(c.reaches[x], reach{at, end})
			}
		}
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

func (c *checker) precedes(from place, v ssa.Value) bool {
	to := c.places[v]
	return c.Graph.Dominates(from.block, to.block) && (from.block != to.block || from.index < to.index)
}

// peel returns v as a value, or None, plus a constant.
func (c *checker) peel(v ssa.Value) (rest ssa.Value, constant uint64) {
	for v != ssa.None {
		inst := c.IR.Inst(v)
		if bits, ok := c.IR.Scalar(v); ok {
			return ssa.None, constant + bits
		}
		if inst.Op != ssa.ExtendI32U {
			if inst.Type != ssa.I64 || inst.Op != ssa.Add && inst.Op != ssa.Sub {
				break
			}
			bits, ok := c.IR.Scalar(inst.Args[1])
			if !ok {
				break
			}
			if inst.Op == ssa.Sub {
				bits = -bits
			}
			constant += bits
		}
		v = inst.Args[0]
	}
	return v, constant
}

func (c *checker) sumOf(v ssa.Value) sum { return c.add(v, ssa.None) }

func (c *checker) add(x, y ssa.Value) sum {
	x, first := c.peel(x)
	y, second := c.peel(y)
	s := sum{x: max(x, y), y: min(x, y), constant: first + second}
	if inner := c.IR.Inst(s.x); s.y == ssa.None && inner.Op == ssa.Add && inner.Type == ssa.I64 {
		constant := s.constant
		s = c.add(inner.Args[0], inner.Args[1])
		s.constant += constant
	}
	return s
}

// memoryField returns the memory of which v is the given field in the context.
func (c *checker) memoryField(v ssa.Value, field uint64) int {
	inst, first := c.IR.Inst(v), uint64(c.Context.Memory(0))
	if inst.Op != ssa.Load || inst.Shape != ssa.I64 || c.IR.Inst(inst.Args[0]).Op != ssa.Context || inst.Imm < first {
		return noMemory
	}
	memory := (inst.Imm - first) / (uint64(c.Context.Memory(1)) - first)
	if memory >= uint64(len(c.Memories)) || inst.Imm != uint64(c.Context.Memory(uint32(memory)))+field {
		return noMemory
	}
	return int(memory)
}

// lengthOf returns the memory of which v is the length.
func (c *checker) lengthOf(v ssa.Value) int {
	if inst := c.IR.Inst(v); inst.Op == ssa.Load && inst.Shape == ssa.I64 && inst.Imm == 0 && !ssa.CanFault(inst.Space()) {
		return c.memoryField(inst.Args[0], layout.MemoryLength)
	}
	return noMemory
}

// splitHostAddress returns the memory whose base is in v, and what was added to that.
func (c *checker) splitHostAddress(v ssa.Value) (memory int, rest ssa.Value) {
	if inst := c.IR.Inst(v); inst.Op == ssa.Add && inst.Type == ssa.I64 {
		v, rest = inst.Args[0], inst.Args[1]
	}
	return c.memoryField(v, layout.MemoryData), rest
}
