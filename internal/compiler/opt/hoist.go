package opt

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// Loop-invariant code motion moves an instruction to a loop's preheader, the block that jumps
// to the loop's header from outside. The instruction's operands must be defined before the loop,
// and the loop must not write what it reads. No preheader is created for a loop that lacks one.

// maxLoopsLeft bounds how many loops one instruction is moved out of.
const maxLoopsLeft = 4

// hoist returns the block in which v belongs: the current one, or the preheader of a loop in
// which v is invariant.
func (o *Optimizer) hoist(v ssa.Value) *ssa.Block {
	home := o.block
	if !o.enabled(Hoist) || o.graph.LoopOf(home.ID) == cfg.NoLoop {
		return home
	}
	for range o.loopsToLeave(o.Inst(v)) {
		before := o.preheader(o.graph.LoopOf(home.ID), v)
		if before == nil || o.graph.Freq[before.ID] >= o.graph.Freq[home.ID] {
			break
		}
		home = before
	}
	return home
}

// loopsToLeave returns how many loops inst may be moved out of, if it is invariant in them.
func (o *Optimizer) loopsToLeave(inst *ssa.Inst) int {
	switch {
	case inst.Op.Has(hasIdentity), inst.Op.Has(ssa.Reads) && !o.isReusableRead(inst):
		return 0
	case o.isBetterRecomputed(inst):
		return 0
	case isSpeculable(inst):
		return maxLoopsLeft
	case !o.effectSeen && o.graph.IsHeader(o.block):
		// It runs whenever the loop is entered, and before any effect. So it traps in the
		// preheader exactly when it would have trapped here.
		return 1
	}
	return 0
}

// isSpeculable reports whether inst may run where the program would not run it.
func isSpeculable(inst *ssa.Inst) bool {
	if inst.Op == ssa.Load {
		space := inst.Space()
		return space == ssa.SpaceFixed || space == ssa.SpaceRuntime || space == ssa.SpaceGlobal
	}
	return !inst.Op.Has(ssa.Traps)
}

// findPreheaders finds the preheader of each reducible loop: the header's immediate dominator,
// if that ends in a jump. This must be done before the walk. Folding turns branches into
// jumps, and with the loops out of date, such a block could be mistaken for a preheader.
func (o *Optimizer) findPreheaders() {
	o.preheaders = container.Zeroed(o.preheaders, len(o.graph.Loops))
	for id, loop := range o.graph.Loops {
		if loop.Header == nil || loop.Irreducible {
			continue
		}
		if before := o.graph.Idom(loop.Header); o.Insts[before.Terminator()].Op == ssa.Jump {
			o.preheaders[id] = before
		}
	}
}

// preheader returns a loop's preheader, or nil if it has none or v should stay in the loop.
func (o *Optimizer) preheader(id cfg.LoopID, v ssa.Value) *ssa.Block {
	before := o.preheaders[id]
	if before == nil {
		return nil
	}
	// This loop has calls. A value that is live across them would sit in a stack slot and cost
	// a load anyway, and the bits of a reference would go stale. Only checks gain from leaving.
	if o.loopWrites[id] == everyRegion && !o.Insts[v].Op.Has(ssa.Traps) {
		return nil
	}
	for _, arg := range o.Args(v) {
		if !o.graph.Dominates(o.info(arg).block, before.ID) {
			return nil
		}
	}
	if inst := o.Inst(v); inst.Op.Has(ssa.Reads) {
		if region, _ := regionOf(inst); o.loopWrites[id]&(1<<region) != 0 {
			return nil
		}
	}
	return before
}
