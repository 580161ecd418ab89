package regalloc

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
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
		if a.inherits(b) {
			continue
		}
		for _, live := range a.liveInto(b) {
			a.values[live.value].stamp = -b.ID
		}
		entry := a.blocks[b.ID].entry
		holders := a.snapshots[entry.holders:][:entry.occupied.Len()]
		rest := holders
		for r := range entry.occupied.All {
			a.values[rest[0]].entryReg, rest = r, rest[1:]
		}
		for _, e := range b.Preds {
			start := len(a.pending)
			a.resolveEdge(b, e, holders)
			a.weigh()
			a.OnEdge[a.FirstEdge[e.Block.ID]+uint32(e.Index)] = mach.Range{Start: uint32(start), End: uint32(len(a.pending))}
		}
		for _, v := range holders {
			a.values[v].entryReg = noReg
		}
	}
}

func (a *Allocator) resolveEdge(b *ssa.Block, e ssa.Edge, holders []ssa.Value) {
	start, freq, entry := len(a.pending), a.Graph.EdgeFreq(e.Block, int(e.Index)), a.blocks[b.ID].entry
	a.restoreEdge(e)
	for r := range a.dirty.All {
		if val := &a.values[a.holder[r]]; val.stamp == -b.ID && !entry.dirty.Has(val.entryReg) {
			a.pending = append(a.pending, a.spill(r, freq))
		}
	}
	for _, v := range holders {
		if val := &a.values[v]; val.stamp == -b.ID && val.reg != val.entryReg {
			a.pending = append(a.pending, move{from: a.locate(v), to: val.entryReg.Loc(), value: v})
		}
	}
	index := e.Block.Succs[e.Index].Index
	for _, phi := range a.IR.Phis(b) {
		arg := a.IR.Args(phi)[index]
		switch val, from := &a.values[phi], a.values[arg].reg; {
		case val.entryUrgency == 0 && !val.banished:
		case val.entryReg != noReg:
			if from != val.entryReg {
				a.pending = append(a.pending, move{from: a.locate(arg), to: val.entryReg.Loc(), value: arg})
			}
		case a.root(arg) != a.root(phi):
			a.pending = append(a.pending, move{from: a.locate(arg), to: a.slotOf(phi), value: arg})
		case a.dirty.Has(from):
			a.pending = append(a.pending, a.spill(from, freq))
		}
	}
	a.releaseAll()
	for i := start; i < len(a.pending); i++ {
		a.pending[i].parallel = true
	}
}
