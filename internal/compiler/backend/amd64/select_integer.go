package amd64

import (
	"math"
	"math/bits"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/ssa"
)

// arithmetic holds the forms of the two-address operations.
var arithmetic = [ssa.NumOps]struct{ plain, withImm, toMemory x86.Op }{
	ssa.Add: {x86.Add, x86.AddImm, x86.AddTo},
	ssa.Sub: {x86.Sub, x86.SubImm, x86.SubTo},
	ssa.And: {x86.And, x86.AndImm, x86.AndTo},
	ssa.Or:  {x86.Or, x86.OrImm, x86.OrTo},
	ssa.Xor: {x86.Xor, x86.XorImm, x86.XorTo},
	ssa.Mul: {plain: x86.Imul},
}

// shifts holds the forms of shifts and rotations. A rotation by a constant is always an Rorx.
var shifts = [...]struct{ byImm, byReg x86.Op }{
	ssa.Shl:  {x86.ShlImm, x86.Shlx},
	ssa.ShrS: {x86.SarImm, x86.Sarx},
	ssa.ShrU: {x86.ShrImm, x86.Shrx},
	ssa.Rotl: {byReg: x86.RolCL},
	ssa.Rotr: {byReg: x86.RorCL},
}

// unaries holds the operations that are one instruction. Where from is set, that
// is how many bytes it reads.
var unaries = [...]struct {
	op   x86.Op
	from int
}{
	ssa.Clz:        {op: x86.Lzcnt},
	ssa.Ctz:        {op: x86.Tzcnt},
	ssa.Popcnt:     {op: x86.Popcnt},
	ssa.WrapI64:    {x86.Mov, 4},
	ssa.ExtendI32S: {x86.Movsx32, 4},
	ssa.Extend8S:   {x86.Movsx8, 1},
	ssa.Extend16S:  {x86.Movsx16, 2},
	ssa.Extend32S:  {x86.Movsx32, 4},
}

// integer selects an operation on general registers.
func (s *selector) integer(v ssa.Value, inst *ssa.Inst) {
	x, y := inst.Args[0], inst.Args[1]
	size := inst.Type.Size()
	switch inst.Op {
	case ssa.Add, ssa.Sub, ssa.And, ssa.Or, ssa.Xor, ssa.Mul:
		selected := s.asAddress(v, inst) || s.idiom(v, inst)
		if !selected {
			s.twoAddress(v, inst)
		}
	case ssa.HeapAddress:
		s.op(x86.Lea, 8).Def(v).Mem(address{Base: x, Index: y})
	case ssa.Shl, ssa.ShrS, ssa.ShrU, ssa.Rotl, ssa.Rotr:
		s.shift(v, inst)
	case ssa.DivS, ssa.DivU, ssa.RemS, ssa.RemU:
		s.divide(v, inst)
	case ssa.MulHighS, ssa.MulHighU:
		s.multiplyHigh(v, inst)
	case ssa.ByteSwap:
		s.op(x86.Bswap, size).Tied(inRM, v, x)
	case ssa.Reinterpret:
		s.op(opCopy, size).Tied(inReg, v, x)
	default:
		unary := unaries[inst.Op]
		if unary.from == 0 {
			unary.from = size
		}
		src := s.operand(x, unary.from)
		s.op(unary.op, size).Def(v).RM(src)
	}
}

// twoAddress selects arithmetic whose result overwrites its first operand. If the operands commute,
// it puts a load second, where it can be folded.
func (s *selector) twoAddress(v ssa.Value, inst *ssa.Inst) {
	x, y := inst.Args[0], inst.Args[1]
	size := inst.Type.Size()
	forms := arithmetic[inst.Op]
	if imm, ok := s.immediate(y); ok {
		if inst.Op == ssa.Mul {
			src := s.operand(x, size)
			s.op(x86.ImulImm, size).Def(v).RM(src).Imm(imm)
		} else {
			s.op(forms.withImm, size).Tied(inRM, v, s.Narrowed(x, size)).Imm(imm)
		}
		return
	}
	commutes := inst.Op.Has(ssa.Commutative)
	if commutes && s.CanFold(x, size) && !s.CanFold(y, size) {
		x, y = y, x
	}
	src := s.operand(y, size)
	b := s.op(forms.plain, size).Tied(inReg, v, s.Narrowed(x, size)).RM(src)
	if commutes && src.Value != ssa.None {
		b.Flag(mach.Commutes)
	}
}

