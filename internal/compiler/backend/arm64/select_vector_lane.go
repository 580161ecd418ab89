package arm64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/ssa"
)

// laneOf returns the vector and the lane in it that hold the scalar x, if x is an owned lane or a
// float.
func (s *selector) laneOf(x ssa.Value, size int) (vector ssa.Value, lane int, ok bool) {
	if vector, offset, ok := s.OwnedLane(x, size); ok {
		return vector, offset / size, true
	}
	return x, 0, s.f.TypeOf(x).IsFloat()
}

// foldLoad returns the address of the load x, which its user now performs.
func (s *selector) foldLoad(x ssa.Value) codegen.Address {
	s.Fold(x)
	return s.addressOf(s.f.Inst(x))
}

// splat copies x to every lane, from memory, a lane or a general register.
func (s *selector) splat(size int, x ssa.Value) ssa.Value {
	if s.CanFold(x, size) {
		result := s.Temp(ssa.V128)
		s.Start(uint16(a64.Ld1r), size).Def(result).Mem(s.foldLoad(x))
		return result
	}
	if vector, lane, ok := s.laneOf(x, size); ok {
		return s.compute(ssa.V128, a64.VdupLane, size, vector, ssa.None, a64.Lane(lane, size))
	}
	return s.unary(a64.Vdup, size, s.stored(x, size))
}

func (s *selector) extractLane(inst *ssa.Inst, size int) ssa.Value {
	op := a64.Vumov
	switch {
	case inst.Type.IsFloat() && inst.Imm == 0:
		return inst.Args[0]
	case inst.Type.IsFloat():
		op = a64.VdupScalar
	case inst.Op == ssa.ExtractLaneS:
		op = a64.Vsmov
	}
	return s.compute(inst.Type, op, size, inst.Args[0], ssa.None, a64.Lane(int(inst.Imm), size))
}

// replaceLane returns x with y in one lane, from memory, a lane or a general register.
func (s *selector) replaceLane(size int, x, y ssa.Value, index int) ssa.Value {
	if s.CanFold(y, size) {
		result := s.Temp(ssa.V128)
		lane := a64.LaneInMemory(index, size)
		s.Start(uint16(a64.Ld1), size).Imm(int64(lane)).Tied(inD, result, x).Mem(s.foldLoad(y))
		return result
	}
	if vector, lane, ok := s.laneOf(y, size); ok {
		return s.moveLane(size, x, index, vector, lane)
	}
	return s.update(x, a64.Vins, size, s.stored(y, size), ssa.None, a64.Lane(index, size))
}

func (s *selector) moveLane(size int, x ssa.Value, to int, y ssa.Value, from int) ssa.Value {
	return s.update(x, a64.VinsLane, size, y, ssa.None, a64.Lane(to, size)|a64.FromLane(from, size))
}

// gatherLanes returns an I64 that is zero if an AllTrue holds, or if an AnyTrue does not. For
// AllTrue it first marks the lanes that are zero. A pairwise maximum then folds the vector into 64
// bits, which are zero only if all 128 were.
func (s *selector) gatherLanes(inst *ssa.Inst) ssa.Value {
	x := inst.Args[0]
	if inst.Op == ssa.AllTrue {
		x = s.unary(a64.VcmeqZero, inst.Shape.Lane().Size(), x)
	}
	folded := s.binary(a64.Vumaxp, 4, x, x)
	return s.compute(ssa.I64, a64.FmovToGeneral, 8, folded, ssa.None, 0)
}

// bitmask returns a vector whose low 32 bits are the signs of x's lanes. It fills each lane with
// its sign, unless a comparison has done so, keeps only bit i of lane i, and adds the lanes up.
func (s *selector) bitmask(size int, x ssa.Value) ssa.Value {
	var weights codegen.Picks
	for lane := range len(weights) / size {
		weights[lane*size] = 1 << (lane % 8)
	}
	if inst := s.f.Inst(x); !inst.Op.IsComparison() || inst.Shape.Lane().Size() < size {
		x = s.unary(a64.VcmltZero, size, x)
	}
	x = s.binary(a64.Vand, 1, x, s.PicksConst(weights))
	switch size {
	case 1:
		// A byte has only eight bits, so each half uses them all. Interleaving the halves makes
		// 16-bit lanes, in which the upper half's bits count 256 times as much.
		upper := s.compute(ssa.V128, a64.Vext, 1, x, x, a64.FromLane(8, 1))
		interleaved := s.binary(a64.Vzip1, 1, x, upper)
		return s.unary(a64.Vaddv, 2, interleaved)
	case 8: // Vaddv has no form for two lanes
		return s.binary(a64.Vaddp, 8, x, x)
	}
	return s.unary(a64.Vaddv, size, x)
}
