package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/ssa"
)

// objectOnly selects what only the functions of native objects have, such as addresses on the
// stack.
func (s *selector) objectOnly(v ssa.Value, inst *ssa.Inst) {
	stackPointer := x86.RSP.Loc()
	switch inst.Op {
	case ssa.StackSlot:
		s.op(x86.Lea, 8).Def(v).Mem(address{Local: true, Disp: int32(s.SlotOffsets[v])})
		s.FramePointer = true
	case ssa.StackAlloc:
		s.op(x86.Sub, 8).At(inReg, stackPointer).RM(anywhere(inst.Args[0]))
		s.op(opAboveOutgoing, 8).Def(v)
		s.FramePointer, s.Dynamic = true, true
	case ssa.StackSave:
		s.op(x86.Mov, 8).Def(v).At(inRM, stackPointer)
	case ssa.StackRestore:
		s.op(x86.Mov, 8).At(inReg, stackPointer).RM(anywhere(inst.Args[0]))
		s.FramePointer, s.Dynamic = true, true
	case ssa.StackFrame:
		s.op(x86.Mov, 8).Def(v).At(inRM, x86.RBP.Loc())
		s.FramePointer = true
	case ssa.ThreadPointer:
		s.op(opThreadPointer, 8).Def(v)
	case ssa.KeepAlive:
		s.op(opCopy, 0).Use(implicit, inst.Args[0], mach.Anywhere)
	case ssa.RefAddress:
		s.op(opCopy, 8).Tied(inReg, v, inst.Args[0])
	}
}
