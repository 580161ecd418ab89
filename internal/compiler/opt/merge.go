package opt

import "github.com/tamarack/tamarack/internal/ssa"

// MergeBlocks simplifies the control-flow graph. It drops unreachable blocks and phis that
// have only one value, and joins each block with a successor that no other block leads to.
//
// It needs a function without aliases, in any block order. It leaves no aliases, and the
// blocks sorted. It may leave dead code.
func (o *Optimizer) MergeBlocks(f *ssa.Func) {
	o.Func = f
	o.graph.Sort(f)
	o.removeTrivialPhis()
	o.blocks = o.blocks[:0]
	for _, b := range f.Blocks {
		if len(b.Insts) == 0 {
			continue // an earlier block has absorbed it
		}
		for f.Insts[b.Terminator()].Op == ssa.Jump && len(b.Succs[0].Block.Preds) == 1 {
			absorbSuccessor(b)
		}
		o.blocks = append(o.blocks, b)
	}
	f.SetBlocks(o.blocks)
}

func (o *Optimizer) removeTrivialPhis() {
	removed := false
	for _, b := range o.Blocks {
		for _, phi := range o.Phis(b) {
			if only, ok := o.OnlyValue(o.Args(phi), phi); ok && only != ssa.None {
				o.Replace(phi, only)
				removed = true
			}
		}
	}
	if removed {
		o.DropAliases()
	}
}

// absorbSuccessor replaces the jump that ends b with the block that it leads to, and empties that.
func absorbSuccessor(b *ssa.Block) {
	next := b.Succs[0].Block
	b.Insts = append(b.Insts[:len(b.Insts)-1], next.Insts...)
	b.Cold = b.Cold || next.Cold
	b.Succs = b.Succs[:0]
	next.Insts = next.Insts[:0]
	next.MoveSuccs(b)
}
