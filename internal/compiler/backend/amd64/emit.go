package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An emitter encodes x86-64 instructions.
type emitter struct {
	x86.Assembler
	codegen.Emitter
	segment bool // see SegmentTarget

	// The zero flag describes the register tested, after instruction testedAt.
	tested   x86.Inst
	testedAt uint32
}

// AlignLoop implements codegen.Encoder.
func (e *emitter) AlignLoop() { e.Align(FuncAlign, loopPadding) }

// Loops start on a boundary if that takes little padding.
const (
	// FuncAlign is the alignment that every function's code needs.
	FuncAlign   = 32
	loopPadding = 15
)

// An encoding is an instruction whose RM may still be a constant.
type encoding struct {
	x86.Inst
	constant ssa.Value
}

// EmitInst implements codegen.Encoder.
func (e *emitter) EmitInst(i uint32, inst *mach.Inst) {
	op := x86.Op(inst.Op)
	if op >= opBranch {
		e.emitControl(inst)
		return
	}
	enc := encoding{Inst: x86.Inst{
		Op: op, Size: inst.Size, Cond: x86.Cond(inst.Cond), Imm: inst.Imm,
		RM: x86.RM{Base: x86.NoReg, Index: x86.NoReg, Scale: inst.Scale, Disp: inst.Disp, Wraps: inst.Flags&mach.Wraps != 0},
	}}
	operands := e.OperandsOf(inst)
	tied := len(operands) > 0 && operands[0].Constraint == mach.Tied
	if tied && inst.Flags&mach.Commutes != 0 && operands[0].Loc != operands[1].Loc &&
		(operands[0].Loc == operands[2].Loc || operands[2].Loc.Kind() == mach.Constant && op == x86.Cmov) {
		swapped := [...]mach.Operand{operands[0], operands[2], operands[1]}
		swapped[1].Field, swapped[2].Field = implicit, inRM
		operands, enc.Cond = swapped[:], enc.Cond.Not()
	}
	for _, operand := range operands {
		e.fill(&enc, operand)
	}
	if tied && operands[0].Loc != operands[1].Loc {
		if e.addAsLea(&enc, operands[0].Loc.Reg(), operands[1].Loc) {
			return
		}
		e.move(mach.Move{From: operands[1].Loc, To: operands[0].Loc, Type: e.IR.TypeOf(operands[1].Value)}, inst.Flags&mach.ReadsFlags != 0)
	}
	if inst.Flags&mach.Faults != 0 {
		e.MarkPosition(inst.Pos)
	}
	if op < x86.NumOps {
		if !e.isTested(i, &enc) {
			e.emitPlain(&enc)
		}
	} else {
		e.emitSequence(inst, &enc)
	}
}

// fill puts an operand into its field.
func (e *emitter) fill(enc *encoding, operand mach.Operand) {
	switch r := operand.Loc.Reg(); operand.Field {
	case inReg:
		enc.Reg = r
	case inV:
		enc.V = r
	case inBase:
		enc.RM.Base = r
	case inIndex:
		enc.RM.Index = r
	case inImm:
		enc.Imm = int64(r&15) << 4
	case inRM:
		e.setRM(enc, operand.Loc)
	}
}

func (e *emitter) setRM(enc *encoding, loc mach.Loc) {
	switch loc.Kind() {
	case mach.Register:
		enc.RM = x86.Direct(loc.Reg())
	case mach.Constant:
		enc.constant = ssa.Value(loc.Index())
		enc.RM = x86.At(x86.RIP, 0)
	default:
		enc.RM = e.stackAddress(loc)
	}
}

// addAsLea does an addition into a third register without copying first.
func (e *emitter) addAsLea(enc *encoding, to mach.Reg, from mach.Loc) bool {
	sum := x86.At(from.Reg(), 0)
	switch {
	case !from.IsReg():
		return false
	case enc.Op == x86.AddImm:
		sum.Disp = int32(enc.Imm)
	case enc.Op == x86.Add && enc.RM.Direct:
		sum.Index = enc.RM.Base
	default:
		return false
	}
	e.Emit(x86.Inst{Op: x86.Lea, Size: enc.Size, Reg: to, RM: sum})
	return true
}

