package arm64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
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
	e.AddConst(scratchReg, a64.SP, 0)
	if bytes == 0 {
		// The offset in the region is below the floor if none of its higher bits is set.
		e.Put(a64.AndsImm.Of(8) | a64.D(a64.ZR) | a64.N(scratchReg) | bitMask(layout.StackRegion-layout.StackFloor))
		e.JumpIf(a64.If(a64.EQ), e.TrapStub(trap.StackExhausted, 0))
		return
	}
	e.forgetIP0()
	e.MoveConst(a64.IP0, uint64(codegen.LeastStackOffset(bytes)))
	e.Put(a64.AndImm.Of(8) | a64.D(scratchReg) | a64.N(scratchReg) | bitMask(layout.StackRegion-1))
	e.Put(a64.Subs.Of(8) | a64.D(a64.ZR) | a64.N(scratchReg) | a64.M(a64.IP0))
	e.JumpIf(a64.If(a64.LT), e.TrapStub(trap.StackExhausted, 0))
}

// findYieldFlag sets all bits of the stack pointer's offset in its region, which is a
// multiple of eight, and so gets to the region's last word.
func (e *emitter) findYieldFlag(r mach.Reg) {
	e.AddConst(r, a64.SP, 0)
	e.Put(a64.OrrImm.Of(8) | a64.D(r) | a64.N(r) | bitMask(layout.YieldFlag))
}

// bitMask encodes one run of ones as the immediate of a logical instruction.
func bitMask(ones uint64) a64.Word {
	field, _ := a64.Logical(ones, 8) // any such run has an encoding
	return field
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
