package sandbox

import (
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A sum is x + y + constant, wrapping at 64 bits, where x and y may be None. If lengthOf is not
// zero, the sum is instead the length of memory lengthOf-1.
type sum struct {
	x, y     ssa.Value
	constant uint64
	lengthOf int
}

const noMemory = -1

// peel splits v into a value, or None, plus a constant. It looks through extensions with zeros.
func (c *checker) peel(v ssa.Value) (rest ssa.Value, constant uint64) {
	for v != ssa.None {
		if bits, ok := c.IR.Scalar(v); ok {
			return ssa.None, constant + bits
		}
		inst := c.IR.Inst(v)
		addend, ok := c.constantAdded(inst)
		if !ok {
			break
		}
		constant += addend
		v = inst.Args[0]
	}
	return v, constant
}

// constantAdded reports whether inst is its first operand plus a constant, in 64 bits.
func (c *checker) constantAdded(inst *ssa.Inst) (uint64, bool) {
	switch {
	case inst.Op == ssa.ExtendI32U:
		return 0, true
	case inst.Op == ssa.Add && inst.Type == ssa.I64:
		return c.IR.Scalar(inst.Args[1])
	case inst.Op == ssa.Sub && inst.Type == ssa.I64:
		bits, ok := c.IR.Scalar(inst.Args[1])
		return -bits, ok
	}
	return 0, false
}

func (c *checker) sumOf(v ssa.Value) sum { return c.add(v, ssa.None) }

// add returns x + y in a canonical form, so that equal sums compare equal. A lone term that is
// itself an addition is split.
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

// memoryField returns the memory whose given field v loads from the context, or noMemory.
func (c *checker) memoryField(v ssa.Value, field uint64) int {
	inst := c.IR.Inst(v)
	first := uint64(c.Context.Memory(0))
	loadsFromContext := inst.Op == ssa.Load && inst.Shape == ssa.I64 && c.IR.Inst(inst.Args[0]).Op == ssa.Context
	if !loadsFromContext || inst.Imm < first {
		return noMemory
	}
	stride := uint64(c.Context.Memory(1)) - first
	memory := (inst.Imm - first) / stride
	if memory >= uint64(len(c.Memories)) || inst.Imm != uint64(c.Context.Memory(uint32(memory)))+field {
		return noMemory
	}
	return int(memory)
}

// lengthOf returns the memory of which v is the length, or noMemory. The context holds the address
// of the length, so that takes two loads.
func (c *checker) lengthOf(v ssa.Value) int {
	inst := c.IR.Inst(v)
	loadsWord := inst.Op == ssa.Load && inst.Shape == ssa.I64 && inst.Imm == 0
	if !loadsWord || ssa.CanFault(inst.Space()) { // a guest controls what is in its memories
		return noMemory
	}
	return c.memoryField(inst.Args[0], layout.MemoryLength)
}

// splitHostAddress returns the memory whose base is in v, and what was added to that.
func (c *checker) splitHostAddress(v ssa.Value) (memory int, rest ssa.Value) {
	if inst := c.IR.Inst(v); inst.Op == ssa.Add && inst.Type == ssa.I64 {
		v, rest = inst.Args[0], inst.Args[1]
	}
	return c.memoryField(v, layout.MemoryData), rest
}
