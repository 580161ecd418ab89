package legalize

import (
	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// The stack maps of an object are exact, so the back end has no cheaper way for a
// function that keeps very many references alive through very many calls or blocks.

// edgesPerLocation is what an entry in a stack map costs, in edges that a reference crosses.
const edgesPerLocation = 4

// A place is a point in a block, by the number of its calls that come before.
type place struct {
	block *ssa.Block
	calls int
}

// A lifetime is where a reference is defined and used.
type lifetime struct {
	def  place
	uses []place
}

// PayForReferences spends from f's budget on each call and each edge that a reference
// is live across. It changes nothing, and comes just before the back end.
func PayForReferences(f *ssa.Func) {
	lifetimes, ends := lifetimesOf(f)
	// reached says how far into each block the reference of an index is live.
	reached := make([]struct{ index, calls int }, len(f.Blocks))
	var work []place
	for index := 1; index < len(lifetimes); index++ {
		def := lifetimes[index].def
		reached[def.block.ID].index, reached[def.block.ID].calls = index, def.calls
		for work = append(work, lifetimes[index].uses...); len(work) > 0; {
			at := container.Pop(&work)
			known := &reached[at.block.ID]
			if known.index != index {
				known.index, known.calls = index, 0
				f.Meter.Spend(budget.LiveReferences, len(at.block.Preds))
				for _, e := range at.block.Preds {
					work = append(work, ends[e.Block.ID])
				}
			}
			f.Meter.Spend(budget.LiveReferences, edgesPerLocation*(at.calls-known.calls))
			known.calls = max(known.calls, at.calls)
		}
	}
}

// lifetimesOf returns those of f's references from index 1 on, and the end of each block.
func lifetimesOf(f *ssa.Func) (lifetimes []lifetime, ends []place) {
	lifetimes, ends = make([]lifetime, 1), make([]place, len(f.Blocks))
	isReference := func(v ssa.Value) bool { return f.TypeOf(v) == ssa.HostRef && f.Inst(v).Op != ssa.Const }
	indices := map[ssa.Value]int{}
	of := func(v ssa.Value) *lifetime {
		if indices[v] == 0 {
			indices[v], lifetimes = len(lifetimes), append(lifetimes, lifetime{})
		}
		return &lifetimes[indices[v]]
	}
	for _, b := range f.Blocks {
		at := place{block: b}
		for _, v := range b.Insts {
			op := f.Inst(v).Op
			for _, arg := range f.Args(v) {
				if op != ssa.Phi && isReference(arg) {
					used := of(arg)
					used.uses = append(used.uses, at)
				}
			}
			if isReference(v) {
				of(v).def = at
			} else if op.Has(ssa.IsCall) {
				at.calls++
			}
		}
		ends[b.ID] = at
	}
	for _, b := range f.Blocks {
		for _, phi := range f.Phis(b) {
			for i, arg := range f.Args(phi) {
				if isReference(arg) {
					used := of(arg)
					used.uses = append(used.uses, ends[b.Preds[i].Block.ID])
				}
			}
		}
	}
	return lifetimes, ends
}
