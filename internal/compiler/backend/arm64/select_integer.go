package arm64

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An adding holds the forms of an addition, a subtraction or a comparison, by their second source:
// a shifted register, an extended one, an immediate, or the immediate's negation.
type adding struct{ shifted, extended, byImm, byNegatedImm a64.Op }

var (
	adds      = &adding{a64.Add, a64.AddExt, a64.AddImm, a64.SubImm}
	subtracts = &adding{a64.Sub, a64.SubExt, a64.SubImm, a64.AddImm}
	comparing = &adding{a64.Subs, a64.SubsExt, a64.SubsImm, a64.AddsImm}
)

// logicals holds the forms of the bitwise operations. The inverting one complements its second
// source.
var logicals = [...]struct{ plain, byImm, inverting a64.Op }{
	ssa.And: {a64.And, a64.AndImm, a64.Bic},
	ssa.Or:  {a64.Orr, a64.OrrImm, a64.Orn},
	ssa.Xor: {a64.Eor, a64.EorImm, a64.Eon},
}

// integerOps holds the operations that are one instruction on registers.
var integerOps = [...]a64.Op{
	ssa.Shl: a64.Lslv, ssa.ShrS: a64.Asrv, ssa.ShrU: a64.Lsrv, ssa.Rotr: a64.Rorv,
	ssa.Clz: a64.Clz, ssa.MulHighS: a64.Smulh, ssa.MulHighU: a64.Umulh,
}

// integer selects an operation on general registers.
func (s *selector) integer(v ssa.Value, inst *ssa.Inst) {
	if s.bitfield(v, inst) {
		return
	}
	t := inst.Type
	size := inst.Type.Size()
	x, y := inst.Args[0], inst.Args[1]
	switch op := inst.Op; op {
	case ssa.Add, ssa.Sub, ssa.HeapAddress:
		s.sum(v, op != ssa.Sub, size, x, y)
	case ssa.Mul:
		s.multiply(v, size, x, y)
	case ssa.And, ssa.Or, ssa.Xor:
		if s.isChain(inst, maxChain) {
			s.set(v, s.chain(inst))
		} else {
			s.logical(v, logicals[op].plain, logicals[op].byImm, logicals[op].inverting, inst)
		}
	case ssa.Rotl: // to the right by the negated count
		count := s.compute(ssa.I32, a64.Sub, 4, zr, s.Low(y), 0)
		s.put(a64.Rorv, size, v, x, count, 0)
	case ssa.DivS, ssa.DivU, ssa.RemS, ssa.RemU:
		s.divide(v, inst)
	case ssa.Ctz: // the leading zeros of the reversed bits
		reversed := s.compute(t, a64.Rbit, size, s.Narrowed(x, size), ssa.None, 0)
		s.put(a64.Clz, size, v, reversed, ssa.None, 0)
	case ssa.Popcnt: // only vectors count bits, byte by byte, so add those counts up
		bytes := s.unary(a64.FmovToVector, size, s.Narrowed(x, size))
		counts := s.unary(a64.Vcnt, 1, bytes)
		total := s.unary(a64.Vaddv, 1, counts)
		s.put(a64.FmovToGeneral, 4, v, total, ssa.None, 0)
	case ssa.ByteSwap:
		s.put([...]a64.Op{4: a64.RevW, 8: a64.RevX}[size], size, v, x, ssa.None, 0)
	case ssa.WrapI64:
		s.PickWrap(v, x)
	case ssa.Reinterpret:
		s.define(v, x)
	default:
		s.put(integerOps[op], size, v, s.Narrowed(x, size), s.Narrowed(y, size), 0)
	}
}

// sum selects x plus or minus y, by the first form that fits.
func (s *selector) sum(v ssa.Value, isAdd bool, size int, x, y ssa.Value) {
	forms := subtracts
	if isAdd {
		forms = adds
	}
	if s.addImmediate(v, forms, size, x, y) || s.multiplyAdd(v, isAdd, size, x, y) {
		return
	}
	if isAdd && s.multiplyAdd(v, true, size, y, x) {
		return
	}
	if isAdd && s.isBetterSecond(x, y, size) {
		x, y = y, x
	}
	s.addRegister(v, forms, size, x, y)
}

// addImmediate selects an addition if y is a constant that fits, and reports whether it did. An
// immediate has 12 bits, so a constant of 24 takes two additions. That is not done for a
// comparison, whose flags would be wrong, nor for a constant that one move can load.
func (s *selector) addImmediate(v ssa.Value, forms *adding, size int, x, y ssa.Value) bool {
	c, ok := s.f.Scalar(y)
	if !ok {
		return false
	}
	op := forms.byImm
	signed := s.f.TypeOf(y).Signed(c)
	magnitude := uint64(signed)
	if signed < 0 && s.f.TypeOf(y).Size() == size {
		op, magnitude = forms.byNegatedImm, -magnitude
	}
	x = s.Narrowed(x, size)
	imm, ok := a64.Arithmetic(magnitude)
	if !ok {
		high, ok := a64.Arithmetic(magnitude &^ 0xfff)
		if !ok || v == zr || a64.MoveCost(c, size) == 1 {
			return false
		}
		x = s.compute(s.f.TypeOf(v), op, size, x, ssa.None, high)
		imm, _ = a64.Arithmetic(magnitude & 0xfff)
	}
	s.put(op, size, v, x, ssa.None, imm)
	return true
}

