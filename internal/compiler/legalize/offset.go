package legalize

import "github.com/tamarack/tamarack/internal/ssa"

// FoldOffsets moves a constant below limit from the address of an access into its
// offset. The sum in an address wraps and the one with an offset does not, so the
// first limit bytes of memory must hold nothing, unless addresses have 64 bits.
func FoldOffsets(f *ssa.Func, limit uint64) {
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			access := f.Inst(v)
			if !access.Op.HasAddress() {
				continue
			}
			if base, c := splitConstant(f, access.Args[0]); c < limit && access.Imm < MaxOffset-c {
				access.Args[0], access.Imm = base, access.Imm+c
			}
		}
	}
}

// MaxOffset bounds the offsets that every back end takes.
const MaxOffset = 1 << 31

// splitConstant returns a value and a constant whose sum is x.
func splitConstant(f *ssa.Func, x ssa.Value) (ssa.Value, uint64) {
	if sum := f.Inst(x); sum.Op == ssa.Add {
		if c, ok := f.Scalar(sum.Args[1]); ok {
			return sum.Args[0], c
		}
	}
	return x, 0
}
