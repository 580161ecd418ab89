// Package check proves a register allocation right, knowing only the contract in
// package mach and nothing of the allocator.
//
// It runs the code symbolically. A state is a set of facts, "this location holds
// that value", and a block starts from the facts that all edges into it bring.
// Facts are only ever lost on the way to the fixed point, so the first use that
// misses its value is already a fault.
//
// An edge keeps only the facts about constants, the phis that it feeds, and the
// values live beyond it. That keeps states small. It also forgets the copies of
// a value from a loop's last trip, since no value is live into its definition.
package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Allocation returns the first fault that it finds in f's allocation.
func Allocation(f *mach.Func) error {
	c := checker{Func: f, now: state{f: f.IR}}
	if err := c.checkRules(); err != nil {
		return err
	}
	if err := cmp.Or(c.checkPinned(), c.findLiveness()); err != nil {
		return err
	}
	c.entries = make([]entry, len(f.IR.Blocks))
	c.entries[0] = entry{reached: true, changed: true}
	for again := true; again; {
		again = false
		for _, b := range f.IR.Blocks {
			if e := &c.entries[b.ID]; e.changed {
				e.changed, again = false, true
				if err := c.runBlock(b); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

type checker struct {
	*mach.Func
	liveness
	now          state
	entries      []entry // by block
	exit, thrown []fact  // at the end of the block being run, and as its call throws
}

// An entry is what holds at the start of a block.
type entry struct {
	facts            []fact
	reached, changed bool
}

func (c *checker) runBlock(b *ssa.Block) error {
	c.now.restore(c.entries[b.ID].facts)
	for i := c.Code[b.ID].Start; i < c.Code[b.ID].End; i++ {
		c.runMoves(c.MovesBefore(i))
		if err := c.runInst(b, i); err != nil {
			return atInst(b, i, err)
		}
	}
	c.exit = c.now.appendFacts(c.exit[:0])
	for i, e := range b.Succs {
		if i == 1 && c.invokes(b) {
			c.now.restore(c.thrown)
		} else if i > 0 {
			c.now.restore(c.exit)
		}
		c.runMoves(c.EdgeMoves(b, i))
		if c.entries[e.Block.ID].reached {
			c.meet(e)
		} else {
			c.reach(e)
		}
	}
	return nil
}

func (c *checker) runMoves(moves []mach.Move) {
	for _, m := range moves {
		if m.Swap {
			c.now.swap(m.From, m.To)
			continue
		}
		values := c.now.read(m.From, m.Type)
		if m.From.Kind() == mach.Constant || !m.From.IsReg() && !m.To.IsReg() {
			c.destroyScratch()
		}
		c.now.write(m.To, m.Type, values...)
	}
}

func (c *checker) destroyScratch() {
	for _, loc := range c.Convention.Scratch {
		if loc.IsReg() {
			c.now.destroy(loc.Reg().Set())
		}
	}
}

func (c *checker) runInst(b *ssa.Block, i uint32) error {
	inst := &c.Insts[i]
	operands := c.OperandsOf(inst)
	if err := c.findUses(operands, "is not there"); err != nil {
		return err
	}
	if copiesToTied(inst, operands) {
		to, from := operands[0], operands[1]
		t := c.IR.TypeOf(from.Value)
		c.now.write(to.Loc, t, c.now.read(from.Loc, t)...)
		if err := c.findUses(operands[2:], "is overwritten by the copy to the tied result"); err != nil {
			return err
		}
	}
	c.destroyScratch()
	if inst.Flags&mach.Call != 0 {
		if err := c.runCall(b, i); err != nil {
			return err
		}
	}
	for _, o := range operands {
		if o.Role != mach.Use {
			c.now.write(o.Loc, c.IR.TypeOf(o.Value), o.Value)
		}
	}
	return nil
}

// copiesToTied reports whether inst starts by copying operand 1 to its result.
func copiesToTied(inst *mach.Inst, operands []mach.Operand) bool {
	if len(operands) == 0 || operands[0].Constraint != mach.Tied || operands[0].Loc == operands[1].Loc {
		return false
	}
	return inst.Flags&mach.Commutes == 0 || len(operands) < 3 || operands[0].Loc != operands[2].Loc
}

func (c *checker) findUses(operands []mach.Operand, complaint string) error {
	for _, o := range operands {
		if o.Role == mach.Use && o.Value != ssa.None && !c.now.holds(o.Loc, o.Value) {
			return fmt.Errorf("v%d is read from %v but %s: %v", o.Value, o.Loc, complaint, c.now.describe(o.Loc, o.Value))
		}
	}
	return nil
}

// runCall applies what the callee, and the collector under it, may destroy.
func (c *checker) runCall(b *ssa.Block, i uint32) error {
	listed := slices.Clone(c.StackMap(i))
	slices.Sort(listed)
	for j, slot := range listed {
		if j > 0 && slot == listed[j-1] {
			return fmt.Errorf("the stack map lists %v twice", slot)
		}
		isLiveRef := func(v ssa.Value) bool {
			return c.IR.TypeOf(v).IsTraced() && (c.isConstant(v) || c.isLiveAfter(b, i, v))
		}
		if values := c.now.read(slot, ssa.HostRef); !c.Pinned && !slices.ContainsFunc(values, isLiveRef) {
			return fmt.Errorf("the stack map lists %v, which holds no live reference but %s", slot, names(values))
		}
	}
	c.now.destroy(^c.Convention.CalleeSaved)
	survivors := map[bool]memo[listID]{false: {}, true: {}}
	for f := range c.now.facts {
		// The collector leaves a reference stale unless it is listed, and may
		// rewrite a listed slot whatever else that is taken to hold.
		_, isListed := slices.BinarySearch(listed, f.loc)
		c.now.set(f.loc, survivors[isListed].derive(idOf(f.values), len(f.values), func() []ssa.Value {
			return without(f.values, func(v ssa.Value) bool { return !c.isConstant(v) && isListed != c.IR.TypeOf(v).IsTraced() })
		}))
		if f.loc.Kind() == mach.Outgoing {
			c.now.empty(f.loc)
		}
	}
	if c.Insts[i].Flags&mach.Throws != 0 {
		c.thrown = slices.DeleteFunc(c.now.appendFacts(c.thrown[:0]), func(f fact) bool { return f.loc.IsReg() })
	}
	return nil
}

// reach gives a block its facts from the first edge that is followed to it.
func (c *checker) reach(e ssa.Edge) {
	fed := map[ssa.Value][]ssa.Value{}
	for _, phi := range c.IR.Phis(e.Block) {
		arg := c.IR.Args(phi)[e.Index]
		fed[arg] = append(fed[arg], phi)
	}
	c.markOnly(c.liveIn[e.Block.ID])
	var facts []fact
	arriving := memo[listID]{}
	for f := range c.now.facts {
		values := arriving.derive(idOf(f.values), len(f.values)+len(fed[f.values[0]]), func() []ssa.Value {
			values := slices.Clip(without(f.values, func(v ssa.Value) bool { return !c.isMarked(v) && !c.isConstant(v) }))
			for _, v := range f.values {
				values = append(values, fed[v]...)
			}
			return values
		})
		if len(values) > 0 {
			facts = append(facts, fact{f.loc, values})
		}
	}
	c.entries[e.Block.ID] = entry{facts: facts, reached: true, changed: true}
}

// meet drops the facts of a block that the edge e does not bring.
func (c *checker) meet(e ssa.Edge) {
	to := &c.entries[e.Block.ID]
	common := memo[[2]listID]{}
	for i, f := range to.facts {
		brought := c.now.cell(f.loc).values
		to.facts[i].values = common.derive([2]listID{idOf(f.values), idOf(brought)}, len(f.values)+len(brought), func() []ssa.Value {
			c.markOnly(brought)
			return without(f.values, func(v ssa.Value) bool {
				if c.home[v] == e.Block {
					v = c.IR.Args(v)[e.Index]
				}
				return !c.isMarked(v)
			})
		})
		to.changed = to.changed || len(to.facts[i].values) != len(f.values)
	}
	to.facts = slices.DeleteFunc(to.facts, func(f fact) bool { return len(f.values) == 0 })
}

func (c *checker) isConstant(v ssa.Value) bool { return c.IR.Inst(v).Op == ssa.Const }

func (c *checker) invokes(b *ssa.Block) bool { return c.IR.Inst(b.Terminator()).Op == ssa.Invoke }

func atInst(b *ssa.Block, i uint32, err error) error {
	return fmt.Errorf("block %d, instruction %d: %w", b.ID, i, err)
}
