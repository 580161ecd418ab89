package verify

import (
	"slices"

	"github.com/tamarack/tamarack/internal/ssa"
)

// contents checks that b lists valid instructions that no other place lists, and records their places.
func (c *checker) contents(b *ssa.Block) *Error {
	if int(b.ID) != c.index {
		return c.fail("its ID is %d", b.ID)
	}
	if len(b.Insts) == 0 {
		return c.fail("it is empty")
	}
	for i, v := range b.Insts {
		if v == ssa.None || int(v) >= len(c.f.Insts) {
			return c.fail("instruction %d is the value %d, which does not exist", i, v)
		}
		switch inst := c.f.Inst(v); {
		case inst.Op == ssa.Invalid, inst.Op >= ssa.NumOps, inst.Type >= ssa.NumTypes, inst.Shape >= ssa.NumTypes:
			return c.fail("instruction %d has no valid operation and type", i)
		case inst.Op.Floats():
			return c.fail("instruction %d is a %v, which belongs to no block", i, inst.Op)
		case c.places[v].block != nil:
			return c.fail("instruction %d, a %v, is also in %s", i, inst.Op, c.label(c.places[v].block))
		}
		c.places[v] = place{b, i}
	}
	return nil
}

// has reports whether b is a block of the function.
func (c *checker) has(b *ssa.Block) bool {
	if b == nil || b.ID < 0 {
		return false
	}
	return int(b.ID) < len(c.f.Blocks) && c.f.Blocks[b.ID] == b
}

// edges checks that the two ends of each of b's edges agree.
func (c *checker) edges(b *ssa.Block) *Error {
	leadsBack := func(edges []ssa.Edge, at int32, i int) bool {
		return at >= 0 && int(at) < len(edges) && edges[at] == ssa.Edge{Block: b, Index: int32(i)}
	}
	for i, e := range b.Succs {
		if !c.has(e.Block) {
			return c.fail("successor %d is not a block of the function", i)
		}
		if !leadsBack(e.Block.Preds, e.Index, i) {
			return c.fail("successor %d, %s, does not have it as predecessor %d", i, c.label(e.Block), e.Index)
		}
	}
	for i, e := range b.Preds {
		if !c.has(e.Block) {
			return c.fail("predecessor %d is not a block of the function", i)
		}
		if !leadsBack(e.Block.Succs, e.Index, i) {
			return c.fail("predecessor %d, %s, does not have it as successor %d", i, c.label(e.Block), e.Index)
		}
	}
	if c.index == 0 && len(b.Preds) > 0 {
		return c.fail("the entry block has the predecessor %s", c.label(b.Preds[0].Block))
	}
	return nil
}

// terminator checks that b ends with one, and has the successors that it needs.
func (c *checker) terminator(b *ssa.Block) *Error {
	last := len(b.Insts) - 1
	want := 0
	switch op := c.f.Inst(b.Terminator()).Op; {
	case !op.Has(ssa.Terminator):
		return c.failAt(last, "the block does not end with a terminator")
	case op == ssa.Switch:
		return c.cases(b)
	case op == ssa.Jump:
		want = 1
	case op == ssa.Branch, op == ssa.Invoke:
		want = 2
	}
	if len(b.Succs) != want {
		return c.failAt(last, "it has %d successors, not %d", len(b.Succs), want)
	}
	return nil
}

// cases checks the table of the Switch that ends b against b's successors.
func (c *checker) cases(b *ssa.Block) *Error {
	last := len(b.Insts) - 1
	cases := c.f.Cases(b.Terminator())
	if len(cases) == 0 {
		return c.failAt(last, "it has no cases")
	}
	used := make([]bool, len(b.Succs))
	for i, succ := range cases {
		if succ >= uint32(len(used)) {
			return c.failAt(last, "case %d names successor %d of %d", i, succ, len(used))
		}
		used[succ] = true
	}
	if i := slices.Index(used, false); i >= 0 {
		return c.failAt(last, "no case leads to the successor %s", c.label(b.Succs[i].Block))
	}
	seen := make(map[*ssa.Block]bool, len(b.Succs))
	for _, e := range b.Succs {
		if seen[e.Block] {
			return c.failAt(last, "%s is a successor twice", c.label(e.Block))
		}
		seen[e.Block] = true
	}
	return nil
}

func (c *checker) invokes(b *ssa.Block) bool { return c.f.Inst(b.Terminator()).Op == ssa.Invoke }

// handlesInvoke reports whether b's first predecessor leads to it when a call throws.
func (c *checker) handlesInvoke(b *ssa.Block) bool {
	return len(b.Preds) > 0 && b.Preds[0].Index == 1 && c.invokes(b.Preds[0].Block)
}

// placement checks the operations that may only stand in certain places. Aliases do not count.
func (c *checker) placement(b *ssa.Block) *Error {
	previous := ssa.Invalid // the operation before
	call := ssa.None        // the latest call, while only its results have followed
	var results uint64      // how many have
	for i, v := range b.Insts {
		inst := c.f.Inst(v)
		amongParams := c.index == 0 && (previous == ssa.Invalid || previous == ssa.Param)
		amongPhis := previous == ssa.Invalid || previous == ssa.Phi
		isNextResult := call != ssa.None && inst.Args[0] == call && inst.Imm == results
		switch op := inst.Op; {
		case op == ssa.Alias:
			continue
		case op == ssa.Allocate:
			return c.failAt(i, "only call_runtime can allocate")
		case op.Has(ssa.Terminator) && i != len(b.Insts)-1:
			return c.failAt(i, "a terminator must end its block")
		case op == ssa.Param && !amongParams:
			return c.failAt(i, "a param must lead the entry block")
		case op == ssa.Phi && !amongPhis:
			return c.failAt(i, "a phi must lead its block")
		case op == ssa.Phi && len(c.f.Args(v)) != len(b.Preds):
			return c.failAt(i, "it has %d operands for %d predecessors", len(c.f.Args(v)), len(b.Preds))
		case op == ssa.Caught && (!amongPhis || !c.handlesInvoke(b)):
			return c.failAt(i, "caught must lead the handler of an invoke")
		case op == ssa.Result && !isNextResult:
			return c.failAt(i, "the results of a call must follow it, in order")
		case op == ssa.Invoke && call == ssa.None:
			return c.failAt(i, "an invoke must follow a call and its results")
		case op == ssa.Invoke && len(b.Succs[1].Block.Preds) != 1:
			return c.failAt(i, "its handler has other predecessors")
		case op == ssa.Result:
			results++
		case op.Has(ssa.IsCall):
			call = v
			results = 0
		default:
			call = ssa.None
		}
		previous = inst.Op
	}
	return nil
}
