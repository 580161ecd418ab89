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

// A shiftCount is a count that is less than the width of the lanes. It is a constant, or in the low
// 64 bits of a vector.
type shiftCount struct {
	vector   ssa.Value // None if it is constant
	constant uint64
}

// shiftLanes shifts each lane of x by y, modulo the width of the lanes. The instructions do not
// reduce the count, so it is masked first.
func (s *selector) shiftLanes(op ssa.Op, shape ssa.Type, x, y ssa.Value) ssa.Value {
	last := shape.Lane().Bits() - 1
	count, isConst := s.f.Scalar(y)
	count &= last
	switch {
	case !isConst:
		if s.f.UpperBound(y) > last {
			y = s.updateImm(x86.AndImm, y, int64(last))
		}
		return s.shiftByCount(op, shape, x, shiftCount{vector: s.toVector(anywhere(y), 4)})
	case count == 0:
		return x
	case count == 1 && op == ssa.Shl: // doubling is faster, and exists for bytes too
		return s.binary(vectorOps[ssa.Add][shape], x, x)
	case count == last && op == ssa.ShrS && laneShifts[op].byImm[shape] == 0: // all ones if 0 > x
		return s.oneInstruction(ssa.GtS, shape, s.zeros(), x)
	}
	return s.shiftByCount(op, shape, x, shiftCount{constant: count})
}

// shiftByCount shifts the lanes of x, and makes up for the shifts that x86 lacks.
func (s *selector) shiftByCount(op ssa.Op, shape ssa.Type, x ssa.Value, count shiftCount) ssa.Value {
	if laneShifts[op].byImm[shape] == 0 {
		// There is no arithmetic shift, so shift logically. If sign is the bit where the sign
		// lands, (shifted ^ sign) - sign copies it to all the bits above.
		sign := s.shiftedConst(ssa.ShrU, shape, signBit(shape), count)
		shifted := s.shiftByCount(ssa.ShrU, shape, x, count)
		flipped := s.binary(x86.Vpxor, shifted, sign)
		return s.binary(vectorOps[ssa.Sub][shape], flipped, sign)
	}
	shifted := s.rawShift(op, shape, x, count)
	if shape != ssa.I8x16 {
		return shifted
	}
	// Bytes were shifted as words. Clear the bits that came from the neighbouring byte, with a
	// mask that is 0xff shifted likewise.
	if count.vector == ssa.None {
		return s.binary(x86.Vpand, shifted, s.shiftedConst(op, shape, math.MaxUint8, count))
	}
	kept := s.shiftedConst(op, ssa.I16x8, math.MaxUint8, count)
	kept = s.unary(x86.Vpbroadcastb, anywhere(kept))
	return s.binary(x86.Vpand, shifted, kept)
}

// rawShift selects just the instruction that laneShifts has.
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
