package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An emitter encodes x86-64 instructions.
type emitter struct {
	x86.Assembler
	codegen.Emitter
	segment  bool // see SegmentTarget
	zeroFlag zeroFlag
}

// A zeroFlag describes the latest arithmetic that set the zero flag by its result, so that a
// comparison of that result with zero can be left out.
type zeroFlag struct {
	result x86.RM
	size   uint8
	setBy  uint32 // the index of the instruction
}

// AlignLoop implements codegen.Encoder.
func (e *emitter) AlignLoop() { e.Align(FuncAlign, loopPadding) }

const (
	// FuncAlign is the alignment that every function's code needs.
	FuncAlign = 32
	// A hot loop is aligned likewise if that takes at most this many bytes.
	loopPadding = 15
)

// An encoding is an x86.Inst whose RM may be a constant in the pool, whose address is not known
// yet.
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
	if tied && inst.Flags&mach.Commutes != 0 && isBetterSwapped(op, operands) {
		swapped := [...]mach.Operand{operands[0], operands[2], operands[1]}
		swapped[1].Field, swapped[2].Field = implicit, inRM
		operands = swapped[:]
		enc.Cond = enc.Cond.Not() // for a conditional move; the others ignore it
	}
	for _, operand := range operands {
		e.fill(&enc, operand)
	}
	if tied && operands[0].Loc != operands[1].Loc {
		result, from := operands[0].Loc, operands[1].Loc
		if e.addAsLea(&enc, result.Reg(), from) {
			return
		}
		keepFlags := inst.Flags&mach.ReadsFlags != 0
		e.move(mach.Move{From: from, To: result, Type: e.IR.TypeOf(operands[1].Value)}, keepFlags)
	}
	if inst.Flags&mach.Faults != 0 {
		e.MarkPosition(inst.Pos)
	}
	switch {
	case op >= x86.NumOps:
		e.emitSequence(inst, &enc)
	case op == x86.CmpImm && e.repeatsZeroFlag(i, &enc): // it is left out
	case inst.Size == x86.ZMM && maskSpreads[op] != 0:
		e.compareThroughMask(&enc)
	default:
		e.noteZeroFlag(i, &enc)
		e.emitPlain(&enc)
	}
}

// isBetterSwapped reports whether the two sources of a commuting instruction should change places.
// They must if the result has the second one's register, which copying the first would destroy. And
// a conditional move had better start from a constant than read it from the pool.
func isBetterSwapped(op x86.Op, operands []mach.Operand) bool {
	result := operands[0].Loc
	first := operands[1].Loc
	second := operands[2].Loc
	if result == first {
		return false
	}
	return result == second || op == x86.Cmov && second.Kind() == mach.Constant
}

// fill puts an operand into its field.
func (e *emitter) fill(enc *encoding, operand mach.Operand) {
	r := operand.Loc.Reg()
	switch operand.Field {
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

// addAsLea emits enc as a lea if it is an addition, which spares copying its first source to the
// result's register. It reports whether it did.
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

func (e *emitter) noteZeroFlag(i uint32, enc *encoding) {
	switch enc.Op {
	case x86.Add, x86.Sub, x86.And, x86.Or, x86.Xor, x86.Andn:
		e.zeroFlag = zeroFlag{x86.Direct(enc.Reg), enc.Size, i}
	case x86.AddImm, x86.SubImm, x86.AndImm, x86.OrImm, x86.XorImm:
		e.zeroFlag = zeroFlag{enc.RM, enc.Size, i}
	}
}

// repeatsZeroFlag reports whether the CmpImm enc, which is instruction i, only tests whether the
// result of the instruction before it is zero.
func (e *emitter) repeatsZeroFlag(i uint32, enc *encoding) bool {
	if enc.Imm != 0 || !enc.RM.Direct {
		return false
	}
	if e.zeroFlag != (zeroFlag{enc.RM, enc.Size, i - 1}) || len(e.MovesBefore(i)) > 0 {
		return false
	}
	cond := x86.Cond(e.Insts[i+1].Cond)
	return cond == x86.Equal || cond == x86.NotEqual
}

// emitPlain emits one instruction. It compares a register with zero by a test, which is shorter.
func (e *emitter) emitPlain(enc *encoding) {
	if enc.constant != ssa.None {
		e.EmitRelative(enc.Inst, e.ConstantLabel(enc.constant))
		return
	}
	if enc.Op == x86.CmpImm && enc.Imm == 0 && enc.RM.Direct {
		enc.Op = x86.Test
		enc.Reg = enc.RM.Base
	}
	e.Emit(enc.Inst)
}
