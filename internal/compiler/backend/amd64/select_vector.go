package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/ssa"
)

// vectorOps holds the forms of the operations that are one instruction.
var vectorOps = [ssa.NumOps]byShape{
	ssa.And:    {ssa.V128: x86.Vpand},
	ssa.Or:     {ssa.V128: x86.Vpor},
	ssa.Xor:    {ssa.V128: x86.Vpxor},
	ssa.Andnot: {ssa.V128: x86.Vpandn},

	ssa.Eq:      {ssa.I8x16: x86.Vpcmpeqb, ssa.I16x8: x86.Vpcmpeqw, ssa.I32x4: x86.Vpcmpeqd, ssa.I64x2: x86.Vpcmpeqq},
	ssa.GtS:     {ssa.I8x16: x86.Vpcmpgtb, ssa.I16x8: x86.Vpcmpgtw, ssa.I32x4: x86.Vpcmpgtd, ssa.I64x2: x86.Vpcmpgtq},
	ssa.Add:     {ssa.I8x16: x86.Vpaddb, ssa.I16x8: x86.Vpaddw, ssa.I32x4: x86.Vpaddd, ssa.I64x2: x86.Vpaddq},
	ssa.Sub:     {ssa.I8x16: x86.Vpsubb, ssa.I16x8: x86.Vpsubw, ssa.I32x4: x86.Vpsubd, ssa.I64x2: x86.Vpsubq},
	ssa.Mul:     {ssa.I16x8: x86.Vpmullw, ssa.I32x4: x86.Vpmulld},
	ssa.Abs:     {ssa.I8x16: x86.Vpabsb, ssa.I16x8: x86.Vpabsw, ssa.I32x4: x86.Vpabsd},
	ssa.MinS:    {ssa.I8x16: x86.Vpminsb, ssa.I16x8: x86.Vpminsw, ssa.I32x4: x86.Vpminsd},
	ssa.MinU:    {ssa.I8x16: x86.Vpminub, ssa.I16x8: x86.Vpminuw, ssa.I32x4: x86.Vpminud},
	ssa.MaxS:    {ssa.I8x16: x86.Vpmaxsb, ssa.I16x8: x86.Vpmaxsw, ssa.I32x4: x86.Vpmaxsd},
	ssa.MaxU:    {ssa.I8x16: x86.Vpmaxub, ssa.I16x8: x86.Vpmaxuw, ssa.I32x4: x86.Vpmaxud},
	ssa.AddSatS: {ssa.I8x16: x86.Vpaddsb, ssa.I16x8: x86.Vpaddsw},
	ssa.AddSatU: {ssa.I8x16: x86.Vpaddusb, ssa.I16x8: x86.Vpaddusw},
	ssa.SubSatS: {ssa.I8x16: x86.Vpsubsb, ssa.I16x8: x86.Vpsubsw},
	ssa.SubSatU: {ssa.I8x16: x86.Vpsubusb, ssa.I16x8: x86.Vpsubusw},
	ssa.AvgrU:   {ssa.I8x16: x86.Vpavgb, ssa.I16x8: x86.Vpavgw},
	ssa.DotS:    {ssa.I32x4: x86.Vpmaddwd},
	ssa.Pmin:    {ssa.F32x4: x86.Vminps, ssa.F64x2: x86.Vminpd},
	ssa.Pmax:    {ssa.F32x4: x86.Vmaxps, ssa.F64x2: x86.Vmaxpd},

	ssa.NarrowS:     {ssa.I8x16: x86.Vpacksswb, ssa.I16x8: x86.Vpackssdw},
	ssa.NarrowU:     {ssa.I8x16: x86.Vpackuswb, ssa.I16x8: x86.Vpackusdw},
	ssa.ExtendLowS:  {ssa.I16x8: x86.Vpmovsxbw, ssa.I32x4: x86.Vpmovsxwd, ssa.I64x2: x86.Vpmovsxdq},
	ssa.ExtendLowU:  {ssa.I16x8: x86.Vpmovzxbw, ssa.I32x4: x86.Vpmovzxwd, ssa.I64x2: x86.Vpmovzxdq},
	ssa.ConvertS:    {ssa.F32x4: x86.Vcvtdq2ps},
	ssa.ConvertLowS: {ssa.F64x2: x86.Vcvtdq2pd},
	ssa.DemoteZero:  {ssa.F32x4: x86.Vcvtpd2ps},
	ssa.PromoteLow:  {ssa.F64x2: x86.Vcvtps2pd},

	ssa.RelaxedTruncS:     {ssa.I32x4: x86.Vcvttps2dq},
	ssa.RelaxedTruncSZero: {ssa.I32x4: x86.Vcvttpd2dq},
	ssa.RelaxedSwizzle:    {ssa.I8x16: x86.Vpshufb},
	ssa.RelaxedMin:        {ssa.F32x4: x86.Vminps, ssa.F64x2: x86.Vminpd},
	ssa.RelaxedMax:        {ssa.F32x4: x86.Vmaxps, ssa.F64x2: x86.Vmaxpd},
	ssa.RelaxedQ15mulrS:   {ssa.I16x8: x86.Vpmulhrsw},
	ssa.RelaxedDotS:       {ssa.I16x8: x86.Vpmaddubsw},
	ssa.RelaxedMadd:       {ssa.F32x4: x86.Vfmadd231ps, ssa.F64x2: x86.Vfmadd231pd},
	ssa.RelaxedNmadd:      {ssa.F32x4: x86.Vfnmadd231ps, ssa.F64x2: x86.Vfnmadd231pd},
}

