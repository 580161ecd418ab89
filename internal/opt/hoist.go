package opt

import (
	"github.com/tamarack/tamarack/internal/cfg"
	"github.com/tamarack/tamarack/internal/container"
	"github.com/tamarack/tamarack/internal/ir"
)

// maxLoopsLeft bounds how many loops one instruction is moved out of.
const maxLoopsLeft = 4

// hoist returns the block in which v belongs: the current one, or the block
// before a loop in which v would always come out the same.
func (o *Optimizer) hoist(v ir.Value) *ir.Block {
	home, inst := o.block, o.Inst(v)
	if o.switches&Hoist == 0 || o.graph.LoopOf(home.ID) == cfg.NoLoop ||
		inst.Op.Has(ir.Writes|ir.Safepoint|ir.Pinned) || inst.Op.Has(ir.Reads) && !o.isReusableRead(inst) {
		return home
	}
	// What cannot run just anywhere may still leave a loop whose header it opens.
	limit := maxLoopsLeft
	if !isSpeculable(inst) {
		if limit = 1; o.effectSeen || !o.graph.IsHeader(home) {
			return home
		}
	}
	if o.isCheap(inst) && inst.Shape != ir.Ref {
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
func isSpeculable(inst *ir.Inst) bool {
	if inst.Op == ir.Load {
		return inst.Space() == ir.SpaceFixed || inst.Space() == ir.SpaceRuntime || inst.Space() == ir.SpaceGlobal
	}
	return !inst.Op.Has(ir.Traps)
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
		if before := o.graph.Idom(loop.Header); o.Insts[before.Terminator()].Op == ir.Jump {
			o.preheaders[id] = before
		}
	}
}

// preheader returns a loop's preheader, if it has one and v does not depend on
// the loop.
func (o *Optimizer) preheader(id cfg.LoopID, v ir.Value) *ir.Block {
	before := o.preheaders[id]
	if before == nil {
		return nil
	}
	// Across calls a value would sit in a stack slot, and cost a load anyway. The
	// bits of a reference would go stale there.
	if o.loopWrites[id] == everyRegion && !o.Insts[v].Op.Has(ir.Traps) {
		return nil
	}
	for _, arg := range o.Args(v) {
		if !o.graph.Dominates(o.info(arg).block, before.ID) {
			return nil
		}
	}
	if inst := o.Inst(v); inst.Op.Has(ir.Reads) {
		if region, _ := regionOf(inst); o.loopWrites[id]&(1<<region) != 0 {
			return nil
		}
	}
	return before
}
