package legalize

import (
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

func (r *rewriter) roundUp(x ssa.Value, align uint64) ssa.Value {
	return r.BinaryConst(ssa.And, r.BinaryConst(ssa.Add, x, align-1), -align)
}

// alignSlot deals with a slot that needs more alignment than the stack has. It takes a larger
// slot, and rounds its address up.
func (r *rewriter) alignSlot(v ssa.Value, slot ssa.Inst) {
	align := uint64(slot.Alignment())
	if align <= stackAlign {
		r.Keep(v)
		return
	}
	larger := r.stackSlot(ssa.I64, slot.Imm+align-stackAlign, stackAlign)
	r.Replace(v, r.roundUp(larger, align))
}

const (
	pageSize = 4096
	// maxAllocation is more than any stack holds, and too little to wrap.
	maxAllocation = 1 << 46
)

// allocate takes memory from the stack a page at a time and touches each page, so that it
// cannot step over the guard at the stack's end:
//
//	for left = total; left > pageSize; left -= pageSize { *take(pageSize) = 0 }
//	take(left)
func (r *rewriter) allocate(size ssa.Value, align uint64) ssa.Value {
	take := func(bytes ssa.Value) ssa.Value {
		return r.Emit(ssa.Inst{Op: ssa.StackAlloc, Type: ssa.I64, Aux: ssa.AlignmentAux(stackAlign), Args: [3]ssa.Value{bytes}})
	}
	r.TrapIf(r.BinaryConst(ssa.GtU, size, maxAllocation), trap.StackExhausted)
	align = max(align, stackAlign)
	total := r.BinaryConst(ssa.Add, r.roundUp(size, stackAlign), align-stackAlign)

	test := r.NewBlock()
	page := r.NewBlock()
	rest := r.NewBlock()
	r.Jump(test)
	r.Continue(test)
	left := r.Emit(ssa.Inst{Op: ssa.Phi, Type: ssa.I64})
	r.Branch(r.BinaryConst(ssa.GtU, left, pageSize), page, rest, ssa.FirstCold)
	r.Continue(page)
	taken := take(r.Const(ssa.I64, pageSize))
	r.Store(ssa.I8, ssa.SpaceHeap, taken, 0, r.Zero(ssa.I32))
	r.SetArgs(left, []ssa.Value{total, r.BinaryConst(ssa.Sub, left, pageSize)})
	r.Jump(test)
	r.Continue(rest)
	if align == stackAlign {
		return take(left)
	}
	return r.roundUp(take(left), align)
}