// vector selects an operation on a vector shape.
func (s *selector) vector(v ssa.Value, inst *ssa.Inst) {
	op := inst.Op
	shape := inst.Shape
	x, y := inst.Args[0], inst.Args[1]
	z := inst.Args[2]
	switch op {
	case ssa.AnyTrue, ssa.AllTrue:
		s.setOnCondition(v, s.testLanes(inst))
	case ssa.RelaxedMadd, ssa.RelaxedNmadd:
		factor := s.operand(y, s.vectorSize())
		s.op(vectorOps[op][shape], 4).Tied(inReg, v, z).In(inV, x).RM(factor)
	default:
		s.define(v, s.vectorSequence(inst))
	}
}

// oneInstruction computes an operation that vectorOps has.
func (s *selector) oneInstruction(op ssa.Op, shape ssa.Type, x, y ssa.Value) ssa.Value {
	form := vectorOps[op][shape]
	switch op {
	case ssa.ExtendLowS, ssa.ExtendLowU, ssa.ConvertLowS, ssa.PromoteLow: // these read only half a vector
		return s.unary(form, s.operand(x, s.vectorSize()/2))
	case ssa.Andnot, ssa.Pmin, ssa.Pmax, ssa.RelaxedDotS: // x86 has the operands the other way round
		x, y = y, x
	case ssa.And:
		if not, ok := s.Owned(x, ssa.Not); ok {
			return s.oneInstruction(ssa.Andnot, shape, y, not.Args[0])
		}
		if not, ok := s.Owned(y, ssa.Not); ok {
			return s.oneInstruction(ssa.Andnot, shape, x, not.Args[0])
		}
	}
	if op.Info().Arity == 1 {
		return s.unary(form, s.operand(x, s.vectorSize()))
	}
	return s.folding(form, x, y, s.vectorSize(), op.Has(ssa.Commutative), 0)
}

// vectorSequence computes an operation on a vector shape, in as many instructions as it takes.
func (s *selector) vectorSequence(inst *ssa.Inst) ssa.Value {
	op := inst.Op
	shape := inst.Shape
	x, y := inst.Args[0], inst.Args[1]
	z := inst.Args[2]
	switch {
	case op.IsComparison():
		return s.materialize(s.compareLanes(inst))
	case op == ssa.ExtendLowS, op == ssa.ExtendLowU:
		return s.extendHalf(shape, x, false, op == ssa.ExtendLowS)
	case op == ssa.Mul && (shape == ssa.I32x4 || shape == ssa.I64x2):
		return s.multiplyLanes(shape, x, y)
	case vectorOps[op][shape] != 0:
		return s.oneInstruction(op, shape, x, y)
	case shape.Lane().IsFloat() && op.Class() == ssa.ClassArithmetic:
		return s.floatArithmetic(inst)
	}
	switch op {
	case ssa.Not:
		return s.materialize(s.maskOf(x).not())
	case ssa.Bitselect:
		return s.bitselect(x, y, z)
	case ssa.RelaxedLaneselect:
		if shape == ssa.I16x8 { // no blend goes by the top bit of 16-bit lanes
			return s.bitselect(x, y, z)
		}
		return s.blend(blends[shape], s.operand(x, s.vectorSize()), y, z)
	case ssa.Shl, ssa.ShrS, ssa.ShrU:
		return s.shiftLanes(op, shape, x, y)
	case ssa.Shuffle:
		return s.shuffle(x, y, picks(s.PicksOf(z)))
	case ssa.Swizzle:
		return s.swizzle(x, y)
	case ssa.Splat:
		return s.splat(shape.Lane(), x)
	case ssa.ExtractLane, ssa.ExtractLaneS, ssa.ExtractLaneU:
		return s.extractLane(inst)
	case ssa.ReplaceLane:
		return s.replaceLane(shape.Lane(), x, y, inst.Imm)
	case ssa.Bitmask:
		return s.bitmask(shape, x)
	case ssa.TruncSatS, ssa.TruncSatU, ssa.TruncSatSZero, ssa.TruncSatUZero, ssa.RelaxedTruncU, ssa.RelaxedTruncUZero,
		ssa.ConvertU, ssa.ConvertLowU:
		return s.convertLanes(op, x)
	}
	return s.laneArithmetic(op, shape, x, y, z)
}
