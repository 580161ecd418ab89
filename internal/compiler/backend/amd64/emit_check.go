package amd64

import (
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
	compare := x86.Inst{Op: x86.Cmp, Size: 8, Reg: x86.RSP, RM: x86.At(contextReg, layout.StackLimit)}
	if bytes == 0 {
		e.Emit(compare)
	} else {
		compare.Reg = x86.RAX
		e.Emit(x86.Inst{Op: x86.Push, RM: x86.Direct(x86.RAX)})
		e.Emit(x86.Inst{Op: x86.Lea, Size: 8, Reg: x86.RAX, RM: onStack(-bytes)})
		e.Emit(compare)
		e.Emit(x86.Inst{Op: x86.Pop, RM: x86.Direct(x86.RAX)})
	}
	e.JumpIf(x86.Less, e.TrapStub(trap.StackExhausted, 0))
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
