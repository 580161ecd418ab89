package legalize

import "github.com/tamarack/tamarack/internal/ssa"

// FoldOffsets moves a constant below limit from the address of an access into its offset.
//
// The sum in an address wraps around, but the sum with an offset does not. The two differ only
// for a result below the constant. So where addresses have 32 bits, the first limit bytes of
// memory must hold nothing.
func FoldOffsets(f *ssa.Func, limit uint64) {
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			access := f.Inst(v)
			if !access.Op.HasAddress() {
				continue
			}
			base, c := splitConstant(f, access.Args[0])
			if c < limit && access.Imm < MaxOffset-c {
				access.Args[0] = base
				access.Imm += c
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
