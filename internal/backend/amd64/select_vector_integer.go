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

// isExtension reports whether x is op on lanes of half the width of shape's.
func (s *selector) isExtension(x ir.Value, op ir.Op, shape ir.Type) bool {
	return s.f.Insts[x].Op == op && s.f.Insts[x].Shape == shape
}

// multiplyLanes multiplies lanes of 32 or 64 bits, which is cheaper if they hold less.
func (s *selector) multiplyLanes(shape ir.Type, x, y ir.Value) ir.Value {
	signed := s.isExtension(x, ir.ExtendLowS, shape) && s.isExtension(y, ir.ExtendLowS, shape)
	if shape == ir.I64x2 {
		switch {
		case signed:
			return s.binary(x86.Vpmuldq, x, y)
		case s.isExtension(x, ir.ExtendLowU, shape) && s.isExtension(y, ir.ExtendLowU, shape):
			return s.binary(x86.Vpmuludq, x, y)
		}
		return s.multiply64(x, y)
	}
	// With zeros in the upper words of one factor, a dot product is the product.
	for range 2 {
		if words, ok := s.Owned(y, ir.ExtendLowS); ok && signed {
			return s.binary(x86.Vpmaddwd, x, s.extendHalf(shape, words.Args[0], false, false))
		}
		x, y = y, x
	}
	return s.oneInstruction(ir.Mul, shape, x, y)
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

// doubleExtensions holds the instructions that make lanes four times as wide.
var doubleExtensions = [...]byShape{
	ir.ExtendLowS: {ir.I32x4: x86.Vpmovsxbd, ir.I64x2: x86.Vpmovsxwq},
	ir.ExtendLowU: {ir.I32x4: x86.Vpmovzxbd, ir.I64x2: x86.Vpmovzxwq},
}

func (s *selector) extendHalf(to ir.Type, x ir.Value, high, signed bool) ir.Value {
	op, size := ir.ExtendLowU, to.Lane().Size()/2
	if signed {
		op = ir.ExtendLowS
	}
	if inner, ok := s.Owned(x, op); ok && !high && inner.Shape.Lane().Size() == size {
		return s.unary(doubleExtensions[op][to], s.operand(inner.Args[0], 4))
	}
	// Compilers often reach the upper half through a shuffle.
	if shuffle, ok := s.Owned(x, ir.Shuffle); ok && !high {
		if p := s.PicksOf(shuffle.Args[2]); [8]byte(p[:8]) == [8]byte(inPlace[8:]) {
			x, high = shuffle.Args[0], true
		}
	}
	switch {
	case high && !signed:
		return s.binary(interleaves[size].high, x, s.zeros())
	case high:
		x = s.permuteDwords(x, upperHalf)
	}
	return s.oneInstruction(op, to, x, ir.None)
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
