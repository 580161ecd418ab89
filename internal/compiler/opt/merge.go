package opt

import "github.com/tamarack/tamarack/internal/ssa"

// MergeBlocks drops the blocks that nothing reaches and the phis that have only
// one value, and joins each block to a successor that only it leads to.
func (o *Optimizer) MergeBlocks(f *ssa.Func) {
	o.Func = f
	o.graph.Sort(f)
	aliased := false
	for _, b := range f.Blocks {
		for _, phi := range f.Phis(b) {
			if only, ok := f.OnlyValue(f.Args(phi), phi); ok && only != ssa.None {
				f.Replace(phi, only)
				aliased = true
			}
		}
	}
	if aliased {
		f.DropAliases()
	}
	o.blocks = o.blocks[:0]
	for _, b := range f.Blocks {
		if len(b.Insts) == 0 {
			continue // joined to an earlier one
		}
		for f.Insts[b.Terminator()].Op == ssa.Jump && len(b.Succs[0].Block.Preds) == 1 {
			next := b.Succs[0].Block
			b.Insts = append(b.Insts[:len(b.Insts)-1], next.Insts...)
			b.Succs, b.Cold = b.Succs[:0], b.Cold || next.Cold
			next.Insts = next.Insts[:0]
			next.MoveSuccs(b)
		}
		o.blocks = append(o.blocks, b)
	}
	f.SetBlocks(o.blocks)
}
