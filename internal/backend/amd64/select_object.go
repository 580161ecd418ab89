package amd64

import (
	x86 "github.com/tamarack/tamarack/internal/asm/amd64"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/mach"
)

// What only the functions of native objects have, such as addresses on the stack.

func (s *selector) objectOnly(v ir.Value, inst *ir.Inst) {
	stackPointer := x86.RSP.Loc()
	switch inst.Op {
	case ir.StackSlot:
		s.op(x86.Lea, 8).Def(v).Mem(address{Local: true, Disp: int32(s.SlotOffsets[v])})
		s.FramePointer = true
	case ir.StackAlloc:
		s.op(x86.Sub, 8).At(inReg, stackPointer).RM(anywhere(inst.Args[0]))
		s.op(opAboveOutgoing, 8).Def(v)
		s.FramePointer, s.Dynamic = true, true
	case ir.StackSave:
		s.op(x86.Mov, 8).Def(v).At(inRM, stackPointer)
	case ir.StackRestore:
		s.op(x86.Mov, 8).At(inReg, stackPointer).RM(anywhere(inst.Args[0]))
		s.FramePointer, s.Dynamic = true, true
	case ir.StackFrame:
		s.op(x86.Mov, 8).Def(v).At(inRM, x86.RBP.Loc())
		s.FramePointer = true
	case ir.ThreadPointer:
		s.op(opThreadPointer, 8).Def(v)
	case ir.KeepAlive:
		s.op(opCopy, 0).Use(implicit, inst.Args[0], mach.Anywhere)
	case ir.RefAddress:
		s.op(opCopy, 8).Tied(inReg, v, inst.Args[0])
	}
}
