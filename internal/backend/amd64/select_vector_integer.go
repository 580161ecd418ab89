package amd64

import (
	"math"

	x86 "github.com/tamarack/tamarack/internal/asm/amd64"
	"github.com/tamarack/tamarack/internal/ir"
)

// laneArithmetic computes the operations on integer lanes that x86 lacks.
func (s *selector) laneArithmetic(op ir.Op, shape ir.Type, x, y, z ir.Value) ir.Value {
	switch op {
	case ir.Neg:
		return s.oneInstruction(ir.Sub, shape, s.zeros(), x)
	case ir.Abs:
		return s.blend(x86.Vblendvpd, anywhere(s.binary(x86.Vpsubq, s.zeros(), x)), x, x)
	case ir.Mul:
		return s.multiply64(x, y)
	case ir.Popcnt:
		counts := s.f.VectorConst([2]uint64{0x0302020102010100, 0x0403030203020201}) // of each nibble
		nibble := s.repeated(ir.I8x16, 0x0f)
		low := s.binary(x86.Vpshufb, counts, s.binary(x86.Vpand, x, nibble))
		high := s.binary(x86.Vpshufb, counts, s.binary(x86.Vpand, s.shiftedBy(x86.VpsrlwImm, x, 4), nibble))
		return s.binary(x86.Vpaddb, low, high)
	case ir.Q15mulrSatS: // only -1 times -1 overflows, and nothing else gives -1
		product := s.folding(x86.Vpmulhrsw, x, y, 16, true, 0)
		return s.binary(x86.Vpxor, product, s.binary(x86.Vpcmpeqw, product, s.repeated(shape, signBit(shape))))
	case ir.ExtendHighS, ir.ExtendHighU:
		return s.extendHalf(shape, x, true, op == ir.ExtendHighS)
	case ir.ExtaddPairwiseS, ir.ExtaddPairwiseU:
		return s.addPairs(shape, x, op == ir.ExtaddPairwiseS)
	case ir.RelaxedDotAddS:
		sums := s.addPairs(shape, s.oneInstruction(ir.RelaxedDotS, ir.I16x8, x, y), true)
		return s.oneInstruction(ir.Add, shape, sums, z)
	}
	return s.multiplyHalves(shape, x, y, op == ir.ExtmulHighS || op == ir.ExtmulHighU, op == ir.ExtmulLowS || op == ir.ExtmulHighS)
}

// multiply64 adds up the products of the lanes' halves.
func (s *selector) multiply64(x, y ir.Value) ir.Value {
	cross := s.binary(x86.Vpmuludq, s.shiftedBy(x86.VpsrlqImm, x, 32), y)
	if c, ok := s.repeats(ir.I64x2, y); !ok {
		cross = s.binary(x86.Vpaddq, cross, s.binary(x86.Vpmuludq, x, s.shiftedBy(x86.VpsrlqImm, y, 32)))
	} else if c > math.MaxUint32 {
		cross = s.binary(x86.Vpaddq, cross, s.binary(x86.Vpmuludq, x, s.repeated(ir.I64x2, c>>32)))
	}
	return s.binary(x86.Vpaddq, s.shiftedBy(x86.VpsllqImm, cross, 32), s.binary(x86.Vpmuludq, x, y))
}

func (s *selector) extendHalf(to ir.Type, x ir.Value, high, signed bool) ir.Value {
	switch {
	case high && !signed:
		return s.binary(interleaves[to.Lane().Size()/2].high, x, s.zeros())
	case high:
		x = s.permuteDwords(x, upperHalf)
	case !signed:
		return s.oneInstruction(ir.ExtendLowU, to, x, ir.None)
	}
	return s.oneInstruction(ir.ExtendLowS, to, x, ir.None)
}

func (s *selector) multiplyHalves(to ir.Type, x, y ir.Value, high, signed bool) ir.Value {
	upper, wide := x86.Vpmulhuw, x86.Vpmuludq
	if signed {
		upper, wide = x86.Vpmulhw, x86.Vpmuldq
	}
	interleave, spread := x86.Vpunpcklwd, dwords{0, 0, 1, 1}
	if high {
		interleave, spread = x86.Vpunpckhwd, dwords{2, 2, 3, 3}
	}
	switch to {
	case ir.I16x8:
		return s.binary(x86.Vpmullw, s.extendHalf(to, x, high, signed), s.extendHalf(to, y, high, signed))
	case ir.I32x4:
		return s.binary(interleave, s.binary(x86.Vpmullw, x, y), s.binary(upper, x, y))
	}
	return s.binary(wide, s.permuteDwords(x, spread), s.permuteDwords(y, spread))
}

func (s *selector) addPairs(to ir.Type, x ir.Value, signed bool) ir.Value {
	switch {
	case to == ir.I16x8 && signed:
		return s.folding(x86.Vpmaddubsw, s.repeated(ir.I8x16, 1), x, 16, false, 0)
	case to == ir.I16x8:
		return s.binary(x86.Vpmaddubsw, x, s.repeated(ir.I8x16, 1))
	case signed:
		return s.binary(x86.Vpmaddwd, x, s.repeated(ir.I16x8, 1))
	}
	return s.binary(x86.Vpaddd, s.shiftedBy(x86.VpsrldImm, x, 16), s.binary(x86.Vpand, x, s.repeated(to, math.MaxUint16)))
}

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
