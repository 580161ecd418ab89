// Package target rewrites a portable function for one machine, until a back end
// can take it. Each pass works in place, on a copy that has no Source and only
// blocks that can be reached.
package target

import "github.com/tamarack/tamarack/internal/ir"

// stackAlign is what both C conventions keep the stack pointer a multiple of.
const stackAlign = 16

func alignUp(n, align uint64) uint64 { return (n + align - 1) &^ (align - 1) }

// A rewriter is an ir.Rewriter with what the passes of this package share.
type rewriter struct{ ir.Rewriter }

func (r *rewriter) stackSlot(t ir.Type, size, align uint64) ir.Value {
	return r.Emit(ir.Inst{Op: ir.StackSlot, Type: t, Imm: size, Aux: ir.AlignmentAux(uint32(align))})
}

// afterParams returns how many instructions must stay at the head of the entry.
func afterParams(f *ir.Func) int {
	n := 0
	for f.Inst(f.Entry().Insts[n]).Op == ir.Param {
		n++
	}
	return n
}
