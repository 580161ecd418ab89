// Package legalize rewrites a portable function for one machine, until a back end
// can take it. Each pass works in place, on a copy that has no Source and only
// blocks that can be reached.
package legalize

import "github.com/tamarack/tamarack/internal/ssa"

// stackAlign is what both C conventions keep the stack pointer a multiple of.
const stackAlign = 16

func alignUp(n, align uint64) uint64 { return (n + align - 1) &^ (align - 1) }

// A rewriter is an ssa.Rewriter with what the passes of this package share.
type rewriter struct{ ssa.Rewriter }

func (r *rewriter) stackSlot(t ssa.Type, size, align uint64) ssa.Value {
	return r.Emit(ssa.Inst{Op: ssa.StackSlot, Type: t, Imm: size, Aux: ssa.AlignmentAux(uint32(align))})
}

// afterParams returns how many instructions must stay at the head of the entry.
func afterParams(f *ssa.Func) int {
	n := 0
	for f.Inst(f.Entry().Insts[n]).Op == ssa.Param {
		n++
	}
	return n
}
