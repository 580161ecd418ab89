package amd64

import (
	x86 "github.com/tamarack/tamarack/internal/asm/amd64"
	"github.com/tamarack/tamarack/internal/ir"
)

// vectorOps holds the forms of the operations that are one instruction.
var vectorOps = [ir.NumOps]byShape{
	ir.And:    {ir.V128: x86.Vpand},
	ir.Or:     {ir.V128: x86.Vpor},
	ir.Xor:    {ir.V128: x86.Vpxor},
	ir.Andnot: {ir.V128: x86.Vpandn},

	ir.Eq:      {ir.I8x16: x86.Vpcmpeqb, ir.I16x8: x86.Vpcmpeqw, ir.I32x4: x86.Vpcmpeqd, ir.I64x2: x86.Vpcmpeqq},
	ir.GtS:     {ir.I8x16: x86.Vpcmpgtb, ir.I16x8: x86.Vpcmpgtw, ir.I32x4: x86.Vpcmpgtd, ir.I64x2: x86.Vpcmpgtq},
	ir.Add:     {ir.I8x16: x86.Vpaddb, ir.I16x8: x86.Vpaddw, ir.I32x4: x86.Vpaddd, ir.I64x2: x86.Vpaddq},
	ir.Sub:     {ir.I8x16: x86.Vpsubb, ir.I16x8: x86.Vpsubw, ir.I32x4: x86.Vpsubd, ir.I64x2: x86.Vpsubq},
	ir.Mul:     {ir.I16x8: x86.Vpmullw, ir.I32x4: x86.Vpmulld},
	ir.Abs:     {ir.I8x16: x86.Vpabsb, ir.I16x8: x86.Vpabsw, ir.I32x4: x86.Vpabsd},
	ir.MinS:    {ir.I8x16: x86.Vpminsb, ir.I16x8: x86.Vpminsw, ir.I32x4: x86.Vpminsd},
	ir.MinU:    {ir.I8x16: x86.Vpminub, ir.I16x8: x86.Vpminuw, ir.I32x4: x86.Vpminud},
	ir.MaxS:    {ir.I8x16: x86.Vpmaxsb, ir.I16x8: x86.Vpmaxsw, ir.I32x4: x86.Vpmaxsd},
	ir.MaxU:    {ir.I8x16: x86.Vpmaxub, ir.I16x8: x86.Vpmaxuw, ir.I32x4: x86.Vpmaxud},
	ir.AddSatS: {ir.I8x16: x86.Vpaddsb, ir.I16x8: x86.Vpaddsw},
	ir.AddSatU: {ir.I8x16: x86.Vpaddusb, ir.I16x8: x86.Vpaddusw},
	ir.SubSatS: {ir.I8x16: x86.Vpsubsb, ir.I16x8: x86.Vpsubsw},
	ir.SubSatU: {ir.I8x16: x86.Vpsubusb, ir.I16x8: x86.Vpsubusw},
	ir.AvgrU:   {ir.I8x16: x86.Vpavgb, ir.I16x8: x86.Vpavgw},
	ir.DotS:    {ir.I32x4: x86.Vpmaddwd},
	ir.Pmin:    {ir.F32x4: x86.Vminps, ir.F64x2: x86.Vminpd},
	ir.Pmax:    {ir.F32x4: x86.Vmaxps, ir.F64x2: x86.Vmaxpd},

	ir.NarrowS:     {ir.I8x16: x86.Vpacksswb, ir.I16x8: x86.Vpackssdw},
	ir.NarrowU:     {ir.I8x16: x86.Vpackuswb, ir.I16x8: x86.Vpackusdw},
	ir.ExtendLowS:  {ir.I16x8: x86.Vpmovsxbw, ir.I32x4: x86.Vpmovsxwd, ir.I64x2: x86.Vpmovsxdq},
	ir.ExtendLowU:  {ir.I16x8: x86.Vpmovzxbw, ir.I32x4: x86.Vpmovzxwd, ir.I64x2: x86.Vpmovzxdq},
	ir.ConvertS:    {ir.F32x4: x86.Vcvtdq2ps},
	ir.ConvertLowS: {ir.F64x2: x86.Vcvtdq2pd},
	ir.DemoteZero:  {ir.F32x4: x86.Vcvtpd2ps},
	ir.PromoteLow:  {ir.F64x2: x86.Vcvtps2pd},

	ir.RelaxedTruncS:     {ir.I32x4: x86.Vcvttps2dq},
	ir.RelaxedTruncSZero: {ir.I32x4: x86.Vcvttpd2dq},
	ir.RelaxedSwizzle:    {ir.I8x16: x86.Vpshufb},
	ir.RelaxedMin:        {ir.F32x4: x86.Vminps, ir.F64x2: x86.Vminpd},
	ir.RelaxedMax:        {ir.F32x4: x86.Vmaxps, ir.F64x2: x86.Vmaxpd},
	ir.RelaxedQ15mulrS:   {ir.I16x8: x86.Vpmulhrsw},
	ir.RelaxedDotS:       {ir.I16x8: x86.Vpmaddubsw},
	ir.RelaxedMadd:       {ir.F32x4: x86.Vfmadd231ps, ir.F64x2: x86.Vfmadd231pd},
	ir.RelaxedNmadd:      {ir.F32x4: x86.Vfnmadd231ps, ir.F64x2: x86.Vfnmadd231pd},
}

