package arm64

import (
	"math"
	"math/bits"

	a64 "github.com/tamarack/tamarack/internal/asm/arm64"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/trap"
)

// An adding holds the forms of an addition or a subtraction.
type adding struct{ shifted, extended, byImm, byNegatedImm a64.Op }

var (
	adds      = &adding{a64.Add, a64.AddExt, a64.AddImm, a64.SubImm}
	subtracts = &adding{a64.Sub, a64.SubExt, a64.SubImm, a64.AddImm}
	comparing = &adding{a64.Subs, a64.SubsExt, a64.SubsImm, a64.AddsImm}
)

var logicals = [...]struct{ plain, byImm, inverting a64.Op }{
	ir.And: {a64.And, a64.AndImm, a64.Bic},
	ir.Or:  {a64.Orr, a64.OrrImm, a64.Orn},
	ir.Xor: {a64.Eor, a64.EorImm, a64.Eon},
}

// integerOps holds the operations that are one instruction on registers.
var integerOps = [...]a64.Op{
	ir.Shl: a64.Lslv, ir.ShrS: a64.Asrv, ir.ShrU: a64.Lsrv, ir.Rotr: a64.Rorv,
	ir.Clz: a64.Clz, ir.MulHighS: a64.Smulh, ir.MulHighU: a64.Umulh,
}

func (s *selector) integer(v ir.Value, inst *ir.Inst) {
	if s.bitfield(v, inst) {
		return
	}
	t, size := inst.Type, inst.Type.Size()
	x, y := inst.Args[0], inst.Args[1]
	switch op := inst.Op; op {
	case ir.Add, ir.Sub, ir.HeapAddress:
		s.sum(v, op != ir.Sub, size, x, y)
	case ir.Mul:
		s.multiply(v, size, x, y)
	case ir.And, ir.Or, ir.Xor:
		if s.isChain(inst, maxChain) {
			s.set(v, s.chain(inst))
		} else {
			s.logical(v, logicals[op].plain, logicals[op].byImm, logicals[op].inverting, inst)
		}
	case ir.Rotl:
		s.put(a64.Rorv, size, v, x, s.compute(ir.I32, a64.Sub, 4, zr, s.Low(y), 0), 0)
	case ir.DivS, ir.DivU, ir.RemS, ir.RemU:
		s.divide(v, inst)
	case ir.Ctz:
		s.put(a64.Clz, size, v, s.compute(t, a64.Rbit, size, s.Narrowed(x, size), ir.None, 0), ir.None, 0)
	case ir.Popcnt:
		counts := s.unary(a64.Vcnt, 1, s.unary(a64.FmovToVector, size, s.Narrowed(x, size)))
		s.put(a64.FmovToGeneral, 4, v, s.unary(a64.Vaddv, 1, counts), ir.None, 0)
	case ir.ByteSwap:
		s.put([...]a64.Op{4: a64.RevW, 8: a64.RevX}[size], size, v, x, ir.None, 0)
	case ir.WrapI64:
		s.PickWrap(v, x)
	case ir.Reinterpret:
		s.define(v, x)
	default:
		s.put(integerOps[op], size, v, s.Narrowed(x, size), s.Narrowed(y, size), 0)
	}
}

// A source is a second source, and what is done to it on the way.
type source struct {
	value    ir.Value
	fields   a64.Word
	extended bool
}

func (src source) isModified() bool { return src.fields != 0 || src.extended }

var shifts = [...]a64.Shift{ir.Shl: a64.LSL, ir.ShrU: a64.LSR, ir.ShrS: a64.ASR, ir.Rotl: a64.ROR, ir.Rotr: a64.ROR}

// constantShift returns the count of a shift or, to the right, a rotation by a constant.
func (s *selector) constantShift(inst *ir.Inst) (count uint64, ok bool) {
	if !inst.Op.Has(ir.Shifts) {
		return 0, false
	}
	if count, ok = s.f.Scalar(inst.Args[1]); inst.Op == ir.Rotl {
		count = -count
	}
	return count % inst.Type.Bits(), ok
}

