package arm64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Each relaxed operation gives the result of the specification's deterministic profile,
// except that a multiply-add is fused.

// laneOps holds the operations on integers that are one instruction. For those that
// widen, its size is half that of the result's lanes.
var laneOps = [ssa.NumOps]struct {
	op     a64.Op
	widens bool
}{
	ssa.And: {op: a64.Vand}, ssa.Or: {op: a64.Vorr}, ssa.Xor: {op: a64.Veor}, ssa.Andnot: {op: a64.Vbic}, ssa.Not: {op: a64.Vnot},
	ssa.Add: {op: a64.Vadd}, ssa.Sub: {op: a64.Vsub}, ssa.Mul: {op: a64.Vmul},
	ssa.Abs: {op: a64.Vabs}, ssa.Neg: {op: a64.Vneg}, ssa.Popcnt: {op: a64.Vcnt}, ssa.AvgrU: {op: a64.Vurhadd},
	ssa.MinS: {op: a64.Vsmin}, ssa.MinU: {op: a64.Vumin}, ssa.MaxS: {op: a64.Vsmax}, ssa.MaxU: {op: a64.Vumax},
	ssa.AddSatS: {op: a64.Vsqadd}, ssa.AddSatU: {op: a64.Vuqadd}, ssa.SubSatS: {op: a64.Vsqsub}, ssa.SubSatU: {op: a64.Vuqsub},
	ssa.Eq: {op: a64.Vcmeq}, ssa.GtS: {op: a64.Vcmgt}, ssa.GeS: {op: a64.Vcmge}, ssa.GtU: {op: a64.Vcmhi}, ssa.GeU: {op: a64.Vcmhs},
	ssa.Q15mulrSatS: {op: a64.Vsqrdmulh}, ssa.RelaxedQ15mulrS: {op: a64.Vsqrdmulh},
	ssa.Swizzle: {op: a64.Vtbl}, ssa.RelaxedSwizzle: {op: a64.Vtbl},
	ssa.TruncSatS: {op: a64.Vfcvtzs}, ssa.RelaxedTruncS: {op: a64.Vfcvtzs},
	ssa.TruncSatU: {op: a64.Vfcvtzu}, ssa.RelaxedTruncU: {op: a64.Vfcvtzu},

	ssa.ExtendLowS: {a64.Vsshll, true}, ssa.ExtendHighS: {a64.Vsshll2, true},
	ssa.ExtendLowU: {a64.Vushll, true}, ssa.ExtendHighU: {a64.Vushll2, true},
	ssa.ExtmulLowS: {a64.Vsmull, true}, ssa.ExtmulHighS: {a64.Vsmull2, true},
	ssa.ExtmulLowU: {a64.Vumull, true}, ssa.ExtmulHighU: {a64.Vumull2, true},
	ssa.ExtaddPairwiseS: {a64.Vsaddlp, true}, ssa.ExtaddPairwiseU: {a64.Vuaddlp, true},
}

// accumulating maps some of those instructions to the form that adds its result to a register.
var accumulating = [a64.NumOps]a64.Op{
	a64.Vmul: a64.Vmla, a64.Vsaddlp: a64.Vsadalp, a64.Vuaddlp: a64.Vuadalp,
	a64.Vsmull: a64.Vsmlal, a64.Vsmull2: a64.Vsmlal2, a64.Vumull: a64.Vumlal, a64.Vumull2: a64.Vumlal2,
}

func (s *selector) unary(op a64.Op, size int, x ssa.Value) ssa.Value {
	return s.binary(op, size, x, ssa.None)
}

func (s *selector) binary(op a64.Op, size int, x, y ssa.Value) ssa.Value {
	return s.compute(ssa.V128, op, size, x, y, 0)
}

// vector selects an operation on a vector shape.
func (s *selector) vector(v ssa.Value, inst *ssa.Inst) {
	size := inst.Shape.Lane().Size()
	switch inst.Op {
	case ssa.AnyTrue, ssa.AllTrue:
		s.put(a64.SubsImm, 8, zr, s.gatherLanes(inst), ssa.None, 0)
		if inst.Op == ssa.AnyTrue {
			s.set(v, a64.NE)
		} else {
			s.set(v, a64.EQ)
		}
	case ssa.Bitmask:
		s.put(a64.FmovToGeneral, 4, v, s.bitmask(size, inst.Args[0]), ssa.None, 0)
	default:
		s.define(v, s.vectorSequence(inst, size))
	}
}

// oneInstruction returns the instruction for an operation, if it has one, and its size.
func oneInstruction(op ssa.Op, shape ssa.Type) (a64.Op, int) {
	size := shape.Lane().Size()
	switch {
	case shape.Lane().IsFloat():
		return floatOps[op].lanes, size
	case op == ssa.Mul && shape == ssa.I64x2:
		return 0, size
	case laneOps[op].widens:
		return laneOps[op].op, size / 2
	default:
		return laneOps[op].op, size
	}
}

