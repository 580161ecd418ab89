package amd64

import (
	"math"

	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/ssa"
)

// laneArithmetic computes the operations on integer lanes that x86 lacks.
func (s *selector) laneArithmetic(op ssa.Op, shape ssa.Type, x, y, z ssa.Value) ssa.Value {
	switch op {
	case ssa.Neg:
		return s.oneInstruction(ssa.Sub, shape, s.zeros(), x)
	case ssa.Abs:
		return s.blend(x86.Vblendvpd, anywhere(s.binary(x86.Vpsubq, s.zeros(), x)), x, x)
	case ssa.Popcnt:
		counts := s.f.VectorConst([2]uint64{0x0302020102010100, 0x0403030203020201}) // of each nibble
		nibble := s.repeated(ssa.I8x16, 0x0f)
		low := s.binary(x86.Vpshufb, counts, s.binary(x86.Vpand, x, nibble))
		high := s.binary(x86.Vpshufb, counts, s.binary(x86.Vpand, s.shiftedBy(x86.VpsrlwImm, x, 4), nibble))
		return s.binary(x86.Vpaddb, low, high)
	case ssa.Q15mulrSatS: // only -1 times -1 overflows, and nothing else gives -1
		product := s.folding(x86.Vpmulhrsw, x, y, 16, true, 0)
		return s.binary(x86.Vpxor, product, s.binary(x86.Vpcmpeqw, product, s.repeated(shape, signBit(shape))))
	case ssa.ExtendHighS, ssa.ExtendHighU:
		return s.extendHalf(shape, x, true, op == ssa.ExtendHighS)
	case ssa.ExtaddPairwiseS, ssa.ExtaddPairwiseU:
		return s.addPairs(shape, x, op == ssa.ExtaddPairwiseS)
	case ssa.RelaxedDotAddS:
		sums := s.addPairs(shape, s.oneInstruction(ssa.RelaxedDotS, ssa.I16x8, x, y), true)
		return s.oneInstruction(ssa.Add, shape, sums, z)
	}
	return s.multiplyHalves(shape, x, y, op == ssa.ExtmulHighS || op == ssa.ExtmulHighU, op == ssa.ExtmulLowS || op == ssa.ExtmulHighS)
}

// isExtension reports whether x is op on lanes of half the width of shape's.
func (s *selector) isExtension(x ssa.Value, op ssa.Op, shape ssa.Type) bool {
	return s.f.Insts[x].Op == op && s.f.Insts[x].Shape == shape
}

// multiplyLanes multiplies lanes of 32 or 64 bits, which is cheaper if they hold less.
func (s *selector) multiplyLanes(shape ssa.Type, x, y ssa.Value) ssa.Value {
	signed := s.isExtension(x, ssa.ExtendLowS, shape) && s.isExtension(y, ssa.ExtendLowS, shape)
	if shape == ssa.I64x2 {
		switch {
		case signed:
			return s.binary(x86.Vpmuldq, x, y)
		case s.isExtension(x, ssa.ExtendLowU, shape) && s.isExtension(y, ssa.ExtendLowU, shape):
			return s.binary(x86.Vpmuludq, x, y)
		}
		return s.multiply64(x, y)
	}
	// With zeros in the upper words of one factor, a dot product is the product.
	for range 2 {
		if words, ok := s.Owned(y, ssa.ExtendLowS); ok && signed {
			return s.binary(x86.Vpmaddwd, x, s.extendHalf(shape, words.Args[0], false, false))
		}
		x, y = y, x
	}
	return s.oneInstruction(ssa.Mul, shape, x, y)
}

// multiply64 adds up the products of the lanes' halves.
func (s *selector) multiply64(x, y ssa.Value) ssa.Value {
	cross := s.binary(x86.Vpmuludq, s.shiftedBy(x86.VpsrlqImm, x, 32), y)
	if c, ok := s.repeats(ssa.I64x2, y); !ok {
		cross = s.binary(x86.Vpaddq, cross, s.binary(x86.Vpmuludq, x, s.shiftedBy(x86.VpsrlqImm, y, 32)))
	} else if c > math.MaxUint32 {
		cross = s.binary(x86.Vpaddq, cross, s.binary(x86.Vpmuludq, x, s.repeated(ssa.I64x2, c>>32)))
	}
	return s.binary(x86.Vpaddq, s.shiftedBy(x86.VpsllqImm, cross, 32), s.binary(x86.Vpmuludq, x, y))
}

// doubleExtensions holds the instructions that make lanes four times as wide.
var doubleExtensions = [...]byShape{
	ssa.ExtendLowS: {ssa.I32x4: x86.Vpmovsxbd, ssa.I64x2: x86.Vpmovsxwq},
	ssa.ExtendLowU: {ssa.I32x4: x86.Vpmovzxbd, ssa.I64x2: x86.Vpmovzxwq},
}

func (s *selector) extendHalf(to ssa.Type, x ssa.Value, high, signed bool) ssa.Value {
	op, size := ssa.ExtendLowU, to.Lane().Size()/2
	if signed {
		op = ssa.ExtendLowS
	}
	if inner, ok := s.Owned(x, op); ok && !high && inner.Shape.Lane().Size() == size {
		return s.unary(doubleExtensions[op][to], s.operand(inner.Args[0], 4))
	}
	// Compilers often reach the upper half through a shuffle.
	if shuffle, ok := s.Owned(x, ssa.Shuffle); ok && !high {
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
	return s.oneInstruction(op, to, x, ssa.None)
}

func (s *selector) multiplyHalves(to ssa.Type, x, y ssa.Value, high, signed bool) ssa.Value {
	upper, wide := x86.Vpmulhuw, x86.Vpmuludq
	if signed {
		upper, wide = x86.Vpmulhw, x86.Vpmuldq
	}
	interleave, spread := x86.Vpunpcklwd, dwords{0, 0, 1, 1}
	if high {
		interleave, spread = x86.Vpunpckhwd, dwords{2, 2, 3, 3}
	}
	switch to {
	case ssa.I16x8:
		return s.binary(x86.Vpmullw, s.extendHalf(to, x, high, signed), s.extendHalf(to, y, high, signed))
	case ssa.I32x4:
		return s.binary(interleave, s.binary(x86.Vpmullw, x, y), s.binary(upper, x, y))
	}
	return s.binary(wide, s.permuteDwords(x, spread), s.permuteDwords(y, spread))
}

func (s *selector) addPairs(to ssa.Type, x ssa.Value, signed bool) ssa.Value {
	switch {
	case to == ssa.I16x8 && signed:
		return s.folding(x86.Vpmaddubsw, s.repeated(ssa.I8x16, 1), x, 16, false, 0)
	case to == ssa.I16x8:
		return s.binary(x86.Vpmaddubsw, x, s.repeated(ssa.I8x16, 1))
	case signed:
		return s.binary(x86.Vpmaddwd, x, s.repeated(ssa.I16x8, 1))
	}
	return s.binary(x86.Vpaddd, s.shiftedBy(x86.VpsrldImm, x, 16), s.binary(x86.Vpand, x, s.repeated(to, math.MaxUint16)))
}
