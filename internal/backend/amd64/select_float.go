package amd64

import (
	"math"

	x86 "github.com/tamarack/tamarack/internal/asm/amd64"
	"github.com/tamarack/tamarack/internal/ir"
)

// A scalar float is the lowest lane of a vector register, and the other lanes hold
// anything. Arithmetic is the same for scalars and vectors but for the opcodes.

// floatOps holds the forms of the operations that are one instruction.
var floatOps = [...]byShape{
	ir.Add:  {ir.F32: x86.Vaddss, ir.F64: x86.Vaddsd, ir.F32x4: x86.Vaddps, ir.F64x2: x86.Vaddpd},
	ir.Sub:  {ir.F32: x86.Vsubss, ir.F64: x86.Vsubsd, ir.F32x4: x86.Vsubps, ir.F64x2: x86.Vsubpd},
	ir.Mul:  {ir.F32: x86.Vmulss, ir.F64: x86.Vmulsd, ir.F32x4: x86.Vmulps, ir.F64x2: x86.Vmulpd},
	ir.Div:  {ir.F32: x86.Vdivss, ir.F64: x86.Vdivsd, ir.F32x4: x86.Vdivps, ir.F64x2: x86.Vdivpd},
	ir.Sqrt: {ir.F32: x86.Vsqrtss, ir.F64: x86.Vsqrtsd, ir.F32x4: x86.Vsqrtps, ir.F64x2: x86.Vsqrtpd},
	// These two give their second operand if the operands are equal or unordered.
	ir.Min: {ir.F32: x86.Vminss, ir.F64: x86.Vminsd, ir.F32x4: x86.Vminps, ir.F64x2: x86.Vminpd},
	ir.Max: {ir.F32: x86.Vmaxss, ir.F64: x86.Vmaxsd, ir.F32x4: x86.Vmaxps, ir.F64x2: x86.Vmaxpd},
}

var (
	floatRounds   = byShape{ir.F32: x86.Vroundss, ir.F64: x86.Vroundsd, ir.F32x4: x86.Vroundps, ir.F64x2: x86.Vroundpd}
	floatCompares = byShape{ir.F32: x86.Vcmpss, ir.F64: x86.Vcmpsd, ir.F32x4: x86.Vcmpps, ir.F64x2: x86.Vcmppd}
	blends        = byShape{
		ir.F32: x86.Vblendvps, ir.F32x4: x86.Vblendvps, ir.I32x4: x86.Vblendvps,
		ir.F64: x86.Vblendvpd, ir.F64x2: x86.Vblendvpd, ir.I64x2: x86.Vblendvpd,
		ir.I8x16: x86.Vpblendvb, ir.I16x8: x86.Vpblendvb,
	}
)

// The immediates of floatRounds and floatCompares.
var (
	roundings  = [...]int64{ir.Nearest: 8, ir.Floor: 9, ir.Ceil: 10, ir.Trunc: 11}
	predicates = [...]int64{ir.Eq: 0, ir.Lt: 1, ir.Le: 2, ir.Ne: 4, ir.Ge: 13, ir.Gt: 14}
)

const unordered = 3 // the predicate that holds if either operand is a NaN

// float selects a scalar operation that has a float operand or result.
func (s *selector) float(v ir.Value, inst *ir.Inst) {
	if inst.Op.Class() == ir.ClassConversion {
		s.define(v, s.conversion(inst))
	} else {
		s.define(v, s.floatArithmetic(inst))
	}
}

func (s *selector) floatArithmetic(inst *ir.Inst) ir.Value {
	op, shape, x, y := inst.Op, inst.Shape, inst.Args[0], inst.Args[1]
	switch op {
	case ir.Abs:
		return s.binary(x86.Vandps, x, s.repeated(shape, signBit(shape)-1))
	case ir.Neg:
		return s.binary(x86.Vxorps, x, s.repeated(shape, signBit(shape)))
	case ir.Copysign:
		return s.binary(x86.Vorps, s.masked(shape, y, signBit(shape)), s.masked(shape, x, signBit(shape)-1))
	case ir.Min, ir.Max:
		return s.extremum(op, shape, x, y)
	case ir.Sqrt:
		return s.floatUnary(floatOps[op][shape], shape, x, 0)
	case ir.Ceil, ir.Floor, ir.Trunc, ir.Nearest:
		return s.floatUnary(floatRounds[shape], shape, x, roundings[op])
	}
	return s.folding(floatOps[op][shape], x, y, shape.Size(), op.Has(ir.Commutative), 0)
}

