package sandbox

import (
	"fmt"
	"slices"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/ssa"
)

// The accesses here depend on a bounds check that is an instruction of its own. They are verified
// on the IR, since selection keeps the order of the check and the access.

// checkBulk verifies the ranges that v hands to a helper that copies or fills. Each must end within
// its memory, and its end must not have wrapped around.
func (c *checker) checkBulk(v ssa.Value) error {
	inst := c.IR.Inst(v)
	if inst.Op != ssa.Call {
		return nil
	}
	if inst.Index() != machcode.HelperMove && inst.Index() != machcode.HelperFill {
		return nil
	}
	addresses := c.IR.Args(v)[:1]
	count := c.IR.Args(v)[1]
	if inst.Index() == machcode.HelperMove {
		addresses = c.IR.Args(v)[:2]
		count = c.IR.Args(v)[2]
	}
	for _, address := range addresses {
		memory, start := c.splitHostAddress(address)
		if memory == noMemory {
			continue // an array or a table
		}
		end := c.add(start, count)
		mayWrap := start != ssa.None && c.IR.UpperBound(start) > ^c.IR.UpperBound(count)
		endsInside := c.holds(v, end, sum{lengthOf: memory + 1})
		if !endsInside || mayWrap && !c.holds(v, c.sumOf(count), end) {
			return fmt.Errorf("a range in memory %d is not checked", memory)
		}
	}
	return nil
}

// unmasked returns x if v is x & the context's address mask, which only checked code has, and else None.
func (c *checker) unmasked(v ssa.Value) ssa.Value {
	and := c.IR.Inst(v)
	if and.Op != ssa.And || !c.Context.HasChecks() {
		return ssa.None
	}
	mask := c.IR.Inst(and.Args[1])
	loadsMask := mask.Op == ssa.Load && mask.Imm == layout.MemoryMask
	if !loadsMask || c.IR.Inst(mask.Args[0]).Op != ssa.Context {
		return ssa.None
	}
	return and.Args[0]
}

// checkCovered verifies that a check covers v, if v is an access whose address is masked, or is in
// unguarded code. A mask alone keeps it within the reserved address space, but not within the memory.
func (c *checker) checkCovered(v ssa.Value) error {
	inst := c.IR.Inst(v)
	if inst.Op.Class() != ssa.ClassAccess || inst.Space() != ssa.FirstMemory {
		return nil
	}
	checked := c.unmasked(inst.Args[0])
	if c.lacksMask() {
		checked = inst.Args[0]
	}
	if checked == ssa.None {
		return nil
	}
	address, end := c.peel(checked)
	end += inst.Imm + uint64(inst.Shape.Size())
	if c.lacksMask() && c.needsNoCheck(address, end) {
		return nil
	}
	covers := func(r reach) bool { return r.end >= end && c.precedes(r.place, v) }
	if !slices.ContainsFunc(c.reaches[address], covers) {
		return fmt.Errorf("no check covers the %d bytes from v%d on", end, address)
	}
	return nil
}

// needsNoCheck reports whether end bytes from an address are within the minimum size of memory 0,
// or the address is one that an ssa.Bound has made, which checkCompared verifies.
func (c *checker) needsNoCheck(address ssa.Value, end uint64) bool {
	most := uint64(0)
	if address != ssa.None {
		most = c.IR.UpperBound(address)
	}
	withinMinimum := saturatingAdd(most, end) <= c.Memories[0].Min<<ordinaryPageShift
	return withinMinimum || c.IR.Inst(address).Op == ssa.Bound
}
