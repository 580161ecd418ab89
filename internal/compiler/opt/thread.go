package opt

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// ThreadJumps bypasses blocks that hold nothing but a phi and a branch on it. A predecessor
// that gives the phi a constant is sent straight to where the branch would go. Inlined
// predicates and lowered type tests leave such blocks.
//
// It needs a function without aliases or dead code, in any block order. If it finds such a
// block it ends with MergeBlocks, and leaves what that does. Otherwise it changes nothing.
func (o *Optimizer) ThreadJumps(f *ssa.Func) {
	o.Func = f
	o.blocks = o.blocks[:0]
	for _, b := range f.Blocks {
		if o.onlyBranchesOnPhi(b) {
			o.blocks = append(o.blocks, b)
		}
	}
	if len(o.blocks) == 0 {
		return
	}
	o.markOtherUses()
	for _, b := range o.blocks {
		// A phi with another use would need new phis wherever the paths meet again.
		if phi := b.Insts[0]; !o.marked[phi] {
			o.bypass(b)
		}
	}
	o.MergeBlocks(f)
}

func (o *Optimizer) onlyBranchesOnPhi(b *ssa.Block) bool {
	if len(b.Insts) != 2 || len(b.Succs) != 2 {
		return false
	}
	first, last := b.Insts[0], o.Inst(b.Insts[1])
	return last.Op == ssa.Branch && last.Args[0] == first && o.Insts[first].Op == ssa.Phi
}

// markOtherUses marks the values that have a use other than the branch of a block that holds
// only the value and that branch.
func (o *Optimizer) markOtherUses() {
	o.marked = container.Zeroed(o.marked, len(o.Insts))
	for _, b := range o.Blocks {
		for _, v := range b.Insts {
			loneBranch := len(b.Insts) == 2 && o.Insts[v].Op == ssa.Branch
			for _, arg := range o.Args(v) {
				if !loneBranch || arg != b.Insts[0] {
					o.marked[arg] = true
				}
			}
		}
	}
}

// Moving an edge copies all operands of its new target's phis. These limits keep that linear.
const (
	maxMovedEdges  = 8  // from one block
	maxTargetPreds = 64 // of a target that has phis
)

// bypass redirects the predecessors of b that decide its branch.
func (o *Optimizer) bypass(b *ssa.Block) {
	phi := b.Insts[0]
	moved := 0
	// Removing an edge gives its index to the last one, so go from the last to the first.
	for i := len(b.Preds) - 1; i >= 0 && moved < maxMovedEdges; i-- {
		cond, known := o.Scalar(o.Args(phi)[i])
		if !known {
			continue
		}
		from, to := b.Preds[i], b.Succs[0]
		if cond == 0 {
			to = b.Succs[1]
		}
		if to.Block != b && o.canRedirect(from.Block, to.Block) {
			o.RemovePred(b, int32(i))
			o.Redirect(from, to)
			moved++
		}
	}
}

func (o *Optimizer) canRedirect(from, to *ssa.Block) bool {
	if op := o.Insts[from.Terminator()].Op; op != ssa.Jump && op != ssa.Branch {
		return false
	}
	return len(to.Preds) <= maxTargetPreds || len(o.Phis(to)) == 0
}