func (s *selector) masked(shape ir.Type, x ir.Value, mask uint64) ir.Value {
	if bits, ok := s.f.Scalar(x); ok {
		return s.f.Const(shape, bits&mask)
	}
	return s.binary(x86.Vandps, x, s.f.Const(shape, mask))
}

// floatUnary takes a scalar's upper lanes from x too, so as to wait for nothing else.
func (s *selector) floatUnary(op x86.Op, shape ir.Type, x ir.Value, imm int64) ir.Value {
	if shape.IsVector() {
		return s.unaryImm(op, s.operand(x, 16), imm)
	}
	return s.binaryImm(op, x, register(x), imm)
}

// extremum is wasm's min or max. Taking it in both orders settles the sign of a
// zero, and the sum of the operands is the NaN to give if there is one.
func (s *selector) extremum(op ir.Op, shape ir.Type, x, y ir.Value) ir.Value {
	pick, add, join := floatOps[op][shape], floatOps[ir.Add][shape], x86.Vorps
	if s.f.Insts[x].Op == ir.Const {
		x, y = y, x
	}
	// Against most constants one order is enough. Adding a zero then quiets a NaN,
	// and adding the positive one also makes max(-0, +0) right.
	if c, ok := s.repeats(shape, y); ok && !isNaN(shape, c) && (op == ir.Max || c != signBit(shape)) {
		zero := signBit(shape)
		if op == ir.Max && c == 0 {
			zero = 0
		}
		return s.binary(add, s.binaryImm(pick, y, s.operand(x, shape.Size()), 0), s.repeated(shape, zero))
	}
	if op == ir.Max {
		join = x86.Vandps
	}
	ordered := s.binary(join, s.binary(pick, x, y), s.binary(pick, y, x))
	mask := s.binaryImm(floatCompares[shape], x, anywhere(y), unordered)
	return s.blend(blends[shape], anywhere(s.binary(add, x, y)), ordered, mask)
}

// chooseByFloats selects a choice between floats on a comparison of floats, which
// needs neither the flags nor a branch.
func (s *selector) chooseByFloats(v ir.Value, inst *ir.Inst) bool {
	condition, a, b := inst.Args[0], inst.Args[1], inst.Args[2]
	compare := *s.f.Inst(condition)
	op, shape, x, y := compare.Op, compare.Shape, compare.Args[0], compare.Args[1]
	if !inst.Type.IsFloat() || !op.IsComparison() || !shape.IsFloat() || shape.Size() < inst.Type.Size() {
		return false
	}
	if x == b || y == a {
		op, x, y = op.Swapped(), y, x
	}
	switch {
	case x == a && y == b && op == ir.Lt:
		s.define(v, s.binaryImm(floatOps[ir.Min][shape], a, anywhere(b), 0))
	case x == a && y == b && op == ir.Gt:
		s.define(v, s.binaryImm(floatOps[ir.Max][shape], a, anywhere(b), 0))
	case s.IsLocal(condition):
		if s.f.Insts[x].Op == ir.Const {
			op, x, y = op.Swapped(), y, x
		}
		holds := s.binaryImm(floatCompares[shape], x, anywhere(y), predicates[op])
		s.define(v, s.blend(blends[inst.Type], s.whole(a), b, holds))
	default:
		return false
	}
	return true
}

func isNaN(shape ir.Type, bits uint64) bool {
	return bits&^signBit(shape) > floatBits(shape, math.Inf(1))
}

func floatBits(shape ir.Type, value float64) uint64 {
	if laneOf(shape) == ir.F32 {
		return uint64(math.Float32bits(float32(value)))
	}
	return math.Float64bits(value)
}

// floatConst returns the constant that has value in each lane of shape.
func (s *selector) floatConst(shape ir.Type, value float64) ir.Value {
	return s.repeated(shape, floatBits(shape, value))
}
