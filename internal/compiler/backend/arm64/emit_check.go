package arm64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
)

// checkStack starts the prologue of checked code.
func (e *emitter) checkStack() {
	bytes, needed := e.StackCheck()
	if !needed {
		return
	}
	top := a64.SP
	if bytes != 0 {
		e.AddConst(scratchReg, a64.SP, -int64(bytes))
		top = scratchReg
	}
	e.forgetIP0()
	e.Put(a64.Ldr.At(word, a64.IP0, contextReg, layout.StackLimit))
	e.Put(a64.SubsExt.Of(8) | a64.D(a64.ZR) | a64.N(top) | a64.M(a64.IP0) | a64.UXTX.By(0))
	e.JumpIf(a64.If(a64.LT), e.TrapStub(trap.StackExhausted, 0))
}

func (e *emitter) yieldIf(test a64.Test, inst *mach.Inst) {
	back := e.NewLabel()
	e.JumpIf(test, e.RareStub(inst, back))
	e.Bind(back)
}

// EmitRare implements codegen.Encoder: it yields. It pushes the link register and where
// to resume, as the signal handler does for code that has no checks.
func (e *emitter) EmitRare(inst *mach.Inst) {
	resume := e.NewLabel()
	e.MarkPosition(inst.Pos)
	e.LoadAddress(scratchReg, resume)
	e.Put(a64.Stp.Pair(word, a64.LR, scratchReg, a64.SP, -pairSize, a64.Before))
	e.Put(a64.Ldr.At(word, scratchReg, contextReg, layout.YieldEntry))
	e.Put(a64.Br.Of(8) | a64.N(scratchReg))
	e.Bind(resume)
}
