package legalize

import (
	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// The stack maps of an object are exact: each call lists every reference that is live across it.
// So their size, and the back end's work, grow with references times calls and blocks. This file
// charges the budget for that product before the back end starts.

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

// A reach says that a reference is live in a block from its start, or its definition there, until
// so many calls have passed.
type reach struct{ reference, calls int }

// PayForReferences spends from f's budget on each call and each edge that a reference
// is live across. It changes nothing, and comes just before the back end.
//
// For each reference it walks backwards from the uses to the definition.
func PayForReferences(f *ssa.Func) {
	lifetimes, ends := lifetimesOf(f)
	reached := make([]reach, len(f.Blocks)) // an entry for another reference counts as none
	var work []place
	for reference := 1; reference < len(lifetimes); reference++ {
		def := lifetimes[reference].def
		reached[def.block.ID] = reach{reference, def.calls}
		work = append(work, lifetimes[reference].uses...)
		for len(work) > 0 {
			at := container.Pop(&work)
			known := &reached[at.block.ID]
			if known.reference != reference {
				*known = reach{reference: reference}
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
	lifetimes = make([]lifetime, 1)
	ends = make([]place, len(f.Blocks))
	isReference := func(v ssa.Value) bool { return f.TypeOf(v) == ssa.HostRef && f.Inst(v).Op != ssa.Const }
	indices := map[ssa.Value]int{}
	lifetimeOf := func(v ssa.Value) *lifetime {
		if indices[v] == 0 {
			indices[v] = len(lifetimes)
			lifetimes = append(lifetimes, lifetime{})
		}
		return &lifetimes[indices[v]]
	}
	noteUse := func(v ssa.Value, at place) {
		if isReference(v) {
			used := lifetimeOf(v)
			used.uses = append(used.uses, at)
		}
	}
	for _, b := range f.Blocks {
		at := place{block: b}
		for _, v := range b.Insts {
			op := f.Inst(v).Op
			if op != ssa.Phi {
				for _, arg := range f.Args(v) {
					noteUse(arg, at)
				}
			}
			if isReference(v) {
				lifetimeOf(v).def = at
			} else if op.Has(ssa.IsCall) {
				at.calls++
			}
		}
		ends[b.ID] = at
	}
	// A phi uses each operand at the end of the matching predecessor.
	for _, b := range f.Blocks {
		for _, phi := range f.Phis(b) {
			for i, arg := range f.Args(phi) {
				noteUse(arg, ends[b.Preds[i].Block.ID])
			}
		}
	}
	return lifetimes, ends
}
