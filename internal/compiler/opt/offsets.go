package opt

import (
	"math"

	"github.com/tamarack/tamarack/internal/ssa"
)

// FoldProvenOffsets moves a constant from a 32-bit address into the access's offset, where an
// earlier access has shown that the sum does not wrap. That makes wasm code shorter.
//
// It needs a function without aliases. It leaves the blocks sorted, and the sums that it has
// bypassed as dead code.
func (o *Optimizer) FoldProvenOffsets(f *ssa.Func) {
	o.Func = f
	o.graph.Sort(f)
	o.graph.FindDominators()
	o.extents.Reset(f, &o.graph)
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			inst := f.Inst(v)
			hasAddress32 := inst.Op.IsPlainAccess() && f.TypeOf(inst.Args[0]) == ssa.I32
			if hasAddress32 && inst.Imm <= math.MaxInt32 {
				o.extents.FoldSum(inst, b)
				o.extents.Prove(inst, b)
			}
		}
	}
}
