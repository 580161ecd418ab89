package amd64

import (
	"math"

	x86 "github.com/tamarack/tamarack/internal/asm/amd64"
	"github.com/tamarack/tamarack/internal/ir"
)

// laneShifts holds the shifts that x86 has. Bytes are shifted as words.
var laneShifts = [...]struct{ byImm, byVector byShape }{
	ir.Shl: {
		byShape{ir.I8x16: x86.VpsllwImm, ir.I16x8: x86.VpsllwImm, ir.I32x4: x86.VpslldImm, ir.I64x2: x86.VpsllqImm},
		byShape{ir.I8x16: x86.Vpsllw, ir.I16x8: x86.Vpsllw, ir.I32x4: x86.Vpslld, ir.I64x2: x86.Vpsllq},
	},
	ir.ShrU: {
		byShape{ir.I8x16: x86.VpsrlwImm, ir.I16x8: x86.VpsrlwImm, ir.I32x4: x86.VpsrldImm, ir.I64x2: x86.VpsrlqImm},
		byShape{ir.I8x16: x86.Vpsrlw, ir.I16x8: x86.Vpsrlw, ir.I32x4: x86.Vpsrld, ir.I64x2: x86.Vpsrlq},
	},
	ir.ShrS: {
		byShape{ir.I16x8: x86.VpsrawImm, ir.I32x4: x86.VpsradImm},
		byShape{ir.I16x8: x86.Vpsraw, ir.I32x4: x86.Vpsrad},
	},
}

// A shiftCount is less than the width of the lanes.
type shiftCount struct {
	vector   ir.Value // None if it is constant
	constant uint64
}

func (s *selector) shiftLanes(op ir.Op, shape ir.Type, x, y ir.Value) ir.Value {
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
	case count == 1 && op == ir.Shl:
		return s.binary(vectorOps[ir.Add][shape], x, x)
	case count == last && op == ir.ShrS && laneShifts[op].byImm[shape] == 0:
		return s.oneInstruction(ir.GtS, shape, s.zeros(), x)
	}
	return s.shiftByCount(op, shape, x, shiftCount{constant: count})
}

func (s *selector) shiftByCount(op ir.Op, shape ir.Type, x ir.Value, count shiftCount) ir.Value {
	if laneShifts[op].byImm[shape] == 0 { // extend the sign from where a logical shift leaves it
		sign := s.shiftedConst(ir.ShrU, shape, signBit(shape), count)
		return s.binary(vectorOps[ir.Sub][shape], s.binary(x86.Vpxor, s.shiftByCount(ir.ShrU, shape, x, count), sign), sign)
	}
	shifted := s.rawShift(op, shape, x, count)
	if shape != ir.I8x16 {
		return shifted
	}
	// Clear the bits that came from the neighbouring byte.
	if count.vector == ir.None {
		return s.binary(x86.Vpand, shifted, s.shiftedConst(op, shape, math.MaxUint8, count))
	}
	kept := s.shiftedConst(op, ir.I16x8, math.MaxUint8, count)
	return s.binary(x86.Vpand, shifted, s.unary(x86.Vpbroadcastb, anywhere(kept)))
}

func (s *selector) rawShift(op ir.Op, shape ir.Type, x ir.Value, count shiftCount) ir.Value {
	if count.vector == ir.None {
		return s.shiftedBy(laneShifts[op].byImm[shape], x, count.constant)
	}
	return s.binary(laneShifts[op].byVector[shape], x, count.vector)
}

// shiftedConst returns bits, after a logical shift, in each lane.
func (s *selector) shiftedConst(op ir.Op, shape ir.Type, bits uint64, count shiftCount) ir.Value {
	switch {
	case count.vector != ir.None:
		return s.rawShift(op, shape, s.repeated(shape, bits), count)
	case op == ir.Shl:
		return s.repeated(shape, bits<<count.constant)
	}
	return s.repeated(shape, bits>>count.constant)
}
