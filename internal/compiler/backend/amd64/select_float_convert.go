package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// x86 converts only between floats and signed integers, and a truncation that is out of range gives
// the least integer. The sequences here build the unsigned, trapping and saturating conversions
// from that.

// The instructions, by the type of the float.
var (
	fromInteger  = byShape{ssa.F32: x86.Vcvtsi2ss, ssa.F64: x86.Vcvtsi2sd}
	toInteger    = byShape{ssa.F32: x86.Vcvttss2si, ssa.F64: x86.Vcvttsd2si}
	flagCompares = byShape{ssa.F32: x86.Vucomiss, ssa.F64: x86.Vucomisd}
)

// conversion computes a scalar conversion to or from a float.
func (s *selector) conversion(inst *ssa.Inst) ssa.Value {
	x, to := inst.Args[0], inst.Type
	from := s.f.TypeOf(x)
	switch inst.Op {
	case ssa.Reinterpret:
		return s.reinterpret(to, x)
	case ssa.DemoteF64:
		return s.floatUnary(x86.Vcvtsd2ss, from, x, 0)
	case ssa.PromoteF32:
		return s.floatUnary(x86.Vcvtss2sd, from, x, 0)
	case ssa.ConvertI32S, ssa.ConvertI64S:
		return s.convert(to, s.operand(x, from.Size()), from.Size())
	case ssa.ConvertI32U: // with the zeros above it, x is a positive I64
		return s.convert(to, anywhere(x), 8)
	case ssa.ConvertI64U:
		if to == ssa.F64 {
			return s.unsignedToF64(x)
		}
		return s.unsignedToF32(x)
	case ssa.TruncF32S, ssa.TruncF64S:
		return s.truncateOrTrap(to, x, true)
	case ssa.TruncF32U, ssa.TruncF64U:
		return s.truncateOrTrap(to, x, false)
	}
	signed := inst.Op == ssa.TruncSatF32S || inst.Op == ssa.TruncSatF64S
	return s.truncateSaturating(to, x, signed)
}

func (s *selector) reinterpret(to ssa.Type, x ssa.Value) ssa.Value {
	size := to.Size()
	if to.IsFloat() {
		return s.toVector(s.operand(x, size), size)
	}
	if s.CanFold(x, size) {
		src := s.operand(x, size)
		result := s.Temp(to)
		s.op(x86.Mov, size).Def(result).RM(src)
		return result
	}
	return s.fromVector(x86.VmovdTo, to, x, 0)
}

// convert converts a signed integer. The upper lanes come from a constant, so
// that the instruction waits for no earlier result.
func (s *selector) convert(to ssa.Type, x source, size int) ssa.Value {
	result := s.Temp(to)
	s.op(fromInteger[to], size).Def(result).In(inV, s.zeros()).RM(x)
	return result
}

// The upper halves of the doubles 2^52 and 2^84, whose last bits are worth 1 and 2^32. With a
// 32-bit integer n as the lower half, they are exactly 2^52 + n and 2^84 + n*2^32.
const (
	unitsOf1     = 0x43300000
	unitsOf2To32 = 0x45300000
)

// unsignedToF64 converts an unsigned I64. It makes each half of x the lower half of a double, and
// subtracts 2^52 and 2^84 from these, which is exact. Only the sum of the two rounds.
func (s *selector) unsignedToF64(x ssa.Value) ssa.Value {
	bits := s.toVector(anywhere(x), 8)
	biased := s.binary(x86.Vpunpckldq, bits, s.f.VectorConst([2]uint64{unitsOf2To32<<32 | unitsOf1}))
	halves := s.binary(x86.Vsubpd, biased, s.f.VectorConst([2]uint64{unitsOf1 << 32, unitsOf2To32 << 32}))
	upper := s.binary(x86.Vpunpckhqdq, halves, halves)
	return s.binary(x86.Vaddsd, halves, upper)
}

// unsignedToF32 converts an unsigned I64. Below 2^63 the signed conversion is right. From there on
// it converts half of x and doubles the result. The bit that halving drops is or-ed back in, so
// that a value just above a tie still rounds up. The top bit of x picks between the two results.
func (s *selector) unsignedToF32(x ssa.Value) ssa.Value {
	bits := s.toVector(anywhere(x), 8)
	shifted := s.updateImm(x86.ShrImm, x, 1)
	dropped := s.updateImm(x86.AndImm, x, 1)
	half := s.update(x86.Or, shifted, dropped)
	s.op(x86.CmpImm, 8).RM(anywhere(x)).Imm(0)
	positive := s.replaceIf(x86.Less, ssa.I64, x, half)
	value := s.convert(ssa.F32, anywhere(positive), 8)
	doubled := s.binary(x86.Vaddss, value, value)
	return s.blend(x86.Vblendvpd, anywhere(doubled), value, bits)
}

// truncate converts x, a float of type from, to an integer. The result means something only if it
// is in range. An unsigned result is always an I64, whose signed range covers an unsigned I32.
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
	// Below 2^63, small is the result. From there on it is just the top bit, and the other bits are
	// those of x - 2^63, which is exact. The sign of small tells the two cases apart.
	excess := s.binary(floatOps[ssa.Sub][from], x, s.floatConst(from, 1<<63))
	rest := s.truncate(to, from, excess, true)
	isLarge := s.updateImm(x86.SarImm, small, 63)
	rest = s.update(x86.And, rest, isLarge)
	return s.update(x86.Or, small, rest)
}

func (s *selector) compareWithConst(x ssa.Value, c float64) {
	t := s.f.TypeOf(x)
	limit := s.floatConst(t, c)
	s.op(flagCompares[t], 4).In(inReg, x).RM(anywhere(limit))
}

// truncateOrTrap compares x with both ends of the range before it truncates. The first comparison
// also finds a NaN, which sets the parity flag.
func (s *selector) truncateOrTrap(to ssa.Type, x ssa.Value, signed bool) ssa.Value {
	from := s.f.TypeOf(x)
	tooSmall := x86.BelowEqual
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
	// The checks imply zeros in the upper half, but not if the processor mispredicts them.
	low := s.Temp(to)
	s.PickWrap(low, result)
	return low
}

// truncateSaturating truncates, and then replaces the results that were out of range.
//
// A signed truncation already gives the least integer for a value that is too small, so only large
// values and NaNs are replaced. An unsigned one first takes the maximum with zero, which also turns
// a NaN into zero, so only large values are.
func (s *selector) truncateSaturating(to ssa.Type, x ssa.Value, signed bool) ssa.Value {
	from := s.f.TypeOf(x)
	clamped := x
	greatest := signBit(to) - 1
	if !signed {
		clamped = s.binary(floatOps[ssa.Max][from], x, s.zeros())
		greatest = to.Mask()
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