// vectorSequence computes an operation on a vector shape, whose lanes have the given size.
func (s *selector) vectorSequence(inst *ssa.Inst, size int) ssa.Value {
	op := inst.Op
	shape := inst.Shape
	x, y := inst.Args[0], inst.Args[1]
	z := inst.Args[2]
	if op.IsComparison() {
		return s.compareLanes(op, shape, x, y)
	}
	if form, size := oneInstruction(op, shape); form != 0 {
		result := s.fuse(form, shape, x, y)
		if result == ssa.None && op.Has(ssa.Commutative) {
			result = s.fuse(form, shape, y, x)
		}
		if result == ssa.None {
			result = s.binary(form, size, x, y)
		}
		return result
	}
	switch op {
	case ssa.Bitselect, ssa.RelaxedLaneselect:
		return s.bitselect(x, y, z)
	case ssa.Pmin: // by definition, y < x ? y : x
		takesY := s.binary(a64.Vfcmgt, size, x, y)
		return s.bitselect(y, x, takesY)
	case ssa.Pmax: // x < y ? y : x
		takesY := s.binary(a64.Vfcmgt, size, y, x)
		return s.bitselect(y, x, takesY)
	case ssa.RelaxedMadd:
		return s.update(z, a64.Vfmla, size, x, y, 0)
	case ssa.RelaxedNmadd:
		return s.update(z, a64.Vfmls, size, x, y, 0)
	case ssa.Shl, ssa.ShrS, ssa.ShrU:
		return s.shiftLanes(op, size, x, y)
	case ssa.Shuffle:
		return s.shuffle(x, y, s.PicksOf(z))
	case ssa.Splat:
		return s.splat(size, x)
	case ssa.ExtractLane, ssa.ExtractLaneS, ssa.ExtractLaneU:
		return s.extractLane(inst, size)
	case ssa.ReplaceLane:
		return s.replaceLane(size, x, y, int(inst.Imm))
	}
	return s.laneArithmetic(op, size, x, y, z)
}

// fuse computes the instruction form on x and y together with the owned y, if one instruction does
// both. Otherwise it returns None.
func (s *selector) fuse(form a64.Op, shape ssa.Type, x, y ssa.Value) ssa.Value {
	inner, ok := s.ownedInst(y)
	if !ok || inner.Shape != shape {
		return ssa.None
	}
	a, b := inner.Args[0], inner.Args[1]
	innerForm, size := oneInstruction(inner.Op, shape)
	switch {
	case form == a64.Vand && innerForm == a64.Vnot:
		return s.binary(a64.Vbic, 1, x, a)
	case form == a64.Vorr && innerForm == a64.Vnot:
		return s.binary(a64.Vorn, 1, x, a)
	case form == a64.Vsub && innerForm == a64.Vmul:
		return s.update(x, a64.Vmls, size, a, b, 0)
	case form != a64.Vadd:
	case accumulating[innerForm] != 0:
		return s.update(x, accumulating[innerForm], size, a, b, 0)
	case inner.Op == ssa.ShrS, inner.Op == ssa.ShrU:
		count, isConst := s.f.Scalar(b)
		count %= 8 * uint64(size)
		if isConst && count != 0 {
			return s.update(x, laneShifts[inner.Op].accumulating, size, a, ssa.None, a64.Right(count, size))
		}
	}
	return ssa.None
}

// compareLanes compares vectors. The instructions test for equal, greater, and greater or equal, so
// Ne is a complement, and the others swap their operands.
func (s *selector) compareLanes(op ssa.Op, shape ssa.Type, x, y ssa.Value) ssa.Value {
	form, size := oneInstruction(op, shape)
	switch againstZero := y == s.f.Zero(ssa.V128); {
	case op == ssa.Ne:
		return s.unary(a64.Vnot, 1, s.compareLanes(ssa.Eq, shape, x, y))
	case againstZero && form == a64.Vcmeq:
		return s.unary(a64.VcmeqZero, size, x)
	case againstZero && op == ssa.LtS:
		return s.unary(a64.VcmltZero, size, x)
	case form == 0:
		return s.compareLanes(op.Swapped(), shape, y, x)
	}
	return s.binary(form, size, x, y)
}

// bitselect takes the bits of x where mask has ones, and those of y elsewhere. Vbsl overwrites the
// mask and Vbit overwrites y, so the first is used if the mask is not needed afterwards.
func (s *selector) bitselect(x, y, mask ssa.Value) ssa.Value {
	op := s.f.Insts[mask].Op
	isTemporary := op == ssa.Invalid
	if isTemporary || !op.Floats() && s.IsLocal(mask) && s.IsUsedOnce(mask) {
		return s.update(mask, a64.Vbsl, 1, x, y, 0)
	}
	return s.update(y, a64.Vbit, 1, x, mask, 0)
}

