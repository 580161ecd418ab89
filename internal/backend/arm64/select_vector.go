package arm64

import (
	a64 "github.com/tamarack/tamarack/internal/asm/arm64"
	"github.com/tamarack/tamarack/internal/ir"
)

// Each relaxed operation gives the result of the specification's deterministic profile,
// except that a multiply-add is fused.

// laneOps holds the operations on integers that are one instruction. For those that
// widen, its size is half that of the result's lanes.
var laneOps = [ir.NumOps]struct {
	op     a64.Op
	widens bool
}{
	ir.And: {op: a64.Vand}, ir.Or: {op: a64.Vorr}, ir.Xor: {op: a64.Veor}, ir.Andnot: {op: a64.Vbic}, ir.Not: {op: a64.Vnot},
	ir.Add: {op: a64.Vadd}, ir.Sub: {op: a64.Vsub}, ir.Mul: {op: a64.Vmul},
	ir.Abs: {op: a64.Vabs}, ir.Neg: {op: a64.Vneg}, ir.Popcnt: {op: a64.Vcnt}, ir.AvgrU: {op: a64.Vurhadd},
	ir.MinS: {op: a64.Vsmin}, ir.MinU: {op: a64.Vumin}, ir.MaxS: {op: a64.Vsmax}, ir.MaxU: {op: a64.Vumax},
	ir.AddSatS: {op: a64.Vsqadd}, ir.AddSatU: {op: a64.Vuqadd}, ir.SubSatS: {op: a64.Vsqsub}, ir.SubSatU: {op: a64.Vuqsub},
	ir.Eq: {op: a64.Vcmeq}, ir.GtS: {op: a64.Vcmgt}, ir.GeS: {op: a64.Vcmge}, ir.GtU: {op: a64.Vcmhi}, ir.GeU: {op: a64.Vcmhs},
	ir.Q15mulrSatS: {op: a64.Vsqrdmulh}, ir.RelaxedQ15mulrS: {op: a64.Vsqrdmulh},
	ir.Swizzle: {op: a64.Vtbl}, ir.RelaxedSwizzle: {op: a64.Vtbl},
	ir.TruncSatS: {op: a64.Vfcvtzs}, ir.RelaxedTruncS: {op: a64.Vfcvtzs},
	ir.TruncSatU: {op: a64.Vfcvtzu}, ir.RelaxedTruncU: {op: a64.Vfcvtzu},

	ir.ExtendLowS: {a64.Vsshll, true}, ir.ExtendHighS: {a64.Vsshll2, true},
	ir.ExtendLowU: {a64.Vushll, true}, ir.ExtendHighU: {a64.Vushll2, true},
	ir.ExtmulLowS: {a64.Vsmull, true}, ir.ExtmulHighS: {a64.Vsmull2, true},
	ir.ExtmulLowU: {a64.Vumull, true}, ir.ExtmulHighU: {a64.Vumull2, true},
	ir.ExtaddPairwiseS: {a64.Vsaddlp, true}, ir.ExtaddPairwiseU: {a64.Vuaddlp, true},
}

// accumulating holds the forms of some of those that add to their result's register.
var accumulating = [a64.NumOps]a64.Op{
	a64.Vmul: a64.Vmla, a64.Vsaddlp: a64.Vsadalp, a64.Vuaddlp: a64.Vuadalp,
	a64.Vsmull: a64.Vsmlal, a64.Vsmull2: a64.Vsmlal2, a64.Vumull: a64.Vumlal, a64.Vumull2: a64.Vumlal2,
}

func (s *selector) unary(op a64.Op, size int, x ir.Value) ir.Value {
	return s.binary(op, size, x, ir.None)
}

func (s *selector) binary(op a64.Op, size int, x, y ir.Value) ir.Value {
	return s.compute(ir.V128, op, size, x, y, 0)
}

