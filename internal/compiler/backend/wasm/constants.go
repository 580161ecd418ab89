package wasm

import (
	"cmp"
	"slices"

	"github.com/tamarack/tamarack/internal/ssa"
)

// A sharedConstant is a long constant that is written once and kept in a local.
type sharedConstant struct {
	home int32 // the block that dominates its uses
	v    ssa.Value
}

// shareConstants picks the constants that are shorter to get than to repeat.
func (b *Backend) shareConstants() {
	const localAccess = 2
	b.shared = b.shared[:0]
	for id, operations := range b.byBlock {
		for _, op := range part(b.operations, operations) {
			if op.placed {
				continue
			}
			for _, v := range part(b.operands, op.operands) {
				info := &b.values[v]
				if !info.constant || info.uses < 2 || b.constant(v).size() <= localAccess {
					continue
				}
				if info.pending++; info.pending == 1 {
					info.block = int32(id)
					b.shared = append(b.shared, sharedConstant{v: v})
				}
				info.block = b.commonDominator(info.block, int32(id))
			}
		}
	}
	kept := b.shared[:0]
	for _, c := range b.shared {
		info := &b.values[c.v]
		saved := int(info.pending-1)*(b.constant(c.v).size()-localAccess) - 2*localAccess
		if info.pending = 0; saved > 0 {
			info.constant, kept = false, append(kept, sharedConstant{info.block, c.v})
		}
	}
	b.shared = kept
	slices.SortStableFunc(b.shared, func(x, y sharedConstant) int { return cmp.Compare(x.home, y.home) })
}
