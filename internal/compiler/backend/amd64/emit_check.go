package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
)

// checkStack starts the prologue of checked code. No register is free there.
func (e *emitter) checkStack() {
	bytes, needed := e.StackCheck()
	if !needed {
		return
	}
	if bytes == 0 {
		// The offset in the region is below the floor if none of its higher bits is set.
		e.Emit(x86.Inst{Op: x86.TestImm, Size: 4, RM: x86.Direct(x86.RSP), Imm: layout.StackRegion - layout.StackFloor})
		e.JumpIf(x86.Equal, e.TrapStub(trap.StackExhausted, 0))
		return
	}
	offset := x86.Direct(x86.RAX)
	e.Emit(x86.Inst{Op: x86.Push, RM: offset})
	e.Emit(x86.Inst{Op: x86.Mov, Size: 4, Reg: x86.RAX, RM: x86.Direct(x86.RSP)})
	e.Emit(x86.Inst{Op: x86.AndImm, Size: 4, RM: offset, Imm: layout.StackRegion - 1})
	e.Emit(x86.Inst{Op: x86.CmpImm, Size: 4, RM: offset, Imm: int64(codegen.LeastStackOffset(bytes))})
	e.Emit(x86.Inst{Op: x86.Pop, RM: offset})
	e.JumpIf(x86.Less, e.TrapStub(trap.StackExhausted, 0))
}

// findYieldFlag sets all bits of the stack pointer's offset in its region, which is a
// multiple of eight, and so gets to the region's last word.
func (e *emitter) findYieldFlag(r mach.Reg) {
	e.Emit(x86.Inst{Op: x86.Mov, Size: 8, Reg: r, RM: x86.Direct(x86.RSP)})
	e.Emit(x86.Inst{Op: x86.OrImm, Size: 8, RM: x86.Direct(r), Imm: layout.YieldFlag})
}

func (e *emitter) yieldIf(cond x86.Cond, inst *mach.Inst) {
	back := e.NewLabel()
	e.JumpIf(cond, e.RareStub(inst, back))
	e.Bind(back)
}

func (e *emitter) yield(inst *mach.Inst) {
	e.MarkPosition(inst.Pos)
	e.Emit(x86.Inst{Op: x86.Call, RM: x86.At(contextReg, layout.YieldEntry)})
}