// asAddress selects a lea for a sum or a product that would otherwise take two instructions, or a
// multiplication. It reports whether it did.
func (s *selector) asAddress(v ssa.Value, inst *ssa.Inst) bool {
	x, y := inst.Args[0], inst.Args[1]
	size := inst.Type.Size()
	imm, hasImm := s.immediate(y)
	var a address
	switch {
	case inst.Op == ssa.Mul && hasImm && (imm == 3 || imm == 5 || imm == 9): // x + x<<scale
		a = address{Base: x, Index: x, Scale: uint8(bits.TrailingZeros64(uint64(imm - 1)))}
	case inst.Op != ssa.Add:
		return false
	case hasImm:
		a.Disp = int32(imm)
		sum, isSum := s.Owned(x, ssa.Add)
		// An inner sum that can fold a load is better left to an add.
		if isSum && !s.CanFold(sum.Args[0], size) && !s.CanFold(sum.Args[1], size) {
			s.setSum(&a, sum.Args[0], sum.Args[1])
			break
		}
		s.setScaled(&a, x)
		if a.Scale == 0 {
			return false
		}
	default:
		s.setSum(&a, x, y)
		if a.Scale == 0 {
			return false
		}
	}
	s.op(x86.Lea, size).Def(v).Mem(a)
	return true
}

// idiom selects the special cases of arithmetic that have a better instruction, and reports whether
// inst is one. A mask of at most 32 bits is applied in 32 bits, which clears the upper half.
func (s *selector) idiom(v ssa.Value, inst *ssa.Inst) bool {
	x, y := inst.Args[0], inst.Args[1]
	size := inst.Type.Size()
	c, isConst := s.f.Scalar(y)
	switch {
	case inst.Op == ssa.Xor && isConst && c == inst.Type.Mask():
		s.op(x86.Not, size).Tied(inRM, v, x)
	case inst.Op == ssa.Sub && s.IsZero(x):
		s.op(x86.Neg, size).Tied(inRM, v, y)
	case inst.Op != ssa.And:
		return false
	case isConst && c == math.MaxUint8:
		s.op(x86.Movzx8, 4).Def(v).RM(anywhere(s.Low(x)))
	case isConst && c == math.MaxUint16:
		s.op(x86.Movzx16, 4).Def(v).RM(anywhere(s.Low(x)))
	case isConst && c <= math.MaxUint32:
		s.op(x86.AndImm, 4).Tied(inRM, v, s.Low(x)).Imm(int64(int32(c)))
	default:
		return s.andNot(v, x, y) || s.andNot(v, y, x)
	}
	return true
}

// andNot selects inverted & other as one andn, if inverted is an owned complement.
func (s *selector) andNot(v, inverted, other ssa.Value) bool {
	not, ok := s.Owned(inverted, ssa.Xor)
	if !ok {
		return false
	}
	if c, isConst := s.f.Scalar(not.Args[1]); !isConst || c != not.Type.Mask() {
		return false
	}
	src := s.operand(other, not.Type.Size())
	s.op(x86.Andn, not.Type.Size()).Def(v).In(inV, not.Args[0]).RM(src)
	return true
}

// shift selects a shift or a rotation. The instructions take the count modulo the width, as the IR
// does. A rotation to the left by a constant is one to the right by its negation.
func (s *selector) shift(v ssa.Value, inst *ssa.Inst) {
	x, y := inst.Args[0], inst.Args[1]
	size := inst.Type.Size()
	forms := shifts[inst.Op]
	count, isConst := s.f.Scalar(y)
	rotates := forms.byImm == 0
	if inst.Op == ssa.Rotl {
		count = -count
	}
	count %= inst.Type.Bits()
	switch {
	case isConst && rotates:
		src := s.operand(x, size)
		s.op(x86.Rorx, size).Def(v).RM(src).Imm(int64(count))
	case isConst:
		s.op(forms.byImm, size).Tied(inRM, v, s.Narrowed(x, size)).Imm(int64(count))
	case rotates:
		s.op(forms.byReg, size).Tied(inRM, v, x).FixedUse(s.Low(y), x86.RCX.Loc())
	default:
		src := s.operand(x, size)
		s.op(forms.byReg, size).Def(v).In(inV, s.Low(y)).RM(src)
	}
}

// divide selects a division or a remainder. The instruction computes both, so the other one goes to
// a temporary.
func (s *selector) divide(v ssa.Value, inst *ssa.Inst) {
	quotient := v
	remainder := s.Temp(inst.Type)
	if inst.Op == ssa.RemS || inst.Op == ssa.RemU {
		quotient, remainder = remainder, quotient
	}
	s.op(opDivide, inst.Type.Size()).FixedDef(quotient, x86.RAX.Loc()).FixedDef(remainder, x86.RDX.Loc()).
		FixedUse(inst.Args[0], x86.RAX.Loc()).In(inRM, inst.Args[1]).Imm(int64(inst.Op))
}

// multiplyHigh uses the multiplication that leaves the product of RAX and its operand in RDX:RAX.
func (s *selector) multiplyHigh(v ssa.Value, inst *ssa.Inst) {
	op := x86.Mul
	if inst.Op == ssa.MulHighS {
		op = x86.ImulWide
	}
	src := s.operand(inst.Args[1], 8)
	low := s.Temp(ssa.I64)
	s.op(op, 8).FixedDef(v, x86.RDX.Loc()).FixedDef(low, x86.RAX.Loc()).FixedUse(inst.Args[0], x86.RAX.Loc()).RM(src)
}
