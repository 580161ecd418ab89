package sandbox

import (
	"fmt"
	"slices"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/ssa"
)

// These accesses depend on a check that is an instruction of its own. The IR has the order
// of the two, which selection keeps.

// checkBulk checks the ranges that v hands to a helper.
func (c *checker) checkBulk(v ssa.Value) error {
	inst := c.IR.Inst(v)
	if inst.Op != ssa.Call || inst.Index() != machcode.HelperMove && inst.Index() != machcode.HelperFill {
		return nil
	}
	addresses, count := c.IR.Args(v)[:1], c.IR.Args(v)[1]
	if inst.Index() == machcode.HelperMove {
		addresses, count = c.IR.Args(v)[:2], c.IR.Args(v)[2]
	}
	for _, address := range addresses {
		memory, start := c.splitHostAddress(address)
		if memory == noMemory {
			continue // an array or a table
		}
		end := c.add(start, count)
		mayWrap := start != ssa.None && c.IR.UpperBound(start) > ^c.IR.UpperBound(count)
		if !c.holds(v, end, sum{lengthOf: memory + 1}) || mayWrap && !c.holds(v, c.sumOf(count), end) {
			return fmt.Errorf("a range in memory %d is not checked", memory)
		}
	}
	return nil
}

// unmasked returns what v is the masked form of, or None.
func (c *checker) unmasked(v ssa.Value) ssa.Value {
	if and := c.IR.Inst(v); and.Op == ssa.And && c.Context.HasChecks() {
		if mask := c.IR.Inst(and.Args[1]); mask.Op == ssa.Load && mask.Imm == layout.MemoryMask && c.IR.Inst(mask.Args[0]).Op == ssa.Context {
			return and.Args[0]
		}
	}
	return ssa.None
}

// checkMasked checks v if it is an access through the mask, which alone would keep it
// within the reservation but not within the memory.
func (c *checker) checkMasked(v ssa.Value) error {
	inst := c.IR.Inst(v)
	if inst.Op.Class() != ssa.ClassAccess || inst.Space() != ssa.FirstMemory || c.unmasked(inst.Args[0]) == ssa.None {
		return nil
	}
	address, end := c.peel(c.unmasked(inst.Args[0]))
	end += inst.Imm + uint64(inst.Shape.Size())
	if !slices.ContainsFunc(c.reaches[address], func(r reach) bool { return r.end >= end && c.precedes(r.place, v) }) {
		return fmt.Errorf("no check covers the %d bytes from v%d on", end, address)
	}
	return nil
}
