package amd64

import (
	x86 "github.com/tamarack/tamarack/internal/asm/amd64"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/mach"
)

// What only the functions of native objects have: addresses on the machine's
// stack, annotated calls, and the duties of a caller of C.

func alignUp(n, align uint32) uint32 { return (n + align - 1) &^ (align - 1) }

func (s *selector) placeStackSlots() {
	s.slotOffsets = map[ir.Value]uint32{}
	for _, b := range s.f.Blocks {
		for _, v := range b.Insts {
			if inst := s.f.Inst(v); inst.Op == ir.StackSlot {
				s.slotOffsets[v] = alignUp(s.locals, max(inst.Aux, 1))
				s.locals = s.slotOffsets[v] + uint32(inst.Imm)
			}
		}
	}
	s.locals = alignUp(s.locals, cStackAlign)
}

func (s *selector) objectOnly(v ir.Value, inst *ir.Inst) {
	stackPointer := x86.RSP.Loc()
	switch inst.Op {
	case ir.StackSlot:
		s.op(x86.Lea, 8).def(v).mem(address{local: true, disp: int32(s.slotOffsets[v])})
		s.framePointer = true
	case ir.StackAlloc:
		s.op(x86.Sub, 8).at(inReg, stackPointer).rm(anywhere(inst.Args[0]))
		s.op(opAboveOutgoing, 8).def(v)
		s.framePointer, s.dynamic = true, true
	case ir.StackSave:
		s.op(x86.Mov, 8).def(v).at(inRM, stackPointer)
	case ir.StackRestore:
		s.op(x86.Mov, 8).at(inReg, stackPointer).rm(anywhere(inst.Args[0]))
		s.framePointer, s.dynamic = true, true
	case ir.StackFrame:
		s.op(x86.Mov, 8).def(v).at(inRM, x86.RBP.Loc())
		s.framePointer = true
	case ir.KeepAlive:
		s.op(opCopy, 0).use(implicit, inst.Args[0], mach.Anywhere)
	case ir.RefAddress:
		s.op(opCopy, 8).tied(inReg, v, inst.Args[0])
	}
}

// finishCCall adds what a call needs under SystemV. There the Disp of opCall is the
// StackMap that annotates it.
func (s *selector) finishCCall(b builder, callee ir.Value) {
	vectors := uint64(0)
	for _, loc := range s.passing.Params {
		if loc.IsReg() && isVector(loc.Reg()) {
			vectors++
		}
	}
	b.fixedUse(s.f.Const(ir.I32, vectors), vectorCountReg.Loc())
	if callee != ir.None {
		b.fixedUse(callee, cCalleeReg.Loc())
	}
	if x86.Op(b.inst().Op) == opCall {
		if s.framePointer = true; s.f.Insts[s.previous].Op == ir.StackMap {
			b.inst().Disp = int32(s.previous)
		}
	}
}
