package amd64

import (
	"math"

	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/ssa"
)

// convertLanes computes the conversions of vectors that x86 lacks.
func (s *selector) convertLanes(op ssa.Op, x ssa.Value) ssa.Value {
	switch op {
	case ssa.TruncSatS:
		return s.f32x4ToSigned(x)
	case ssa.TruncSatU, ssa.RelaxedTruncU:
		return s.f32x4ToUnsigned(x)
	case ssa.TruncSatSZero:
		return s.f64x2ToSigned(x)
	case ssa.TruncSatUZero, ssa.RelaxedTruncUZero:
		return s.f64x2ToUnsigned(x)
	case ssa.ConvertLowU:
		return s.unsignedToF64x2(x)
	}
	return s.unsignedToF32x4(x)
}

// f32x4ToSigned truncates with saturation. A lane that is out of range becomes the least integer.
// That is right for one that is too small, and flipping all its bits makes it right for one that is
// too large.
func (s *selector) f32x4ToSigned(x ssa.Value) ssa.Value {
	numbers := s.withoutNaNs(ssa.F32x4, x)
	truncated := s.unary(x86.Vcvttps2dq, anywhere(numbers))
	tooLarge := s.atLeast(x, 1<<31)
	return s.binary(x86.Vpxor, truncated, tooLarge)
}

// f32x4ToUnsigned truncates with saturation. The maximum with zero disposes of NaNs and negative
// lanes. From 2^31 on, a signed truncation gives just the top bit, and the other bits are those of
// the lane less 2^31. From 2^32 on, all bits are set.
func (s *selector) f32x4ToUnsigned(x ssa.Value) ssa.Value {
	clamped := s.binary(x86.Vmaxps, x, s.zeros())
	small := s.unary(x86.Vcvttps2dq, anywhere(clamped))
	excess := s.binary(x86.Vsubps, clamped, s.floatConst(ssa.F32x4, 1<<31))
	rest := s.unary(x86.Vcvttps2dq, anywhere(excess))
	isLarge := s.shiftedBy(x86.VpsradImm, small, 31)
	rest = s.binary(x86.Vpand, rest, isLarge)
	tooLarge := s.atLeast(x, 1<<32)
	saturated := s.binary(x86.Vpor, small, tooLarge)
	return s.binary(x86.Vpor, rest, saturated)
}

// f64x2ToSigned truncates with saturation. A double holds the greatest I32 exactly, so a minimum
// clamps the upper end, and the instruction saturates the lower one itself.
func (s *selector) f64x2ToSigned(x ssa.Value) ssa.Value {
	numbers := s.withoutNaNs(ssa.F64x2, x)
	clamped := s.binary(x86.Vminpd, numbers, s.floatConst(ssa.F64x2, math.MaxInt32))
	return s.unary(x86.Vcvttpd2dq, anywhere(clamped))
}

// f64x2ToUnsigned truncates with saturation. It clamps and truncates each lane as a float. Adding
// 2^52 then leaves the integer in the lane's low 32 bits, which a shuffle collects.
func (s *selector) f64x2ToUnsigned(x ssa.Value) ssa.Value {
	positive := s.binary(x86.Vmaxpd, x, s.zeros())
	clamped := s.binary(x86.Vminpd, positive, s.floatConst(ssa.F64x2, math.MaxUint32))
	whole := s.unaryImm(x86.Vroundpd, anywhere(clamped), roundings[ssa.Trunc])
	biased := s.binary(x86.Vaddpd, whole, s.floatConst(ssa.F64x2, 1<<52))
	return s.binaryImm(x86.Vshufps, biased, anywhere(s.zeros()), dwords{0, 2, 0, 0}.imm())
}

// unsignedToF64x2 makes each of the two low lanes n the double 2^52 + n, and subtracts 2^52.
func (s *selector) unsignedToF64x2(x ssa.Value) ssa.Value {
	biased := s.binary(x86.Vpunpckldq, x, s.repeated(ssa.I32x4, unitsOf1))
	return s.binary(x86.Vsubpd, biased, s.floatConst(ssa.F64x2, 1<<52))
}

// unsignedToF32x4 makes the 16-bit halves of each lane the low bits of the floats 2^23 and 2^39,
// whose last bits are worth 1 and 2^16. Subtracting both of these from the upper one is exact, so
// only the final sum rounds.
func (s *selector) unsignedToF32x4(x ssa.Value) ssa.Value {
	const upperWords = 0b10101010
	var low ssa.Value
	if s.wide == ssa.V512 { // which has no such blend
		low = s.binary(x86.Vpand, x, s.repeated(ssa.I32x4, math.MaxUint16))
		low = s.binary(x86.Vpor, low, s.floatConst(ssa.F32x4, 1<<23))
	} else {
		low = s.binaryImm(x86.Vpblendw, x, anywhere(s.floatConst(ssa.F32x4, 1<<23)), upperWords)
	}
	high := s.shiftedBy(x86.VpsrldImm, x, 16)
	high = s.binary(x86.Vpor, high, s.floatConst(ssa.F32x4, 1<<39))
	high = s.binary(x86.Vsubps, high, s.floatConst(ssa.F32x4, 1<<39+1<<23))
	return s.binary(x86.Vaddps, low, high)
}

// withoutNaNs returns x with zeros in place of its NaNs, the only lanes that do not equal themselves.
func (s *selector) withoutNaNs(shape ssa.Type, x ssa.Value) ssa.Value {
	isNumber := s.binaryImm(floatCompares[shape], x, register(x), predicates[ssa.Eq])
	return s.binary(x86.Vandps, x, isNumber)
}

// atLeast returns a mask of the lanes of the F32x4 x that are at least limit.
func (s *selector) atLeast(x ssa.Value, limit float64) ssa.Value {
	return s.binaryImm(x86.Vcmpps, x, anywhere(s.floatConst(ssa.F32x4, limit)), predicates[ssa.Ge])
}
