package regalloc

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// resolveEdges gives each edge into a join the parallel move that turns the
// registers at its source into those that the join chose.
func (a *Allocator) resolveEdges() {
	a.FirstEdge = container.Sized(a.FirstEdge, len(a.blocks))
	edges := 0
	for _, b := range a.IR.Blocks {
		a.FirstEdge[b.ID] = uint32(edges)
		edges += len(b.Succs)
	}
	a.OnEdge = container.Zeroed(a.OnEdge, edges)
	for _, b := range a.Order[1:] {
		if !a.inherits(b) {
			a.resolveEdgesInto(b)
		}
	}
}

func (a *Allocator) resolveEdgesInto(b *ssa.Block) {
	for _, live := range a.liveInto(b) {
		a.values[live.value].mark = edgeMarkOf(b)
	}
	entry := a.blocks[b.ID].entry
	holders := a.snapshots[entry.holders:][:entry.occupied.Len()]
	next := 0
	for r := range entry.occupied.All {
		a.values[holders[next]].entryReg = r
		next++
	}
	for _, e := range b.Preds {
		start := len(a.pending)
		a.resolveEdge(b, e, holders)
		a.reportMemory()
		a.OnEdge[a.FirstEdge[e.Block.ID]+uint32(e.Index)] = a.pendingSince(start)
	}
	for _, v := range holders {
		a.values[v].entryReg = noReg
	}
}

// resolveEdge adds the moves of one edge into b, which has the given holders in its registers.
func (a *Allocator) resolveEdge(b *ssa.Block, e ssa.Edge, holders []ssa.Value) {
	start := len(a.pending)
	freq := a.Graph.EdgeFreq(e.Block, int(e.Index))
	entry := a.blocks[b.ID].entry
	liveIn := edgeMarkOf(b)
	a.restoreEdge(e)

	// Store what b expects to find in its slot.
	for r := range a.dirty.All {
		val := &a.values[a.holder[r]]
		if val.mark == liveIn && !entry.dirty.Has(val.entryReg) {
			a.pending = append(a.pending, a.spill(r, freq))
		}
	}
	// Fill b's registers, but for those of its phis.
	for _, v := range holders {
		val := &a.values[v]
		if val.mark == liveIn && val.reg != val.entryReg {
			a.addMove(v, val.entryReg.Loc())
		}
	}
	index := e.Block.Succs[e.Index].Index
	for _, phi := range a.IR.Phis(b) {
		a.resolvePhi(phi, a.IR.Args(phi)[index], freq)
	}

	a.releaseAll()
	for i := start; i < len(a.pending); i++ {
		a.pending[i].parallel = true
	}
}

// resolvePhi adds the move, if one is needed, that gives phi the value of arg.
func (a *Allocator) resolvePhi(phi, arg ssa.Value, freq float32) {
	val := &a.values[phi]
	from := a.values[arg].reg
	switch {
	case val.entryUrgency == 0 && !val.banished:
		// Nothing uses it.
	case val.entryReg != noReg:
		if from != val.entryReg {
			a.addMove(arg, val.entryReg.Loc())
		}
	case a.root(arg) != a.root(phi):
		a.addMove(arg, a.slotOf(phi))
	case a.dirty.Has(from):
		// They share a slot, so an ordinary spill does it.
		a.pending = append(a.pending, a.spill(from, freq))
	}
}