// vector selects an operation on a vector shape.
func (s *selector) vector(v ir.Value, inst *ir.Inst) {
	switch size := inst.Shape.Lane().Size(); inst.Op {
	case ir.AnyTrue, ir.AllTrue:
		s.put(a64.SubsImm, 8, zr, s.gatherLanes(inst), ir.None, 0)
		if inst.Op == ir.AnyTrue {
			s.set(v, a64.NE)
		} else {
			s.set(v, a64.EQ)
		}
	case ir.Bitmask:
		s.put(a64.FmovToGeneral, 4, v, s.bitmask(size, inst.Args[0]), ir.None, 0)
	default:
		s.define(v, s.vectorSequence(inst, size))
	}
}

// oneInstruction returns the instruction for an operation, if it has one, and its size.
func oneInstruction(op ir.Op, shape ir.Type) (a64.Op, int) {
	switch size := shape.Lane().Size(); {
	case shape.Lane().IsFloat():
		return floatOps[op].lanes, size
	case op == ir.Mul && shape == ir.I64x2:
		return 0, size
	case laneOps[op].widens:
		return laneOps[op].op, size / 2
	default:
		return laneOps[op].op, size
	}
}

func (s *selector) vectorSequence(inst *ir.Inst, size int) ir.Value {
	op, shape, x, y, z := inst.Op, inst.Shape, inst.Args[0], inst.Args[1], inst.Args[2]
	if op.IsComparison() {
		return s.compareLanes(op, shape, x, y)
	}
	if form, size := oneInstruction(op, shape); form != 0 {
		result := s.fuse(form, shape, x, y)
		if result == ir.None && op.Has(ir.Commutative) {
			result = s.fuse(form, shape, y, x)
		}
		if result == ir.None {
			result = s.binary(form, size, x, y)
		}
		return result
	}
	switch op {
	case ir.Bitselect, ir.RelaxedLaneselect:
		return s.bitselect(x, y, z)
	case ir.Pmin:
		return s.bitselect(y, x, s.binary(a64.Vfcmgt, size, x, y))
	case ir.Pmax:
		return s.bitselect(y, x, s.binary(a64.Vfcmgt, size, y, x))
	case ir.RelaxedMadd:
		return s.update(z, a64.Vfmla, size, x, y, 0)
	case ir.RelaxedNmadd:
		return s.update(z, a64.Vfmls, size, x, y, 0)
	case ir.Shl, ir.ShrS, ir.ShrU:
		return s.shiftLanes(op, size, x, y)
	case ir.Shuffle:
		return s.shuffle(x, y, s.PicksOf(z))
	case ir.Splat:
		return s.splat(size, x)
	case ir.ExtractLane, ir.ExtractLaneS, ir.ExtractLaneU:
		return s.extractLane(inst, size)
	case ir.ReplaceLane:
		return s.replaceLane(size, x, y, int(inst.Imm))
	}
	return s.laneArithmetic(op, size, x, y, z)
}

// fuse returns the instruction form of x and y, if it can compute y too.
func (s *selector) fuse(form a64.Op, shape ir.Type, x, y ir.Value) ir.Value {
	inner, ok := s.ownedInst(y)
	if !ok || inner.Shape != shape {
		return ir.None
	}
	a, b := inner.Args[0], inner.Args[1]
	innerForm, size := oneInstruction(inner.Op, shape)
	count, isConst := s.f.Scalar(b)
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
	case (inner.Op == ir.ShrS || inner.Op == ir.ShrU) && isConst && count%(8*uint64(size)) != 0:
		return s.update(x, laneShifts[inner.Op].accumulating, size, a, ir.None, a64.Right(count%(8*uint64(size)), size))
	}
	return ir.None
}

func (s *selector) compareLanes(op ir.Op, shape ir.Type, x, y ir.Value) ir.Value {
	form, size := oneInstruction(op, shape)
	switch againstZero := y == s.f.Zero(ir.V128); {
	case op == ir.Ne:
		return s.unary(a64.Vnot, 1, s.compareLanes(ir.Eq, shape, x, y))
	case againstZero && form == a64.Vcmeq:
		return s.unary(a64.VcmeqZero, size, x)
	case againstZero && op == ir.LtS:
		return s.unary(a64.VcmltZero, size, x)
	case form == 0:
		return s.compareLanes(op.Swapped(), shape, y, x)
	}
	return s.binary(form, size, x, y)
}