var laneShifts = [...]struct{ byImm, accumulating, byReg a64.Op }{
	ssa.Shl:  {a64.Vshl, 0, a64.Vushl},
	ssa.ShrS: {a64.Vsshr, a64.Vssra, a64.Vsshl},
	ssa.ShrU: {a64.Vushr, a64.Vusra, a64.Vushl},
}

// shiftLanes shifts each lane of x by count, modulo the width of the lanes. A shift by a register
// takes a count in each lane, and goes to the right if that is negative.
func (s *selector) shiftLanes(op ssa.Op, size int, x, count ssa.Value) ssa.Value {
	forms, mask := laneShifts[op], 8*uint64(size)-1
	switch c, isConst := s.f.Scalar(count); {
	case isConst && c&mask == 0:
		return x
	case isConst && op == ssa.Shl:
		return s.compute(ssa.V128, forms.byImm, size, x, ssa.None, a64.Left(c&mask))
	case isConst:
		return s.compute(ssa.V128, forms.byImm, size, x, ssa.None, a64.Right(c&mask, size))
	}
	imm, _ := a64.Logical(mask, 4)
	count = s.compute(ssa.I32, a64.AndImm, 4, s.Low(count), ssa.None, imm)
	if op != ssa.Shl {
		count = s.compute(ssa.I32, a64.Sub, 4, zr, count, 0)
	}
	counts := s.unary(a64.Vdup, size, count)
	return s.binary(forms.byReg, size, x, counts)
}

// laneArithmetic computes the operations that change the width of lanes and take several steps.
func (s *selector) laneArithmetic(op ssa.Op, size int, x, y, z ssa.Value) ssa.Value {
	switch op {
	case ssa.NarrowS: // x fills the low half, and then y the high one
		low := s.unary(a64.Vsqxtn, size, x)
		return s.update(low, a64.Vsqxtn2, size, y, ssa.None, 0)
	case ssa.NarrowU:
		low := s.unary(a64.Vsqxtun, size, x)
		return s.update(low, a64.Vsqxtun2, size, y, ssa.None, 0)
	case ssa.TruncSatSZero, ssa.RelaxedTruncSZero: // saturate to 64 bits, and then to 32
		wide := s.unary(a64.Vfcvtzs, 8, x)
		return s.unary(a64.Vsqxtn, 4, wide)
	case ssa.TruncSatUZero, ssa.RelaxedTruncUZero:
		wide := s.unary(a64.Vfcvtzu, 8, x)
		return s.unary(a64.Vuqxtn, 4, wide)
	case ssa.ConvertLowS: // extend to 64 bits, which convert to doubles
		wide := s.unary(a64.Vsshll, 4, x)
		return s.unary(a64.Vscvtf, 8, wide)
	case ssa.ConvertLowU:
		wide := s.unary(a64.Vushll, 4, x)
		return s.unary(a64.Vucvtf, 8, wide)
	case ssa.DotS: // compute all eight products at full width, and add neighbours
		low := s.binary(a64.Vsmull, 2, x, y)
		high := s.binary(a64.Vsmull2, 2, x, y)
		return s.binary(a64.Vaddp, 4, low, high)
	case ssa.RelaxedDotS:
		return s.dotBytes(x, y)
	case ssa.RelaxedDotAddS: // Vsadalp widens, adds neighbours and accumulates
		dots := s.dotBytes(x, y)
		return s.update(z, a64.Vsadalp, 2, dots, ssa.None, 0)
	case ssa.Mul:
		return s.multiply64(x, y)
	}
	panic("no instruction for " + op.String())
}

// dotBytes multiplies signed bytes, and adds neighbouring products with saturation. The pairwise
// addition does not saturate, so the even and the odd products are separated first.
func (s *selector) dotBytes(x, y ssa.Value) ssa.Value {
	low := s.binary(a64.Vsmull, 1, x, y)
	high := s.binary(a64.Vsmull2, 1, x, y)
	even := s.binary(a64.Vuzp1, 2, low, high)
	odd := s.binary(a64.Vuzp2, 2, low, high)
	return s.binary(a64.Vsqadd, 2, even, odd)
}

// multiply64 multiplies 64-bit lanes. Modulo 2^64, x*y is low(x)*low(y) + (high(x)*low(y) +
// low(x)*high(y))<<32. With the halves of y swapped, one multiplication of 32-bit lanes gives both
// products in the brackets.
func (s *selector) multiply64(x, y ssa.Value) ssa.Value {
	swapped := s.unary(a64.Vrev64, 4, y)
	products := s.binary(a64.Vmul, 4, x, swapped)
	cross := s.unary(a64.Vuaddlp, 4, products)
	high := s.compute(ssa.V128, a64.Vshl, 8, cross, ssa.None, a64.Left(32))
	lowX := s.unary(a64.Vxtn, 4, x)
	lowY := s.unary(a64.Vxtn, 4, y)
	return s.update(high, a64.Vumlal, 4, lowX, lowY, 0)
}
