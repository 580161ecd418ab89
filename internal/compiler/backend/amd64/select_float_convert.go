package amd64

import (
	"math"

	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Conversions by the type of the float. Out of range, a truncation gives the least integer.
var (
	fromInteger  = byShape{ssa.F32: x86.Vcvtsi2ss, ssa.F64: x86.Vcvtsi2sd}
	toInteger    = byShape{ssa.F32: x86.Vcvttss2si, ssa.F64: x86.Vcvttsd2si}
	flagCompares = byShape{ssa.F32: x86.Vucomiss, ssa.F64: x86.Vucomisd}
)

// conversion computes a scalar conversion to or from a float.
func (s *selector) conversion(inst *ssa.Inst) ssa.Value {
	x, to := inst.Args[0], inst.Type
	switch from := s.f.TypeOf(x); inst.Op {
	case ssa.Reinterpret:
		return s.reinterpret(to, x)
	case ssa.DemoteF64:
		return s.floatUnary(x86.Vcvtsd2ss, from, x, 0)
	case ssa.PromoteF32:
		return s.floatUnary(x86.Vcvtss2sd, from, x, 0)
	case ssa.ConvertI32S, ssa.ConvertI64S:
		return s.convert(to, s.operand(x, from.Size()), from.Size())
	case ssa.ConvertI32U:
		return s.convert(to, anywhere(x), 8)
	case ssa.ConvertI64U:
		return s.convertUnsigned(to, x)
	case ssa.TruncF32S, ssa.TruncF64S:
		return s.truncateOrTrap(to, x, true)
	case ssa.TruncF32U, ssa.TruncF64U:
		return s.truncateOrTrap(to, x, false)
	}
	return s.truncateSaturating(to, x, inst.Op == ssa.TruncSatF32S || inst.Op == ssa.TruncSatF64S)
}

func (s *selector) reinterpret(to ssa.Type, x ssa.Value) ssa.Value {
	size := to.Size()
	if to.IsFloat() {
		return s.toVector(s.operand(x, size), size)
	}
	if s.CanFold(x, size) {
		src, result := s.operand(x, size), s.Temp(to)
		s.op(x86.Mov, size).Def(result).RM(src)
		return result
	}
	return s.fromVector(x86.VmovdTo, to, x, 0)
}

// fromVector emits an instruction that writes a lane of x to a general register.
func (s *selector) fromVector(op x86.Op, to ssa.Type, x ssa.Value, lane uint64) ssa.Value {
	result := s.Temp(to)
	s.op(op, to.Size()).DefIn(inRM, result).In(inReg, x).Imm(int64(lane))
	return result
}

// convert converts a signed integer. The upper lanes come from a constant, so
// that the instruction waits for no earlier result.
func (s *selector) convert(to ssa.Type, x source, size int) ssa.Value {
	result := s.Temp(to)
	s.op(fromInteger[to], size).Def(result).In(inV, s.zeros()).RM(x)
	return result
}

// The upper halves of the doubles 2^52 and 2^84. Below one of them, the 32 bits
// of an integer count in units of 1 or of 2^32.
const (
	unitsOf1     = 0x43300000
	unitsOf2To32 = 0x45300000
)

func (s *selector) convertUnsigned(to ssa.Type, x ssa.Value) ssa.Value {
	bits := s.toVector(anywhere(x), 8)
	if to == ssa.F64 {
		biased := s.binary(x86.Vpunpckldq, bits, s.f.VectorConst([2]uint64{unitsOf2To32<<32 | unitsOf1}))
		halves := s.binary(x86.Vsubpd, biased, s.f.VectorConst([2]uint64{unitsOf1 << 32, unitsOf2To32 << 32}))
		return s.binary(x86.Vaddsd, halves, s.binary(x86.Vpunpckhqdq, halves, halves))
	}
	// From 2^63 on, convert half of x, with the lost bit kept for rounding, and double it.
	half := s.update(x86.Or, s.updateImm(x86.ShrImm, x, 1), s.updateImm(x86.AndImm, x, 1))
	s.op(x86.CmpImm, 8).RM(anywhere(x)).Imm(0)
	value := s.convert(to, anywhere(s.replaceIf(x86.Less, ssa.I64, x, half)), 8)
	return s.blend(x86.Vblendvpd, anywhere(s.binary(x86.Vaddss, value, value)), value, bits)
}

// update, updateImm and replaceIf are steps of a sequence in general registers.
func (s *selector) update(op x86.Op, x, y ssa.Value) ssa.Value {
	result := s.Temp(ssa.I64)
	s.op(op, 8).Tied(inReg, result, x).RM(anywhere(y))
	return result
}

func (s *selector) updateImm(op x86.Op, x ssa.Value, imm int64) ssa.Value {
	t := s.f.TypeOf(x)
	result := s.Temp(t)
	s.op(op, t.Size()).Tied(inRM, result, x).Imm(imm)
	return result
}

func (s *selector) replaceIf(cond x86.Cond, t ssa.Type, x, with ssa.Value) ssa.Value {
	result := s.Temp(t)
	s.op(x86.Cmov, t.Size()).Tied(inReg, result, x).RM(anywhere(with)).When(uint8(cond))
	return result
}

// truncate is right for the values of x, a float of type from, that fit the result.
// An unsigned result is always an I64.
func (s *selector) truncate(to, from ssa.Type, x ssa.Value, signed bool) ssa.Value {
	if signed {
		result := s.Temp(to)
		s.op(toInteger[from], to.Size()).Def(result).RM(anywhere(x))
		return result
	}
	small := s.truncate(ssa.I64, from, x, true)
	if to == ssa.I32 {
		return small
	}
	// From 2^63 on, small is just the top bit, and the others come from x - 2^63.
	rest := s.truncate(to, from, s.binary(floatOps[ssa.Sub][from], x, s.floatConst(from, 1<<63)), true)
	return s.update(x86.Or, small, s.update(x86.And, rest, s.updateImm(x86.SarImm, small, 63)))
}

func (s *selector) compareWithConst(x ssa.Value, c float64) {
	t := s.f.TypeOf(x)
	limit := s.floatConst(t, c)
	s.op(flagCompares[t], 4).In(inReg, x).RM(anywhere(limit))
}

func (s *selector) truncateOrTrap(to ssa.Type, x ssa.Value, signed bool) ssa.Value {
	from, tooSmall := s.f.TypeOf(x), x86.BelowEqual
	least, closed, limit := codegen.TruncationRange(to, from, signed)
	if closed {
		tooSmall = x86.Below
	}
	s.compareWithConst(x, least)
	s.trapIf(x86.Parity, trap.InvalidConversion)
	s.trapIf(tooSmall, trap.IntegerOverflow)
	s.compareWithConst(x, limit)
	s.trapIf(x86.AboveEqual, trap.IntegerOverflow)
	result := s.truncate(to, from, x, signed)
	if s.f.TypeOf(result) == to {
		return result
	}
	// The upper half is zero, but not on a path that was only predicted.
	low := s.Temp(to)
	s.PickWrap(low, result)
	return low
}

func (s *selector) truncateSaturating(to ssa.Type, x ssa.Value, signed bool) ssa.Value {
	from, clamped, greatest := s.f.TypeOf(x), x, signBit(to)-1
	if !signed {
		clamped, greatest = s.binary(floatOps[ssa.Max][from], x, s.zeros()), to.Mask()
	}
	result := s.truncate(to, from, clamped, signed)
	_, _, limit := codegen.TruncationRange(to, from, signed)
	s.compareWithConst(x, limit)
	result = s.replaceIf(x86.AboveEqual, to, result, s.f.Const(to, greatest))
	if signed {
		result = s.replaceIf(x86.Parity, to, result, s.f.Zero(to))
	}
	return result
}

// convertLanes computes the conversions of vectors that x86 lacks.
func (s *selector) convertLanes(op ssa.Op, x ssa.Value) ssa.Value {
	switch op {
	case ssa.TruncSatS:
		truncated := s.unary(x86.Vcvttps2dq, anywhere(s.withoutNaNs(ssa.F32x4, x)))
		return s.binary(x86.Vpxor, truncated, s.atLeast(x, 1<<31))
	case ssa.TruncSatU, ssa.RelaxedTruncU: // as in truncate
		clamped := s.binary(x86.Vmaxps, x, s.zeros())
		small := s.unary(x86.Vcvttps2dq, anywhere(clamped))
		rest := s.unary(x86.Vcvttps2dq, anywhere(s.binary(x86.Vsubps, clamped, s.floatConst(ssa.F32x4, 1<<31))))
		rest = s.binary(x86.Vpand, rest, s.shiftedBy(x86.VpsradImm, small, 31))
		return s.binary(x86.Vpor, rest, s.binary(x86.Vpor, small, s.atLeast(x, 1<<32)))
	case ssa.TruncSatSZero:
		clamped := s.binary(x86.Vminpd, s.withoutNaNs(ssa.F64x2, x), s.floatConst(ssa.F64x2, math.MaxInt32))
		return s.unary(x86.Vcvttpd2dq, anywhere(clamped))
	case ssa.TruncSatUZero, ssa.RelaxedTruncUZero:
		clamped := s.binary(x86.Vminpd, s.binary(x86.Vmaxpd, x, s.zeros()), s.floatConst(ssa.F64x2, math.MaxUint32))
		whole := s.unaryImm(x86.Vroundpd, anywhere(clamped), roundings[ssa.Trunc])
		biased := s.binary(x86.Vaddpd, whole, s.floatConst(ssa.F64x2, 1<<52))
		return s.binaryImm(x86.Vshufps, biased, anywhere(s.zeros()), dwords{0, 2, 0, 0}.imm())
	case ssa.ConvertLowU:
		biased := s.binary(x86.Vpunpckldq, x, s.repeated(ssa.I32x4, unitsOf1))
		return s.binary(x86.Vsubpd, biased, s.floatConst(ssa.F64x2, 1<<52))
	}
	// Each half of a lane becomes the low bits of a float, and only the last sum rounds.
	const upperWords = 0xaa
	low := s.binaryImm(x86.Vpblendw, x, anywhere(s.floatConst(ssa.F32x4, 1<<23)), upperWords)
	high := s.binary(x86.Vpor, s.shiftedBy(x86.VpsrldImm, x, 16), s.floatConst(ssa.F32x4, 1<<39))
	return s.binary(x86.Vaddps, low, s.binary(x86.Vsubps, high, s.floatConst(ssa.F32x4, 1<<39+1<<23)))
}

// withoutNaNs returns x with zeros in their place.
func (s *selector) withoutNaNs(shape ssa.Type, x ssa.Value) ssa.Value {
	return s.binary(x86.Vandps, x, s.binaryImm(floatCompares[shape], x, register(x), predicates[ssa.Eq]))
}

func (s *selector) atLeast(x ssa.Value, limit float64) ssa.Value {
	return s.binaryImm(x86.Vcmpps, x, anywhere(s.floatConst(ssa.F32x4, limit)), predicates[ssa.Ge])
}
