package opt

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// ThreadJumps finds blocks that only branch on a phi, and sends each predecessor
// that brings a constant straight to where the branch would go. Inlined predicates
// and lowered type tests leave such blocks. f must hold no aliases or dead code.
func (o *Optimizer) ThreadJumps(f *ssa.Func) {
	o.Func, o.blocks = f, o.blocks[:0]
	for _, b := range f.Blocks {
		if len(b.Insts) == 2 && len(b.Succs) == 2 && o.branchesOnPhi(b) {
			o.blocks = append(o.blocks, b)
		}
	}
	if len(o.blocks) == 0 {
		return
	}
	// A phi with another use would need new phis wherever the paths meet again.
	o.live = container.Zeroed(o.live, len(f.Insts))
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			for _, arg := range f.Args(v) {
				o.live[arg] = o.live[arg] || f.Insts[v].Op != ssa.Branch || arg != b.Insts[0] || len(b.Insts) != 2
			}
		}
	}
	for _, b := range o.blocks {
		if !o.live[b.Insts[0]] {
			o.thread(b)
		}
	}
	o.MergeBlocks(f)
}

func (o *Optimizer) branchesOnPhi(b *ssa.Block) bool {
	branch := o.Inst(b.Terminator())
	return branch.Op == ssa.Branch && branch.Args[0] == b.Insts[0] && o.Insts[b.Insts[0]].Op == ssa.Phi
}

// Moving an edge copies all operands of its new target's phis. So these bound the edges moved
// from one block, and the edges that such a target may have.
const maxThreaded, maxJoined = 8, 64

func (o *Optimizer) thread(b *ssa.Block) {
	moved := 0
	for i := len(b.Preds) - 1; i >= 0 && moved < maxThreaded; i-- {
		from := b.Preds[i]
		cond, known := o.Scalar(o.Args(b.Insts[0])[i])
		to := b.Succs[0]
		if cond == 0 {
			to = b.Succs[1]
		}
		if op := o.Insts[from.Block.Terminator()].Op; !known || to.Block == b || op != ssa.Jump && op != ssa.Branch {
			continue
		}
		if len(to.Block.Preds) > maxJoined && len(o.Phis(to.Block)) > 0 {
			continue
		}
		o.RemovePred(b, int32(i))
		o.Redirect(from, to)
		moved++
	}
}
