package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// emitSequence expands a pseudo-instruction.
func (e *emitter) emitSequence(inst *mach.Inst, enc *encoding) {
	result := x86.Direct(enc.Reg)
	switch enc.Op {
	case opSet:
		e.Emit(x86.Inst{Op: x86.Set, Cond: enc.Cond, RM: result})
		e.Emit(x86.Inst{Op: x86.Movzx8, Size: 4, Reg: enc.Reg, RM: result})
	case opMask:
		e.Emit(x86.Inst{Op: x86.Sbb, Size: enc.Size, Reg: enc.Reg, RM: result})
	case opMoveIf:
		done := e.NewLabel()
		e.JumpIf(enc.Cond.Not(), done)
		enc.Op = x86.Vmovups
		e.emitPlain(enc)
		e.Bind(done)
	case opTrapIf:
		e.JumpIf(enc.Cond, e.TrapStub(trap.Code(inst.Imm), inst.Pos))
	case opYieldIf:
		e.yieldIf(enc.Cond, inst)
	case opDivide:
		e.divide(inst, enc.RM)
	case opAtomicLoop:
		e.atomicLoop(inst, enc)
	case opFence: // a locked instruction that changes nothing is a cheaper barrier than mfence
		e.Emit(x86.Inst{Op: x86.LockOrImm, Size: 4, RM: x86.At(x86.RSP, 0)})
	case opYieldFlag:
		e.findYieldFlag(enc.Reg)
	case opSymbol:
		e.Emit(x86.Inst{Op: x86.Lea, Size: 8, Reg: enc.Reg, RM: x86.At(x86.RIP, 0)})
		e.AddReloc(e.Here(), machcode.Symbol(inst.Imm), machcode.RelocAddress)
	case opAboveOutgoing:
		e.Emit(x86.Inst{Op: x86.Lea, Size: 8, Reg: enc.Reg, RM: onStack(e.Outgoing)})
	case opThreadPointer:
		const fsPrefix = 0x64 // by the ABI, the first word of that segment holds its own address
		e.Bytes = append(e.Bytes, fsPrefix)
		e.Emit(x86.Inst{Op: x86.Mov, Size: 8, Reg: enc.Reg, RM: x86.At(x86.NoReg, 0)})
	case opTable:
		e.EmitRelative(x86.Inst{Op: x86.Lea, Size: 8, Reg: enc.Reg}, e.JumpTable(int(inst.Imm)))
	}
}

// divide divides RAX, leaving the quotient in RAX and the remainder in RDX. The instruction raises
// a signal for a divisor of zero, and may for minus one, so neither gets to it: zero traps, and
// minus one goes to EmitRare.
func (e *emitter) divide(inst *mach.Inst, divisor x86.RM) {
	e.Emit(x86.Inst{Op: x86.Test, Size: inst.Size, Reg: divisor.Base, RM: divisor})
	e.JumpIf(x86.Equal, e.TrapStub(trap.DivideByZero, inst.Pos))
	if op := ssa.Op(inst.Imm); op == ssa.DivU || op == ssa.RemU {
		e.zero(x86.RDX)
		e.Emit(x86.Inst{Op: x86.Div, Size: inst.Size, RM: divisor})
		return
	}
	done := e.NewLabel()
	e.Emit(x86.Inst{Op: x86.CmpImm, Size: inst.Size, RM: divisor, Imm: -1})
	e.JumpIf(x86.Equal, e.RareStub(inst, done))
	e.Emit(x86.Inst{Op: x86.Cdq, Size: inst.Size})
	e.Emit(x86.Inst{Op: x86.Idiv, Size: inst.Size, RM: divisor})
	e.Bind(done)
}

// EmitRare implements codegen.Encoder: it yields, or divides by minus one. The remainder of that is
// zero. The quotient is the negation, which overflows exactly when the division does.
func (e *emitter) EmitRare(inst *mach.Inst) {
	if x86.Op(inst.Op) == opYieldIf {
		e.yield(inst)
		return
	}
	if ssa.Op(inst.Imm) == ssa.RemS {
		e.zero(x86.RDX)
		return
	}
	e.Emit(x86.Inst{Op: x86.Neg, Size: inst.Size, RM: x86.Direct(x86.RAX)})
	e.JumpIf(x86.Overflow, e.TrapStub(trap.IntegerOverflow, inst.Pos))
}

// atomicLoop repeats an update until no other thread has come in between. The operand is in V, the
// new value is built in Reg, and the old one ends up in RAX, which a failed cmpxchg reloads.
func (e *emitter) atomicLoop(inst *mach.Inst, enc *encoding) {
	again := e.NewLabel()
	e.Emit(x86.Inst{Op: zeroExtensions[enc.Size], Size: max(enc.Size, 4), Reg: x86.RAX, RM: enc.RM})
	e.Bind(again)
	e.Emit(x86.Inst{Op: x86.Mov, Size: 8, Reg: enc.Reg, RM: x86.Direct(x86.RAX)})
	e.Emit(x86.Inst{Op: x86.Op(inst.Imm), Size: 8, Reg: enc.Reg, RM: x86.Direct(enc.V)})
	e.Emit(x86.Inst{Op: x86.LockCmpxchg, Size: enc.Size, Reg: enc.Reg, RM: enc.RM})
	e.JumpIf(x86.NotEqual, again)
}