// second returns y as the second source of an addition, which can extend it, or else
// of a logical instruction, which can rotate it.
func (s *selector) second(y ir.Value, size int, arithmetic bool) source {
	inst, _ := s.ownedInst(y)
	count, shifted := s.constantShift(&inst)
	if shifted = shifted && inst.Type.Size() == size; !shifted {
		count, inst = 0, ir.Inst{Op: ir.Shl, Args: [3]ir.Value{y}}
	}
	if arithmetic && inst.Op == ir.Shl && count <= a64.MaxExtendShift {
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
func (s *selector) extension(y ir.Value, size int) (ir.Value, a64.Extend, bool) {
	inst, _ := s.ownedInst(y)
	x, fits := s.Low(inst.Args[0]), inst.Type.Size() == size
	switch mask, isConst := s.f.Scalar(inst.Args[1]); {
	case inst.Op == ir.Extend8S:
		return x, a64.SXTB, fits
	case inst.Op == ir.Extend16S:
		return x, a64.SXTH, fits
	case inst.Op == ir.Extend32S, inst.Op == ir.ExtendI32S:
		return x, a64.SXTW, fits
	case inst.Op == ir.ExtendI32U:
		return x, a64.UXTW, fits && x != inst.Args[0]
	case inst.Op != ir.And || !isConst:
	case mask == math.MaxUint8:
		return x, a64.UXTB, true
	case mask == math.MaxUint16:
		return x, a64.UXTH, true
	case mask == math.MaxUint32:
		return x, a64.UXTW, true
	}
	return ir.None, 0, false
}

func (s *selector) sum(v ir.Value, isAdd bool, size int, x, y ir.Value) {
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
func (s *selector) addImmediate(v ir.Value, forms *adding, size int, x, y ir.Value) bool {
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
		x = s.compute(s.f.TypeOf(v), op, size, x, ir.None, high)
		imm, _ = a64.Arithmetic(magnitude & 0xfff)
	}
	s.put(op, size, v, x, ir.None, imm)
	return true
}

func (s *selector) addRegister(v ir.Value, forms *adding, size int, x, y ir.Value) {
	if src := s.second(y, size, true); src.extended {
		s.put(forms.extended, size, v, s.Narrowed(x, size), src.value, src.fields)
	} else {
		s.put(forms.shifted, size, v, s.orZero(s.Narrowed(x, size)), src.value, src.fields)
	}
}

// multiplyAdd selects x plus or minus y, if y is a product.
func (s *selector) multiplyAdd(v ir.Value, isAdd bool, size int, x, y ir.Value) bool {
	product, ok := s.Owned(y, ir.Mul)
	if ok = ok && product.Type.Size() == size; ok {
		s.accumulate(v, isAdd, size, s.orZero(s.Narrowed(x, size)), product.Args[0], product.Args[1])
	}
	return ok
}

func (s *selector) accumulate(v ir.Value, isAdd bool, size int, addend, x, y ir.Value) {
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

func (s *selector) multiply(v ir.Value, size int, x, y ir.Value) {
	if c, ok := s.f.Scalar(y); ok && c > 2 && bits.OnesCount64(c-1) == 1 {
		x = s.Narrowed(x, size)
		s.put(a64.Add, size, v, x, x, a64.LSL.By(uint64(bits.TrailingZeros64(c-1))))
		return
	}
	s.accumulate(v, true, size, zr, x, y)
}

// logical selects inst by the form that suits its operands. It may lack an inverting one.
func (s *selector) logical(v ir.Value, plain, byImm, inverting a64.Op, inst *ir.Inst) {
	size, x, y := inst.Type.Size(), inst.Args[0], inst.Args[1]
	if c, ok := s.f.Scalar(y); ok {
		if inst.Op == ir.Xor && c == inst.Type.Mask() {
			src := s.second(x, size, false)
			s.put(a64.Orn, size, v, zr, src.value, src.fields)
			return
		}
		if imm, ok := a64.Logical(c, size); ok {
			s.put(byImm, size, v, s.Narrowed(x, size), ir.None, imm)
			return
		}
	}
	if s.inverted(x) != ir.None || s.inverted(y) == ir.None && s.second(x, size, false).isModified() {
		x, y = y, x
	}
	if operand := s.inverted(y); operand != ir.None && inverting != 0 {
		plain, y = inverting, operand
	}
	src := s.second(y, size, false)
	s.put(plain, size, v, s.Narrowed(x, size), src.value, src.fields)
}

// inverted returns what x is the complement of, if its user may compute that.
func (s *selector) inverted(x ir.Value) ir.Value {
	if not, ok := s.Owned(x, ir.Xor); ok {
		if c, ok := s.f.Scalar(not.Args[1]); ok && c == not.Type.Mask() {
			return not.Args[0]
		}
	}
	return ir.None
}

// divide makes the checks that the instructions do not.
func (s *selector) divide(v ir.Value, inst *ir.Inst) {
	op, t, size := a64.Udiv, inst.Type, inst.Type.Size()
	x, y := s.Narrowed(inst.Args[0], size), s.Narrowed(inst.Args[1], size)
	c, isConst := s.f.Scalar(inst.Args[1])
	if !isConst || c == 0 {
		s.trapIf(predicate{a64.IfZero(size), y}, trap.DivideByZero)
	}
	if inst.Op == ir.DivS || inst.Op == ir.RemS {
		op = a64.Sdiv
	}
	if inst.Op == ir.DivS && (!isConst || c == t.Mask()) { // only the least integer overflows when it loses one
		one, _ := a64.Arithmetic(1)
		s.put(a64.AddsImm, size, zr, y, ir.None, one)
		s.put(a64.CcmpImm, size, ir.None, x, ir.None, a64.Small(1)|a64.When(a64.EQ)|a64.Otherwise(a64.VC))
		s.trapIf(onFlags(a64.VS), trap.IntegerOverflow)
	}
	if inst.Op == ir.DivS || inst.Op == ir.DivU {
		s.put(op, size, v, x, y, 0)
	} else {
		in(s.put(a64.Msub, size, v, s.compute(t, op, size, x, y, 0), y, 0), inA, x)
	}
}
