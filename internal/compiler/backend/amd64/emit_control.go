package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

func (e *emitter) emitControl(inst *mach.Inst) {
	switch x86.Op(inst.Op) {
	case codegen.OpTailCall:
		e.tailCall(inst)
	case codegen.OpReturn:
		e.epilogue()
		e.Return(e.Own.Popped)
	case opBranch:
		e.branch(x86.Cond(inst.Cond))
	case opSwitch:
		e.Emit(x86.Inst{Op: x86.Jmp, RM: x86.Direct(e.OperandsOf(inst)[0].Loc.Reg())})
	}
}

// branch ends a block that takes edge 0 if cond holds. One edge gets a conditional jump, and the
// other follows in line.
func (e *emitter) branch(cond x86.Cond) {
	inLine := e.FallThrough(e.Block, e.Next)
	if inLine == 0 {
		cond = cond.Not()
	}
	taken := e.EdgeLabel(1 - inLine)
	switch cond {
	case floatNotEqual:
		e.JumpIf(x86.NotEqual, taken)
		e.JumpIf(x86.Parity, taken)
	case floatEqual:
		unordered := e.NewLabel()
		e.JumpIf(x86.Parity, unordered)
		e.JumpIf(x86.Equal, taken)
		e.Bind(unordered)
	default:
		e.JumpIf(cond, taken)
	}
	e.Follow(inLine)
}

// EmitTrap implements codegen.Encoder.
func (e *emitter) EmitTrap(code trap.Code, pos ssa.Pos) {
	if e.InC {
		const ud2 = "\x0f\x0b"
		e.Bytes = append(e.Bytes, ud2...)
		return
	}
	e.MarkTrap(code, pos)
	e.toSymbol(x86.CallRelative, machcode.TrapStub)
}

func (e *emitter) toSymbol(op x86.Op, symbol machcode.Symbol) {
	e.Emit(x86.Inst{Op: op, Size: 4})
	e.AddReloc(e.Here(), symbol, machcode.RelocCall)
}

// transfer emits the call or jump instruction itself.
func (e *emitter) transfer(inst *mach.Inst, relative, indirect x86.Op) {
	switch codegen.CallKind(inst.Scale) {
	case codegen.ToSymbol:
		e.toSymbol(relative, machcode.Symbol(inst.Imm))
	case codegen.ToAddress:
		operands := e.OperandsOf(inst)
		e.Emit(x86.Inst{Op: indirect, RM: x86.Direct(operands[len(operands)-1].Loc.Reg())})
	case codegen.ToRecord:
		e.Emit(x86.Inst{Op: indirect, RM: x86.At(calleeReg, layout.RecordCode)})
	case codegen.ToRuntime:
		request(&e.Assembler, indirect, machcode.Request(inst.Imm))
	}
}

// request calls the runtime, or jumps to it, with a request in calleeReg.
func request(a *x86.Assembler, op x86.Op, r machcode.Request) {
	a.MoveConst(calleeReg, uint64(r))
	a.Emit(x86.Inst{Op: op, RM: x86.At(contextReg, layout.HostEntry)})
}

// Call implements codegen.Caller.
func (e *emitter) Call(inst *mach.Inst) { e.transfer(inst, x86.CallRelative, x86.Call) }

// JumpIfCrossing implements codegen.Caller.
func (e *emitter) JumpIfCrossing(target mach.Label) {
	e.Emit(x86.Inst{Op: x86.Cmp, Size: 8, Reg: contextReg, RM: x86.At(calleeReg, layout.RecordContext)})
	e.JumpIf(x86.NotEqual, target)
}

func (e *emitter) tailCall(inst *mach.Inst) {
	area := uint32(inst.Disp)
	returnAddressStays := e.InC || area == 0 && e.Own.Area == 0
	if returnAddressStays {
		e.epilogue()
	} else {
		e.replaceFrame(area)
	}
	if codegen.CallKind(inst.Scale) == codegen.ToRecord {
		e.SwitchInstance()
	}
	e.transfer(inst, x86.JmpRelative, x86.Jmp)
}
