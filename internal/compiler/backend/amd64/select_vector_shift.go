package amd64

import (
	"math"

	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/ssa"
)

// laneShifts holds the shifts that x86 has. Bytes are shifted as words.
var laneShifts = [...]struct{ byImm, byVector byShape }{
	ssa.Shl: {
		byShape{ssa.I8x16: x86.VpsllwImm, ssa.I16x8: x86.VpsllwImm, ssa.I32x4: x86.VpslldImm, ssa.I64x2: x86.VpsllqImm},
		byShape{ssa.I8x16: x86.Vpsllw, ssa.I16x8: x86.Vpsllw, ssa.I32x4: x86.Vpslld, ssa.I64x2: x86.Vpsllq},
	},
	ssa.ShrU: {
		byShape{ssa.I8x16: x86.VpsrlwImm, ssa.I16x8: x86.VpsrlwImm, ssa.I32x4: x86.VpsrldImm, ssa.I64x2: x86.VpsrlqImm},
		byShape{ssa.I8x16: x86.Vpsrlw, ssa.I16x8: x86.Vpsrlw, ssa.I32x4: x86.Vpsrld, ssa.I64x2: x86.Vpsrlq},
	},
	ssa.ShrS: {
		byShape{ssa.I16x8: x86.VpsrawImm, ssa.I32x4: x86.VpsradImm},
		byShape{ssa.I16x8: x86.Vpsraw, ssa.I32x4: x86.Vpsrad},
	},
}

// A shiftCount is less than the width of the lanes.
type shiftCount struct {
	vector   ssa.Value // None if it is constant
	constant uint64
}

func (s *selector) shiftLanes(op ssa.Op, shape ssa.Type, x, y ssa.Value) ssa.Value {
	last := shape.Lane().Bits() - 1
	count, isConst := s.f.Scalar(y)
	switch count &= last; {
	case !isConst:
		if s.f.UpperBound(y) > last {
			y = s.updateImm(x86.AndImm, y, int64(last))
		}
		return s.shiftByCount(op, shape, x, shiftCount{vector: s.toVector(anywhere(y), 4)})
	case count == 0:
		return x
	case count == 1 && op == ssa.Shl:
		return s.binary(vectorOps[ssa.Add][shape], x, x)
	case count == last && op == ssa.ShrS && laneShifts[op].byImm[shape] == 0:
		return s.oneInstruction(ssa.GtS, shape, s.zeros(), x)
	}
	return s.shiftByCount(op, shape, x, shiftCount{constant: count})
}

func (s *selector) shiftByCount(op ssa.Op, shape ssa.Type, x ssa.Value, count shiftCount) ssa.Value {
	if laneShifts[op].byImm[shape] == 0 { // extend the sign from where a logical shift leaves it
		sign := s.shiftedConst(ssa.ShrU, shape, signBit(shape), count)
		return s.binary(vectorOps[ssa.Sub][shape], s.binary(x86.Vpxor, s.shiftByCount(ssa.ShrU, shape, x, count), sign), sign)
	}
	shifted := s.rawShift(op, shape, x, count)
	if shape != ssa.I8x16 {
		return shifted
	}
	// Clear the bits that came from the neighbouring byte.
	if count.vector == ssa.None {
		return s.binary(x86.Vpand, shifted, s.shiftedConst(op, shape, math.MaxUint8, count))
	}
	kept := s.shiftedConst(op, ssa.I16x8, math.MaxUint8, count)
	return s.binary(x86.Vpand, shifted, s.unary(x86.Vpbroadcastb, anywhere(kept)))
}

func (s *selector) rawShift(op ssa.Op, shape ssa.Type, x ssa.Value, count shiftCount) ssa.Value {
	if count.vector == ssa.None {
		return s.shiftedBy(laneShifts[op].byImm[shape], x, count.constant)
	}
	return s.binary(laneShifts[op].byVector[shape], x, count.vector)
}

// shiftedConst returns bits, after a logical shift, in each lane.
func (s *selector) shiftedConst(op ssa.Op, shape ssa.Type, bits uint64, count shiftCount) ssa.Value {
	switch {
	case count.vector != ssa.None:
		return s.rawShift(op, shape, s.repeated(shape, bits), count)
	case op == ssa.Shl:
		return s.repeated(shape, bits<<count.constant)
	}
	return s.repeated(shape, bits>>count.constant)
}
