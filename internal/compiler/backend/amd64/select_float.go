package amd64

import (
	"math"

	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Arithmetic on floats is the same for scalars and vectors but for the opcodes, so the functions
// here take either kind of shape.

// floatOps holds the forms of the operations that are one instruction.
var floatOps = [...]byShape{
	ssa.Add:  {ssa.F32: x86.Vaddss, ssa.F64: x86.Vaddsd, ssa.F32x4: x86.Vaddps, ssa.F64x2: x86.Vaddpd},
	ssa.Sub:  {ssa.F32: x86.Vsubss, ssa.F64: x86.Vsubsd, ssa.F32x4: x86.Vsubps, ssa.F64x2: x86.Vsubpd},
	ssa.Mul:  {ssa.F32: x86.Vmulss, ssa.F64: x86.Vmulsd, ssa.F32x4: x86.Vmulps, ssa.F64x2: x86.Vmulpd},
	ssa.Div:  {ssa.F32: x86.Vdivss, ssa.F64: x86.Vdivsd, ssa.F32x4: x86.Vdivps, ssa.F64x2: x86.Vdivpd},
	ssa.Sqrt: {ssa.F32: x86.Vsqrtss, ssa.F64: x86.Vsqrtsd, ssa.F32x4: x86.Vsqrtps, ssa.F64x2: x86.Vsqrtpd},
	// These two give their second operand if the operands are equal or unordered.
	ssa.Min: {ssa.F32: x86.Vminss, ssa.F64: x86.Vminsd, ssa.F32x4: x86.Vminps, ssa.F64x2: x86.Vminpd},
	ssa.Max: {ssa.F32: x86.Vmaxss, ssa.F64: x86.Vmaxsd, ssa.F32x4: x86.Vmaxps, ssa.F64x2: x86.Vmaxpd},
}

var (
	floatRounds   = byShape{ssa.F32: x86.Vroundss, ssa.F64: x86.Vroundsd, ssa.F32x4: x86.Vroundps, ssa.F64x2: x86.Vroundpd}
	floatCompares = byShape{ssa.F32: x86.Vcmpss, ssa.F64: x86.Vcmpsd, ssa.F32x4: x86.Vcmpps, ssa.F64x2: x86.Vcmppd}
	blends        = byShape{
		ssa.F32: x86.Vblendvps, ssa.F32x4: x86.Vblendvps, ssa.I32x4: x86.Vblendvps,
		ssa.F64: x86.Vblendvpd, ssa.F64x2: x86.Vblendvpd, ssa.I64x2: x86.Vblendvpd,
		ssa.I8x16: x86.Vpblendvb, ssa.I16x8: x86.Vpblendvb,
	}
)

// The immediates of floatRounds and floatCompares. The 8 in a rounding suppresses the inexact flag.
var (
	roundings  = [...]int64{ssa.Nearest: 8, ssa.Floor: 9, ssa.Ceil: 10, ssa.Trunc: 11}
	predicates = [...]int64{ssa.Eq: 0, ssa.Lt: 1, ssa.Le: 2, ssa.Ne: 4, ssa.Ge: 13, ssa.Gt: 14}
)

const unordered = 3 // the predicate that holds if either operand is a NaN

// float selects a scalar operation that has a float operand or result.
func (s *selector) float(v ssa.Value, inst *ssa.Inst) {
	if inst.Op.Class() == ssa.ClassConversion {
		s.define(v, s.conversion(inst))
	} else {
		s.define(v, s.floatArithmetic(inst))
	}
}

// floatArithmetic computes an operation on scalar floats or on lanes of floats. Abs, Neg and
// Copysign only mask or flip the sign bit, so they leave the rest of a NaN as it is.
func (s *selector) floatArithmetic(inst *ssa.Inst) ssa.Value {
	op := inst.Op
	shape := inst.Shape
	x, y := inst.Args[0], inst.Args[1]
	switch op {
	case ssa.Abs:
		return s.binary(x86.Vandps, x, s.repeated(shape, signBit(shape)-1))
	case ssa.Neg:
		return s.binary(x86.Vxorps, x, s.repeated(shape, signBit(shape)))
	case ssa.Copysign:
		sign := s.masked(shape, y, signBit(shape))
		magnitude := s.masked(shape, x, signBit(shape)-1)
		return s.binary(x86.Vorps, sign, magnitude)
	case ssa.Min, ssa.Max:
		return s.extremum(op, shape, x, y)
	case ssa.Sqrt:
		return s.floatUnary(floatOps[op][shape], shape, x, 0)
	case ssa.Ceil, ssa.Floor, ssa.Trunc, ssa.Nearest:
		return s.floatUnary(floatRounds[shape], shape, x, roundings[op])
	}
	return s.folding(floatOps[op][shape], x, y, max(shape.Size(), s.wide.Size()), op.Has(ssa.Commutative), 0)
}

// masked returns the scalar x with only the bits of mask.
func (s *selector) masked(shape ssa.Type, x ssa.Value, mask uint64) ssa.Value {
	if bits, ok := s.f.Scalar(x); ok {
		return s.f.Const(shape, bits&mask)
	}
	return s.binary(x86.Vandps, x, s.f.Const(shape, mask))
}

// floatUnary computes an operation of one operand. The scalar forms copy the upper lanes from a
// second register. That is x too, so that they wait for no other instruction.
func (s *selector) floatUnary(op x86.Op, shape ssa.Type, x ssa.Value, imm int64) ssa.Value {
	if shape.IsVector() {
		return s.unaryImm(op, s.operand(x, s.vectorSize()), imm)
	}
	return s.binaryImm(op, x, register(x), imm)
}

// extremum computes wasm's min or max, which order -0 below +0 and give a quiet NaN if either
// operand is a NaN. The instructions instead give their second operand in both cases.
//
// So the instruction is applied in both orders. The two results differ only for zeros of opposite
// sign, where or-ing them gives -0 for min, and and-ing them +0 for max. Where an operand is a NaN,
// the sum of the operands, which is a quiet NaN, is blended in.
func (s *selector) extremum(op ssa.Op, shape ssa.Type, x, y ssa.Value) ssa.Value {
	if s.f.Insts[x].Op == ssa.Const {
		x, y = y, x
	}
	if result := s.extremumWithConst(op, shape, x, y); result != ssa.None {
		return result
	}
	join := x86.Vorps
	if op == ssa.Max {
		join = x86.Vandps
	}
	oneWay := s.binary(floatOps[op][shape], x, y)
	otherWay := s.binary(floatOps[op][shape], y, x)
	ordered := s.binary(join, oneWay, otherWay)
	hasNaN := s.binaryImm(floatCompares[shape], x, anywhere(y), unordered)
	nan := s.binary(floatOps[ssa.Add][shape], x, y)
	return s.blend(blends[shape], anywhere(nan), ordered, hasNaN)
}

// extremumWithConst is extremum in two instructions, for most constants y. For any other y it
// returns None.
//
// With x as the second operand, the instruction passes on a NaN in x, and also x if both are zeros.
// Adding -0 then quiets the NaN and changes nothing else. Passing on a zero x is right for min(x,
// +0) and max(x, -0). For max(x, +0), adding +0 instead turns -0 into +0. Only min(x, -0) is left.
func (s *selector) extremumWithConst(op ssa.Op, shape ssa.Type, x, y ssa.Value) ssa.Value {
	negativeZero := signBit(shape)
	c, ok := s.repeats(shape, y)
	if !ok || isNaN(shape, c) {
		return ssa.None
	}
	if op == ssa.Min && c == negativeZero {
		return ssa.None
	}
	zero := negativeZero
	if op == ssa.Max && c == 0 {
		zero = 0
	}
	picked := s.binaryImm(floatOps[op][shape], y, s.operand(x, shape.Size()), 0)
	return s.binary(floatOps[ssa.Add][shape], picked, s.repeated(shape, zero))
}

// chooseByFloats selects a choice between floats on a comparison of floats, which needs neither the
// flags nor a branch, and reports whether inst is one. "a < b ? a : b" is exactly what the min
// instruction computes, and likewise for max. Otherwise the comparison makes a mask for a blend, so
// its operands must be at least as wide as the result.
func (s *selector) chooseByFloats(v ssa.Value, inst *ssa.Inst) bool {
	condition := inst.Args[0]
	a, b := inst.Args[1], inst.Args[2]
	compare := *s.f.Inst(condition)
	op := compare.Op
	shape := compare.Shape
	x, y := compare.Args[0], compare.Args[1]
	comparesFloats := op.IsComparison() && shape.IsFloat()
	if !comparesFloats || !inst.Type.IsFloat() || shape.Size() < inst.Type.Size() {
		return false
	}
	if x == b || y == a {
		op, x, y = op.Swapped(), y, x
	}
	switch {
	case x == a && y == b && op == ssa.Lt:
		s.define(v, s.binaryImm(floatOps[ssa.Min][shape], a, anywhere(b), 0))
	case x == a && y == b && op == ssa.Gt:
		s.define(v, s.binaryImm(floatOps[ssa.Max][shape], a, anywhere(b), 0))
	case s.IsLocal(condition):
		if s.f.Insts[x].Op == ssa.Const {
			op, x, y = op.Swapped(), y, x
		}
		holds := s.binaryImm(floatCompares[shape], x, anywhere(y), predicates[op])
		s.define(v, s.blend(blends[inst.Type], s.whole(a), b, holds))
	default:
		return false
	}
	return true
}

func isNaN(shape ssa.Type, bits uint64) bool {
	return bits&^signBit(shape) > floatBits(shape, math.Inf(1))
}

func floatBits(shape ssa.Type, value float64) uint64 {
	if laneOf(shape) == ssa.F32 {
		return uint64(math.Float32bits(float32(value)))
	}
	return math.Float64bits(value)
}

// floatConst returns the constant that has value in each lane of shape.
func (s *selector) floatConst(shape ssa.Type, value float64) ssa.Value {
	return s.repeated(shape, floatBits(shape, value))
}
