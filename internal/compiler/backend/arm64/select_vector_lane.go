package arm64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/ssa"
)

// laneOf returns the vector, and the lane of a size in it, that holds the scalar x,
// if it is in one.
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

func (s *selector) replaceLane(size int, x, y ssa.Value, index int) ssa.Value {
	if s.CanFold(y, size) {
		result := s.Temp(ssa.V128)
		s.Start(uint16(a64.Ld1), size).Imm(int64(a64.LaneInMemory(index, size))).Tied(inD, result, x).Mem(s.foldLoad(y))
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

// gatherLanes returns an I64 that is zero if an AllTrue holds, or an AnyTrue does not.
func (s *selector) gatherLanes(inst *ssa.Inst) ssa.Value {
	x := inst.Args[0]
	if inst.Op == ssa.AllTrue {
		x = s.unary(a64.VcmeqZero, inst.Shape.Lane().Size(), x)
	}
	return s.compute(ssa.I64, a64.FmovToGeneral, 8, s.binary(a64.Vumaxp, 4, x, x), ssa.None, 0)
}

// bitmask returns a vector whose low 32 bits are the signs of x's lanes. It gives
// each lane the bit of its number, and adds them up.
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
		return s.unary(a64.Vaddv, 2, s.binary(a64.Vzip1, 1, x, s.compute(ssa.V128, a64.Vext, 1, x, x, a64.FromLane(8, 1))))
	case 8:
		return s.binary(a64.Vaddp, 8, x, x)
	}
	return s.unary(a64.Vaddv, size, x)
}
