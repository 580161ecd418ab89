package arm64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

func (e *emitter) emitControl(inst *mach.Inst) {
	switch inst.Op {
	case codegen.OpTailCall:
		e.tailCall(inst)
	case codegen.OpReturn:
		e.epilogue()
		e.pop(e.Own.Popped)
		e.Put(a64.Ret.Of(8))
	}
}

// branch ends a block that takes edge 0 if test holds. One edge gets a conditional jump, and the
// other follows in line.
func (e *emitter) branch(test a64.Test) {
	inLine := e.FallThrough(e.Block, e.Next)
	if inLine == 0 {
		test = test.Not()
	}
	e.JumpIf(test, e.EdgeLabel(1-inLine))
	e.Follow(inLine)
}

// EmitTrap implements codegen.Encoder. The call overwrites the link register, which a stack trace
// needs, so code without a frame pushes it first.
func (e *emitter) EmitTrap(code trap.Code, pos ssa.Pos) {
	if e.InC {
		e.Put(a64.Udf.Of(4))
		return
	}
	if e.Depth == machcode.InLinkRegister {
		e.Put(a64.Stp.Pair(word, a64.ZR, a64.LR, a64.SP, -pairSize, a64.Before))
		e.SetDepth(word)
	}
	e.MarkTrap(code, pos)
	e.toSymbol(a64.Bl, machcode.TrapStub)
}

func (e *emitter) toSymbol(op a64.Op, symbol machcode.Symbol) {
	e.Put(op.Of(4))
	e.AddReloc(e.Here(), symbol, machcode.RelocCall)
}

// transfer emits the call or jump instruction itself. For a record, the code's address must be in
// IP0 already.
func (e *emitter) transfer(inst *mach.Inst, relative, indirect a64.Op) {
	switch codegen.CallKind(inst.Scale) {
	case codegen.ToSymbol:
		e.toSymbol(relative, machcode.Symbol(inst.Imm))
	case codegen.ToAddress:
		e.Put(indirect.Of(8) | a64.N(calleeReg))
	case codegen.ToRecord:
		e.Put(indirect.Of(8) | a64.N(a64.IP0))
	case codegen.ToRuntime:
		request(&e.Assembler, indirect, uint64(inst.Imm))
	}
	e.bases = bases{} // the callee may change the base registers
}

// Call implements codegen.Caller.
func (e *emitter) Call(inst *mach.Inst) { e.transfer(inst, a64.Bl, a64.Blr) }

// JumpIfCrossing implements codegen.Caller. It loads the record's code along with its context.
func (e *emitter) JumpIfCrossing(target mach.Label) {
	e.access(a64.Ldr, word, a64.IP0, address{base: calleeReg, offset: layout.RecordCode})
	e.access(a64.Ldr, word, a64.IP1, address{base: calleeReg, offset: layout.RecordContext})
	e.Put(a64.Subs.Of(8) | a64.D(a64.ZR) | a64.N(a64.IP1) | a64.M(contextReg))
	e.JumpIf(a64.If(a64.NE), target)
}

func (e *emitter) tailCall(inst *mach.Inst) {
	if area := uint32(inst.Disp); area != 0 {
		e.replaceFrame(area)
	} else {
		e.epilogue()
		if !e.InC { // in C, the caller pops
			e.pop(e.Own.Area)
		}
	}
	if codegen.CallKind(inst.Scale) == codegen.ToRecord {
		e.SwitchInstance()
		e.Put(a64.Ldr.At(word, a64.IP0, calleeReg, layout.RecordCode))
	}
	e.transfer(inst, a64.B, a64.Br)
}
