package arm64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// objectOnly selects what only the functions of native objects have, such as
// addresses on the stack.
func (s *selector) objectOnly(v ssa.Value, inst *ssa.Inst) {
	const sp = zr
	x := inst.Args[0]
	switch inst.Op {
	case ssa.StackSlot:
		s.Start(uint16(opAddress), 8).Def(v).At(codegen.InRM, mach.At(mach.Local, s.SlotOffsets[v]))
		s.FramePointer = true
	case ssa.StackAlloc:
		s.put(a64.SubExt, 8, sp, sp, x, a64.UXTX.By(0))
		s.Start(uint16(opAboveOutgoing), 8).Def(v)
		s.FramePointer, s.Dynamic = true, true
	case ssa.StackSave:
		s.put(a64.AddImm, 8, v, sp, ssa.None, 0)
	case ssa.StackRestore:
		s.put(a64.AddImm, 8, sp, x, ssa.None, 0)
		s.FramePointer, s.Dynamic = true, true
	case ssa.StackFrame:
		s.put(a64.Orr, 8, v, zr, ssa.None, a64.M(a64.FP))
		s.FramePointer = true
	case ssa.ThreadPointer:
		s.put(a64.ReadThreadPointer, 8, v, ssa.None, ssa.None, 0)
	case ssa.KeepAlive:
		s.Start(uint16(opCopy), 0).Use(codegen.Implicit, x, mach.Anywhere)
	case ssa.RefAddress:
		s.define(v, x)
	}
}
