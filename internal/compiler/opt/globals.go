package opt

import "github.com/tamarack/tamarack/internal/ssa"

// DropOverwrittenGlobals removes a global.set that is followed, in its block, by another to
// the same global, with no read, write or possible trap between the two.
//
// It needs a function without aliases, in any block order. It leaves no aliases, and does not
// change the blocks. The values that were stored may become dead code.
func (o *Optimizer) DropOverwrittenGlobals(f *ssa.Func) {
	for _, b := range f.Blocks {
		unobserved := ssa.None // the latest global.set, while nothing can have seen its effect
		for _, v := range b.Insts {
			inst := f.Inst(v)
			switch {
			case inst.Op == ssa.GlobalSet:
				if unobserved != ssa.None && f.Inst(unobserved).Aux == inst.Aux {
					// Nothing uses a set, so making it an alias only marks it for removal.
					f.Replace(unobserved, f.Inst(unobserved).Args[0])
				}
				unobserved = v
			case inst.Op.Has(ssa.Reads | ssa.Writes | ssa.Traps):
				unobserved = ssa.None
			}
		}
	}
	f.DropAliases()
}
