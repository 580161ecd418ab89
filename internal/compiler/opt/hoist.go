package opt

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// maxLoopsLeft bounds how many loops one instruction is moved out of.
const maxLoopsLeft = 4

// hoist returns the block in which v belongs: the current one, or the block
// before a loop in which v would always come out the same.
func (o *Optimizer) hoist(v ssa.Value) *ssa.Block {
	home, inst := o.block, o.Inst(v)
	if o.switches&Hoist == 0 || o.graph.LoopOf(home.ID) == cfg.NoLoop ||
		inst.Op.Has(ssa.Writes|ssa.Safepoint|ssa.Pinned) || inst.Op.Has(ssa.Reads) && !o.isReusableRead(inst) {
		return home
	}
	// What cannot run just anywhere may still leave a loop whose header it opens.
	limit := maxLoopsLeft
	if !isSpeculable(inst) {
		if limit = 1; o.effectSeen || !o.graph.IsHeader(home) {
			return home
		}
	}
	if o.isCheap(inst) && inst.Shape != ssa.Ref {
		return home
	}
	for range limit {
		before := o.preheader(o.graph.LoopOf(home.ID), v)
		if before == nil || o.graph.Freq[before.ID] >= o.graph.Freq[home.ID] {
			break
		}
		home = before
	}
	return home
}

// isSpeculable reports whether inst may run where the program would not run it.
func isSpeculable(inst *ssa.Inst) bool {
	if inst.Op == ssa.Load {
		return inst.Space() == ssa.SpaceFixed || inst.Space() == ssa.SpaceRuntime || inst.Space() == ssa.SpaceGlobal
	}
	return !inst.Op.Has(ssa.Traps)
}

// findPreheaders finds for each loop the block that does nothing after it but
// enter the loop, and is the only way in. That must precede the folding of
// branches, which can make a block seem so while the loops are out of date.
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

// preheader returns a loop's preheader, if it has one and v does not depend on
// the loop.
func (o *Optimizer) preheader(id cfg.LoopID, v ssa.Value) *ssa.Block {
	before := o.preheaders[id]
	if before == nil {
		return nil
	}
	// Across calls a value would sit in a stack slot, and cost a load anyway. The
	// bits of a reference would go stale there.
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