// addRegister selects an addition of two registers. Only the shifted form can take zr as x: in the
// extended form, register 31 is the stack pointer.
func (s *selector) addRegister(v ssa.Value, forms *adding, size int, x, y ssa.Value) {
	if src := s.second(y, size, true); src.extended {
		s.put(forms.extended, size, v, s.Narrowed(x, size), src.value, src.fields)
	} else {
		s.put(forms.shifted, size, v, s.orZero(s.Narrowed(x, size)), src.value, src.fields)
	}
}

// multiplyAdd selects x plus or minus y if y is an owned product, and reports whether it did.
func (s *selector) multiplyAdd(v ssa.Value, isAdd bool, size int, x, y ssa.Value) bool {
	product, ok := s.Owned(y, ssa.Mul)
	if !ok || product.Type.Size() != size {
		return false
	}
	addend := s.orZero(s.Narrowed(x, size))
	s.accumulate(v, isAdd, size, addend, product.Args[0], product.Args[1])
	return true
}

// accumulate selects addend plus or minus x*y. If both factors are extended from signed 32 bits,
// the long form multiplies those.
func (s *selector) accumulate(v ssa.Value, isAdd bool, size int, addend, x, y ssa.Value) {
	op, long := a64.Msub, a64.Smsubl
	if isAdd {
		op, long = a64.Madd, a64.Smaddl
	}
	if a, extend, ok := s.extension(x, size); ok && extend == a64.SXTW {
		if b, extend, ok := s.extension(y, size); ok && extend == a64.SXTW {
			op = long
			x = a
			y = b
		}
	}
	b := s.put(op, size, v, s.Narrowed(x, size), s.Narrowed(y, size), 0)
	in(b, inA, addend)
}

// multiply selects x*y. A product with 2^n + 1 is x + x<<n.
func (s *selector) multiply(v ssa.Value, size int, x, y ssa.Value) {
	if c, ok := s.f.Scalar(y); ok && c > 2 && bits.OnesCount64(c-1) == 1 {
		x = s.Narrowed(x, size)
		s.put(a64.Add, size, v, x, x, a64.LSL.By(uint64(bits.TrailingZeros64(c-1))))
		return
	}
	s.accumulate(v, true, size, zr, x, y)
}

// logical selects the bitwise inst, by the form that suits its operands. The inverting form may be
// 0, if there is none.
func (s *selector) logical(v ssa.Value, plain, byImm, inverting a64.Op, inst *ssa.Inst) {
	size := inst.Type.Size()
	x, y := inst.Args[0], inst.Args[1]
	if c, ok := s.f.Scalar(y); ok {
		if inst.Op == ssa.Xor && c == inst.Type.Mask() {
			src := s.second(x, size, false)
			s.put(a64.Orn, size, v, zr, src.value, src.fields)
			return
		}
		if imm, ok := a64.Logical(c, size); ok {
			s.put(byImm, size, v, s.Narrowed(x, size), ssa.None, imm)
			return
		}
	}
	// Only the second source can be inverted or shifted, and absorbing an inversion comes first.
	swap := s.inverted(x) != ssa.None
	if !swap && s.inverted(y) == ssa.None {
		swap = s.second(x, size, false).isModified()
	}
	if swap {
		x, y = y, x
	}
	if operand := s.inverted(y); operand != ssa.None && inverting != 0 {
		plain, y = inverting, operand
	}
	src := s.second(y, size, false)
	s.put(plain, size, v, s.Narrowed(x, size), src.value, src.fields)
}

// divide selects a division or a remainder. The instructions never trap, so the checks are
// explicit. A remainder is x - (x/y)*y, which is also right, as zero, where the quotient overflows.
func (s *selector) divide(v ssa.Value, inst *ssa.Inst) {
	op := a64.Udiv
	t := inst.Type
	size := inst.Type.Size()
	x := s.Narrowed(inst.Args[0], size)
	y := s.Narrowed(inst.Args[1], size)
	c, isConst := s.f.Scalar(inst.Args[1])
	if !isConst || c == 0 {
		s.trapIf(predicate{a64.IfZero(size), y}, trap.DivideByZero)
	}
	if inst.Op == ssa.DivS || inst.Op == ssa.RemS {
		op = a64.Sdiv
	}
	if inst.Op == ssa.DivS && (!isConst || c == t.Mask()) {
		// The quotient overflows if y is -1 and x is the least integer. So test y + 1 for zero,
		// and only then compute x - 1, which overflows for just that x.
		one, _ := a64.Arithmetic(1)
		s.put(a64.AddsImm, size, zr, y, ssa.None, one)
		s.put(a64.CcmpImm, size, ssa.None, x, ssa.None, a64.Small(1)|a64.When(a64.EQ)|a64.Otherwise(a64.VC))
		s.trapIf(onFlags(a64.VS), trap.IntegerOverflow)
	}
	if inst.Op == ssa.DivS || inst.Op == ssa.DivU {
		s.put(op, size, v, x, y, 0)
	} else {
		quotient := s.compute(t, op, size, x, y, 0)
		b := s.put(a64.Msub, size, v, quotient, y, 0)
		in(b, inA, x)
	}
}