// vector selects an operation on a vector shape.
func (s *selector) vector(v ir.Value, inst *ir.Inst) {
	op, shape, x, y, z := inst.Op, inst.Shape, inst.Args[0], inst.Args[1], inst.Args[2]
	switch op {
	case ir.AnyTrue, ir.AllTrue:
		s.setOnCondition(v, s.testLanes(inst))
	case ir.RelaxedMadd, ir.RelaxedNmadd:
		factor := s.operand(y, 16)
		s.op(vectorOps[op][shape], 4).Tied(inReg, v, z).In(inV, x).RM(factor)
	default:
		s.define(v, s.vectorSequence(inst))
	}
}

// oneInstruction computes an operation that vectorOps has.
func (s *selector) oneInstruction(op ir.Op, shape ir.Type, x, y ir.Value) ir.Value {
	form := vectorOps[op][shape]
	switch op {
	case ir.ExtendLowS, ir.ExtendLowU, ir.ConvertLowS, ir.PromoteLow:
		return s.unary(form, s.operand(x, 8))
	case ir.Andnot, ir.Pmin, ir.Pmax, ir.RelaxedDotS:
		x, y = y, x
	case ir.And:
		if not, ok := s.Owned(x, ir.Not); ok {
			return s.oneInstruction(ir.Andnot, shape, y, not.Args[0])
		}
		if not, ok := s.Owned(y, ir.Not); ok {
			return s.oneInstruction(ir.Andnot, shape, x, not.Args[0])
		}
	}
	if op.Info().Arity == 1 {
		return s.unary(form, s.operand(x, 16))
	}
	return s.folding(form, x, y, 16, op.Has(ir.Commutative), 0)
}

func (s *selector) vectorSequence(inst *ir.Inst) ir.Value {
	op, shape, x, y, z := inst.Op, inst.Shape, inst.Args[0], inst.Args[1], inst.Args[2]
	switch {
	case op.IsComparison():
		return s.upright(s.compareLanes(inst))
	case op == ir.ExtendLowS, op == ir.ExtendLowU:
		return s.extendHalf(shape, x, false, op == ir.ExtendLowS)
	case op == ir.Mul && (shape == ir.I32x4 || shape == ir.I64x2):
		return s.multiplyLanes(shape, x, y)
	case vectorOps[op][shape] != 0:
		return s.oneInstruction(op, shape, x, y)
	case shape.Lane().IsFloat() && op.Class() == ir.ClassArithmetic:
		return s.floatArithmetic(inst)
	}
	switch op {
	case ir.Not:
		return s.upright(s.maskOf(x).not())
	case ir.Bitselect:
		return s.bitselect(x, y, z)
	case ir.RelaxedLaneselect:
		if shape == ir.I16x8 {
			return s.bitselect(x, y, z)
		}
		return s.blend(blends[shape], s.operand(x, 16), y, z)
	case ir.Shl, ir.ShrS, ir.ShrU:
		return s.shiftLanes(op, shape, x, y)
	case ir.Shuffle:
		return s.shuffle(x, y, picks(s.PicksOf(z)))
	case ir.Swizzle:
		return s.swizzle(x, y)
	case ir.Splat:
		return s.splat(shape.Lane(), x)
	case ir.ExtractLane, ir.ExtractLaneS, ir.ExtractLaneU:
		return s.extractLane(inst)
	case ir.ReplaceLane:
		return s.replaceLane(shape.Lane(), x, y, inst.Imm)
	case ir.Bitmask:
		return s.bitmask(shape, x)
	case ir.TruncSatS, ir.TruncSatU, ir.TruncSatSZero, ir.TruncSatUZero, ir.RelaxedTruncU, ir.RelaxedTruncUZero,
		ir.ConvertU, ir.ConvertLowU:
		return s.convertLanes(op, x)
	}
	return s.laneArithmetic(op, shape, x, y, z)
}