// bitselect overwrites the mask if that dies here, and else y.
func (s *selector) bitselect(x, y, mask ir.Value) ir.Value {
	if op := s.f.Insts[mask].Op; op == ir.Invalid || !op.Floats() && s.IsLocal(mask) && s.IsUsedOnce(mask) {
		return s.update(mask, a64.Vbsl, 1, x, y, 0)
	}
	return s.update(y, a64.Vbit, 1, x, mask, 0)
}

var laneShifts = [...]struct{ byImm, accumulating, byReg a64.Op }{
	ir.Shl:  {a64.Vshl, 0, a64.Vushl},
	ir.ShrS: {a64.Vsshr, a64.Vssra, a64.Vsshl},
	ir.ShrU: {a64.Vushr, a64.Vusra, a64.Vushl},
}

func (s *selector) shiftLanes(op ir.Op, size int, x, count ir.Value) ir.Value {
	forms, mask := laneShifts[op], 8*uint64(size)-1
	switch c, isConst := s.f.Scalar(count); {
	case isConst && c&mask == 0:
		return x
	case isConst && op == ir.Shl:
		return s.compute(ir.V128, forms.byImm, size, x, ir.None, a64.Left(c&mask))
	case isConst:
		return s.compute(ir.V128, forms.byImm, size, x, ir.None, a64.Right(c&mask, size))
	}
	imm, _ := a64.Logical(mask, 4)
	if count = s.compute(ir.I32, a64.AndImm, 4, s.Low(count), ir.None, imm); op != ir.Shl {
		count = s.compute(ir.I32, a64.Sub, 4, zr, count, 0)
	}
	return s.binary(forms.byReg, size, x, s.unary(a64.Vdup, size, count))
}

// laneArithmetic computes what changes the width of lanes in several steps.
func (s *selector) laneArithmetic(op ir.Op, size int, x, y, z ir.Value) ir.Value {
	switch op {
	case ir.NarrowS:
		return s.update(s.unary(a64.Vsqxtn, size, x), a64.Vsqxtn2, size, y, ir.None, 0)
	case ir.NarrowU:
		return s.update(s.unary(a64.Vsqxtun, size, x), a64.Vsqxtun2, size, y, ir.None, 0)
	case ir.TruncSatSZero, ir.RelaxedTruncSZero:
		return s.unary(a64.Vsqxtn, 4, s.unary(a64.Vfcvtzs, 8, x))
	case ir.TruncSatUZero, ir.RelaxedTruncUZero:
		return s.unary(a64.Vuqxtn, 4, s.unary(a64.Vfcvtzu, 8, x))
	case ir.ConvertLowS:
		return s.unary(a64.Vscvtf, 8, s.unary(a64.Vsshll, 4, x))
	case ir.ConvertLowU:
		return s.unary(a64.Vucvtf, 8, s.unary(a64.Vushll, 4, x))
	case ir.DotS:
		return s.binary(a64.Vaddp, 4, s.binary(a64.Vsmull, 2, x, y), s.binary(a64.Vsmull2, 2, x, y))
	case ir.RelaxedDotS:
		low, high := s.binary(a64.Vsmull, 1, x, y), s.binary(a64.Vsmull2, 1, x, y)
		return s.binary(a64.Vsqadd, 2, s.binary(a64.Vuzp1, 2, low, high), s.binary(a64.Vuzp2, 2, low, high))
	case ir.RelaxedDotAddS:
		return s.update(z, a64.Vsadalp, 2, s.laneArithmetic(ir.RelaxedDotS, 2, x, y, ir.None), ir.None, 0)
	case ir.Mul: // of 64 bits: the product of the low halves, and above it those across
		across := s.unary(a64.Vuaddlp, 4, s.binary(a64.Vmul, 4, x, s.unary(a64.Vrev64, 4, y)))
		high := s.compute(ir.V128, a64.Vshl, 8, across, ir.None, a64.Left(32))
		return s.update(high, a64.Vumlal, 4, s.unary(a64.Vxtn, 4, x), s.unary(a64.Vxtn, 4, y), 0)
	}
	panic("no instruction for " + op.String())
}