// isTested reports whether enc compares a register with zero for equality, and the
// arithmetic just before it in the block has left the flags as it would.
func (e *emitter) isTested(i uint32, enc *encoding) bool {
	switch enc.Op {
	case x86.Add, x86.Sub, x86.And, x86.Or, x86.Xor, x86.Andn:
		e.tested.RM, e.tested.Size, e.testedAt = x86.Direct(enc.Reg), enc.Size, i
	case x86.AddImm, x86.SubImm, x86.AndImm, x86.OrImm, x86.XorImm:
		e.tested.RM, e.tested.Size, e.testedAt = enc.RM, enc.Size, i
	case x86.CmpImm:
		user := &e.Insts[i+1]
		return enc.Imm == 0 && enc.RM.Direct && e.testedAt+1 == i && e.tested.RM == enc.RM && e.tested.Size == enc.Size &&
			len(e.MovesBefore(i)) == 0 && x86.Cond(user.Cond)|1 == x86.NotEqual
	}
	return false
}

func (e *emitter) emitPlain(enc *encoding) {
	if enc.constant != ssa.None {
		e.EmitRelative(enc.Inst, e.ConstantLabel(enc.constant))
		return
	}
	if enc.Op == x86.CmpImm && enc.Imm == 0 && enc.RM.Direct {
		enc.Op, enc.Reg = x86.Test, enc.RM.Base
	}
	e.Emit(enc.Inst)
}

// emitSequence expands the operations that are several instructions.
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
	case opFence:
		e.Emit(x86.Inst{Op: x86.LockOrImm, Size: 4, RM: x86.At(x86.RSP, 0)})
	case opYieldFlag:
		e.findYieldFlag(enc.Reg)
	case opSymbol:
		e.Emit(x86.Inst{Op: x86.Lea, Size: 8, Reg: enc.Reg, RM: x86.At(x86.RIP, 0)})
		e.AddReloc(e.Here(), machcode.Symbol(inst.Imm), machcode.RelocAddress)
	case opAboveOutgoing:
		e.Emit(x86.Inst{Op: x86.Lea, Size: 8, Reg: enc.Reg, RM: onStack(e.Outgoing)})
	case opThreadPointer: // mov reg, fs:[0]
		e.Bytes = append(e.Bytes, 0x64, 0x48|byte(enc.Reg>>3)<<2, 0x8b, byte(enc.Reg&7)<<3|4, 0x25, 0, 0, 0, 0)
	case opTable:
		e.EmitRelative(x86.Inst{Op: x86.Lea, Size: 8, Reg: enc.Reg}, e.JumpTable(int(inst.Imm)))
	}
}

// divide keeps from the instruction the divisors for which it would raise a signal.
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

// EmitRare implements codegen.Encoder: it yields, or divides by minus one.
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

// atomicLoop leaves the old value in RAX. The operand is in V.
func (e *emitter) atomicLoop(inst *mach.Inst, enc *encoding) {
	again := e.NewLabel()
	e.Emit(x86.Inst{Op: zeroExtensions[enc.Size], Size: max(enc.Size, 4), Reg: x86.RAX, RM: enc.RM})
	e.Bind(again)
	e.Emit(x86.Inst{Op: x86.Mov, Size: 8, Reg: enc.Reg, RM: x86.Direct(x86.RAX)})
	e.Emit(x86.Inst{Op: x86.Op(inst.Imm), Size: 8, Reg: enc.Reg, RM: x86.Direct(enc.V)})
	e.Emit(x86.Inst{Op: x86.LockCmpxchg, Size: enc.Size, Reg: enc.Reg, RM: enc.RM})
	e.JumpIf(x86.NotEqual, again)
}
