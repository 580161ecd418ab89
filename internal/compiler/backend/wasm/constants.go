package wasm

import (
	"cmp"
	"slices"

	"github.com/tamarack/tamarack/internal/ssa"
)

// A sharedConstant is a long constant that is written once and kept in a local.
type sharedConstant struct {
	home int32 // the nearest block that dominates all its uses
	v    ssa.Value
}

// localAccessBytes is the usual size of a local.get, local.set or local.tee.
const localAccessBytes = 2

// shareConstants picks the constants that take fewer bytes to keep in a local than to repeat.
// It leaves them in b.shared, sorted by their home.
func (b *Backend) shareConstants() {
	b.findLongConstants()
	kept := b.shared[:0]
	for _, c := range b.shared {
		info := &b.values[c.v]
		repeats := int(info.pending - 1)
		info.pending = 0
		saved := repeats * (b.constant(c.v).size() - localAccessBytes)
		const cost = 2 * localAccessBytes // to set the local, and to get it for the first use
		if saved > cost {
			info.constant = false
			kept = append(kept, sharedConstant{info.block, c.v})
		}
	}
	b.shared = kept
	slices.SortStableFunc(b.shared, func(x, y sharedConstant) int { return cmp.Compare(x.home, y.home) })
}

// findLongConstants lists the candidates in b.shared. It borrows each one's pending to count its
// uses as an operand, and sets its block to the one that dominates them.
func (b *Backend) findLongConstants() {
	b.shared = b.shared[:0]
	for id, operations := range b.byBlock {
		for _, op := range part(b.operations, operations) {
			if op.done {
				continue
			}
			for _, v := range part(b.operands, op.operands) {
				info := &b.values[v]
				repeated := info.constant && info.uses >= 2
				if !repeated || b.constant(v).size() <= localAccessBytes {
					continue
				}
				if info.pending == 0 {
					info.block = int32(id)
					b.shared = append(b.shared, sharedConstant{v: v})
				}
				info.pending++
				info.block = b.commonDominator(info.block, int32(id))
			}
		}
	}
}
