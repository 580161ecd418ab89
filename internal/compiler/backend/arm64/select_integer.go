package arm64

import (
	"math"
	"math/bits"

	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An adding holds the forms of an addition or a subtraction.
type adding struct{ shifted, extended, byImm, byNegatedImm a64.Op }

var (
	adds      = &adding{a64.Add, a64.AddExt, a64.AddImm, a64.SubImm}
	subtracts = &adding{a64.Sub, a64.SubExt, a64.SubImm, a64.AddImm}
	comparing = &adding{a64.Subs, a64.SubsExt, a64.SubsImm, a64.AddsImm}
)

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

func (s *selector) integer(v ssa.Value, inst *ssa.Inst) {
	if s.bitfield(v, inst) {
		return
	}
	t, size := inst.Type, inst.Type.Size()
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
	case ssa.Rotl:
		s.put(a64.Rorv, size, v, x, s.compute(ssa.I32, a64.Sub, 4, zr, s.Low(y), 0), 0)
	case ssa.DivS, ssa.DivU, ssa.RemS, ssa.RemU:
		s.divide(v, inst)
	case ssa.Ctz:
		s.put(a64.Clz, size, v, s.compute(t, a64.Rbit, size, s.Narrowed(x, size), ssa.None, 0), ssa.None, 0)
	case ssa.Popcnt:
		counts := s.unary(a64.Vcnt, 1, s.unary(a64.FmovToVector, size, s.Narrowed(x, size)))
		s.put(a64.FmovToGeneral, 4, v, s.unary(a64.Vaddv, 1, counts), ssa.None, 0)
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

// A source is a second source, and what is done to it on the way.
type source struct {
	value    ssa.Value
	fields   a64.Word
	extended bool
}

func (src source) isModified() bool { return src.fields != 0 || src.extended }

var shifts = [...]a64.Shift{ssa.Shl: a64.LSL, ssa.ShrU: a64.LSR, ssa.ShrS: a64.ASR, ssa.Rotl: a64.ROR, ssa.Rotr: a64.ROR}

// constantShift returns the count of a shift or, to the right, a rotation by a constant.
func (s *selector) constantShift(inst *ssa.Inst) (count uint64, ok bool) {
	if !inst.Op.Has(ssa.Shifts) {
		return 0, false
	}
	if count, ok = s.f.Scalar(inst.Args[1]); inst.Op == ssa.Rotl {
		count = -count
	}
	return count % inst.Type.Bits(), ok
}

// second returns y as the second source of an addition, which can extend it, or else
// of a logical instruction, which can rotate it.
func (s *selector) second(y ssa.Value, size int, arithmetic bool) source {
	inst, _ := s.ownedInst(y)
	count, shifted := s.constantShift(&inst)
	if shifted = shifted && inst.Type.Size() == size; !shifted {
		count, inst = 0, ssa.Inst{Op: ssa.Shl, Args: [3]ssa.Value{y}}
	}
	if arithmetic && inst.Op == ssa.Shl && count <= a64.MaxExtendShift {
		if x, extend, ok := s.extension(inst.Args[0], size); ok {
			return source{x, extend.By(count), true}
		}
	}
	if arithmetic && shifts[inst.Op] == a64.ROR {
		return source{value: y}
	}
	return source{value: s.Narrowed(inst.Args[0], size), fields: shifts[inst.Op].By(count)}
}

// extension returns what y extends to the given size, if its user may do that.
func (s *selector) extension(y ssa.Value, size int) (ssa.Value, a64.Extend, bool) {
	inst, _ := s.ownedInst(y)
	x, fits := s.Low(inst.Args[0]), inst.Type.Size() == size
	switch mask, isConst := s.f.Scalar(inst.Args[1]); {
	case inst.Op == ssa.Extend8S:
		return x, a64.SXTB, fits
	case inst.Op == ssa.Extend16S:
		return x, a64.SXTH, fits
	case inst.Op == ssa.Extend32S, inst.Op == ssa.ExtendI32S:
		return x, a64.SXTW, fits
	case inst.Op == ssa.ExtendI32U:
		return x, a64.UXTW, fits && x != inst.Args[0]
	case inst.Op != ssa.And || !isConst:
	case mask == math.MaxUint8:
		return x, a64.UXTB, true
	case mask == math.MaxUint16:
		return x, a64.UXTH, true
	case mask == math.MaxUint32:
		return x, a64.UXTW, true
	}
	return ssa.None, 0, false
}

func (s *selector) sum(v ssa.Value, isAdd bool, size int, x, y ssa.Value) {
	forms := subtracts
	if isAdd {
		forms = adds
	}
	switch {
	case s.addImmediate(v, forms, size, x, y):
	case s.multiplyAdd(v, isAdd, size, x, y):
	case isAdd && s.multiplyAdd(v, true, size, y, x):
	case isAdd && !s.second(y, size, true).isModified() && s.second(x, size, true).isModified():
		s.addRegister(v, forms, size, y, x)
	default:
		s.addRegister(v, forms, size, x, y)
	}
}

// addImmediate selects an addition if y is a constant that one or two can hold.
func (s *selector) addImmediate(v ssa.Value, forms *adding, size int, x, y ssa.Value) bool {
	c, ok := s.f.Scalar(y)
	if !ok {
		return false
	}
	op, signed := forms.byImm, s.f.TypeOf(y).Signed(c)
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

func (s *selector) addRegister(v ssa.Value, forms *adding, size int, x, y ssa.Value) {
	if src := s.second(y, size, true); src.extended {
		s.put(forms.extended, size, v, s.Narrowed(x, size), src.value, src.fields)
	} else {
		s.put(forms.shifted, size, v, s.orZero(s.Narrowed(x, size)), src.value, src.fields)
	}
}

// multiplyAdd selects x plus or minus y, if y is a product.
func (s *selector) multiplyAdd(v ssa.Value, isAdd bool, size int, x, y ssa.Value) bool {
	product, ok := s.Owned(y, ssa.Mul)
	if ok = ok && product.Type.Size() == size; ok {
		s.accumulate(v, isAdd, size, s.orZero(s.Narrowed(x, size)), product.Args[0], product.Args[1])
	}
	return ok
}

func (s *selector) accumulate(v ssa.Value, isAdd bool, size int, addend, x, y ssa.Value) {
	op, long := a64.Msub, a64.Smsubl
	if isAdd {
		op, long = a64.Madd, a64.Smaddl
	}
	if a, extend, ok := s.extension(x, size); ok && extend == a64.SXTW {
		if b, extend, ok := s.extension(y, size); ok && extend == a64.SXTW {
			op, x, y = long, a, b
		}
	}
	in(s.put(op, size, v, s.Narrowed(x, size), s.Narrowed(y, size), 0), inA, addend)
}

func (s *selector) multiply(v ssa.Value, size int, x, y ssa.Value) {
	if c, ok := s.f.Scalar(y); ok && c > 2 && bits.OnesCount64(c-1) == 1 {
		x = s.Narrowed(x, size)
		s.put(a64.Add, size, v, x, x, a64.LSL.By(uint64(bits.TrailingZeros64(c-1))))
		return
	}
	s.accumulate(v, true, size, zr, x, y)
}

// logical selects inst by the form that suits its operands. It may lack an inverting one.
func (s *selector) logical(v ssa.Value, plain, byImm, inverting a64.Op, inst *ssa.Inst) {
	size, x, y := inst.Type.Size(), inst.Args[0], inst.Args[1]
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
	if s.inverted(x) != ssa.None || s.inverted(y) == ssa.None && s.second(x, size, false).isModified() {
		x, y = y, x
	}
	if operand := s.inverted(y); operand != ssa.None && inverting != 0 {
		plain, y = inverting, operand
	}
	src := s.second(y, size, false)
	s.put(plain, size, v, s.Narrowed(x, size), src.value, src.fields)
}

// inverted returns what x is the complement of, if its user may compute that.
func (s *selector) inverted(x ssa.Value) ssa.Value {
	if not, ok := s.Owned(x, ssa.Xor); ok {
		if c, ok := s.f.Scalar(not.Args[1]); ok && c == not.Type.Mask() {
			return not.Args[0]
		}
	}
	return ssa.None
}

// divide makes the checks that the instructions do not.
func (s *selector) divide(v ssa.Value, inst *ssa.Inst) {
	op, t, size := a64.Udiv, inst.Type, inst.Type.Size()
	x, y := s.Narrowed(inst.Args[0], size), s.Narrowed(inst.Args[1], size)
	c, isConst := s.f.Scalar(inst.Args[1])
	if !isConst || c == 0 {
		s.trapIf(predicate{a64.IfZero(size), y}, trap.DivideByZero)
	}
	if inst.Op == ssa.DivS || inst.Op == ssa.RemS {
		op = a64.Sdiv
	}
	if inst.Op == ssa.DivS && (!isConst || c == t.Mask()) { // only the least integer overflows when it loses one
		one, _ := a64.Arithmetic(1)
		s.put(a64.AddsImm, size, zr, y, ssa.None, one)
		s.put(a64.CcmpImm, size, ssa.None, x, ssa.None, a64.Small(1)|a64.When(a64.EQ)|a64.Otherwise(a64.VC))
		s.trapIf(onFlags(a64.VS), trap.IntegerOverflow)
	}
	if inst.Op == ssa.DivS || inst.Op == ssa.DivU {
		s.put(op, size, v, x, y, 0)
	} else {
		in(s.put(a64.Msub, size, v, s.compute(t, op, size, x, y, 0), y, 0), inA, x)
	}
}
