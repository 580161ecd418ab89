package arm64

import (
	a64 "github.com/tamarack/tamarack/internal/asm/arm64"
	"github.com/tamarack/tamarack/internal/backend/codegen"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/mach"
)

// objectOnly selects what only the functions of native objects have, such as
// addresses on the stack.
func (s *selector) objectOnly(v ir.Value, inst *ir.Inst) {
	const sp = zr
	switch x := inst.Args[0]; inst.Op {
	case ir.StackSlot:
		s.Start(uint16(opAddress), 8).Def(v).At(codegen.InRM, mach.At(mach.Local, s.SlotOffsets[v]))
		s.FramePointer = true
	case ir.StackAlloc:
		s.put(a64.SubExt, 8, sp, sp, x, a64.UXTX.By(0))
		s.Start(uint16(opAboveOutgoing), 8).Def(v)
		s.FramePointer, s.Dynamic = true, true
	case ir.StackSave:
		s.put(a64.AddImm, 8, v, sp, ir.None, 0)
	case ir.StackRestore:
		s.put(a64.AddImm, 8, sp, x, ir.None, 0)
		s.FramePointer, s.Dynamic = true, true
	case ir.StackFrame:
		s.put(a64.Orr, 8, v, zr, ir.None, a64.M(a64.FP))
		s.FramePointer = true
	case ir.ThreadPointer:
		s.put(a64.ReadThreadPointer, 8, v, ir.None, ir.None, 0)
	case ir.KeepAlive:
		s.Start(uint16(opCopy), 0).Use(codegen.Implicit, x, mach.Anywhere)
	case ir.RefAddress:
		s.define(v, x)
	}
}
