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
	case ssa.Abs: // of 64-bit lanes: the negation, where the sign bit of x is set
		negated := s.binary(x86.Vpsubq, s.zeros(), x)
		return s.blend(x86.Vblendvpd, anywhere(negated), x, x)
	case ssa.Popcnt:
		return s.countBits(x)
	case ssa.Q15mulrSatS:
		// The instruction is right except for -1 times -1, where it wraps to 0x8000. No other
		// product is 0x8000, so flipping all bits of such lanes saturates them.
		product := s.folding(x86.Vpmulhrsw, x, y, s.vectorSize(), true, 0)
		wrapped := s.binary(x86.Vpcmpeqw, product, s.repeated(shape, signBit(shape)))
		return s.binary(x86.Vpxor, product, wrapped)
	case ssa.ExtendHighS, ssa.ExtendHighU:
		return s.extendHalf(shape, x, true, op == ssa.ExtendHighS)
	case ssa.ExtaddPairwiseS, ssa.ExtaddPairwiseU:
		return s.addPairs(shape, x, op == ssa.ExtaddPairwiseS)
	case ssa.RelaxedDotAddS:
		dots := s.oneInstruction(ssa.RelaxedDotS, ssa.I16x8, x, y)
		sums := s.addPairs(shape, dots, true)
		return s.oneInstruction(ssa.Add, shape, sums, z)
	}
	high := op == ssa.ExtmulHighS || op == ssa.ExtmulHighU
	signed := op == ssa.ExtmulLowS || op == ssa.ExtmulHighS
	return s.multiplyHalves(shape, x, y, high, signed)
}

// countBits counts the ones in each byte. It looks each of a byte's two nibbles up in a table of 16
// counts, with pshufb, and adds the results.
func (s *selector) countBits(x ssa.Value) ssa.Value {
	counts := s.picksConst(picks{0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4})
	nibble := s.repeated(ssa.I8x16, 0x0f)
	low := s.binary(x86.Vpand, x, nibble)
	low = s.binary(x86.Vpshufb, counts, low)
	high := s.shiftedBy(x86.VpsrlwImm, x, 4)
	high = s.binary(x86.Vpand, high, nibble)
	high = s.binary(x86.Vpshufb, counts, high)
	return s.binary(x86.Vpaddb, low, high)
}

// isExtension reports whether x is op on lanes of half the width of shape's.
func (s *selector) isExtension(x ssa.Value, op ssa.Op, shape ssa.Type) bool {
	inst := s.f.Inst(x)
	isWidened := inst.Op == widenings[op] && int(inst.Imm) == shape.Lane().Size()/2
	return inst.Shape == shape && (inst.Op == op || isWidened)
}

// fits32 reports whether the upper half of each 64-bit lane of x is known to be zero.
func (s *selector) fits32(x ssa.Value) bool {
	switch inst := s.f.Inst(x); inst.Op {
	case ssa.ExtendLowU, ssa.WidenU:
		return inst.Shape == ssa.I64x2
	case ssa.ShrU:
		count, isConst := s.f.Scalar(inst.Args[1])
		return inst.Shape == ssa.I64x2 && isConst && count%64 >= 32
	case ssa.And:
		x = inst.Args[1]
	}
	bits, isConst := s.repeats(ssa.I64x2, x)
	return isConst && bits <= math.MaxUint32
}

// multiplyLanes multiplies lanes of 32 or 64 bits, which is slow in general. If both factors were
// extended from half the width, an instruction that multiplies those halves does it.
func (s *selector) multiplyLanes(shape ssa.Type, x, y ssa.Value) ssa.Value {
	signed := s.isExtension(x, ssa.ExtendLowS, shape) && s.isExtension(y, ssa.ExtendLowS, shape)
	if shape == ssa.I64x2 {
		switch {
		case signed:
			return s.binary(x86.Vpmuldq, x, y)
		case s.fits32(x) && s.fits32(y):
			return s.binary(x86.Vpmuludq, x, y)
		}
		return s.multiply64(x, y)
	}
	if signed {
		// pmaddwd multiplies signed 16-bit halves and adds the two products in each lane. If one
		// factor is extended with zeros instead, the upper product vanishes.
		if words, ok := s.Owned(y, ssa.ExtendLowS); ok {
			return s.binary(x86.Vpmaddwd, x, s.extendHalf(shape, words.Args[0], false, false))
		}
		if words, ok := s.Owned(x, ssa.ExtendLowS); ok {
			return s.binary(x86.Vpmaddwd, y, s.extendHalf(shape, words.Args[0], false, false))
		}
	}
	return s.oneInstruction(ssa.Mul, shape, x, y)
}

// multiply64 multiplies 64-bit lanes with pmuludq, which multiplies their low halves. Modulo 2^64,
// x*y is low(x)*low(y) + (high(x)*low(y) + low(x)*high(y))<<32.
func (s *selector) multiply64(x, y ssa.Value) ssa.Value {
	highX := s.shiftedBy(x86.VpsrlqImm, x, 32)
	cross := s.binary(x86.Vpmuludq, highX, y)
	highY := ssa.None // it stays so if it is zero
	if c, isConst := s.repeats(ssa.I64x2, y); !isConst {
		highY = s.shiftedBy(x86.VpsrlqImm, y, 32)
	} else if c > math.MaxUint32 {
		highY = s.repeated(ssa.I64x2, c>>32)
	}
	if highY != ssa.None {
		otherCross := s.binary(x86.Vpmuludq, x, highY)
		cross = s.binary(x86.Vpaddq, cross, otherCross)
	}
	high := s.shiftedBy(x86.VpsllqImm, cross, 32)
	low := s.binary(x86.Vpmuludq, x, y)
	return s.binary(x86.Vpaddq, high, low)
}

// doubleExtensions holds the instructions that make lanes four times as wide.
var doubleExtensions = [...]byShape{
	ssa.ExtendLowS: {ssa.I32x4: x86.Vpmovsxbd, ssa.I64x2: x86.Vpmovsxwq},
	ssa.ExtendLowU: {ssa.I32x4: x86.Vpmovzxbd, ssa.I64x2: x86.Vpmovzxwq},
}

// extendHalf widens the lanes in the low or the high half of x. The instructions read the low half,
// so the high one is moved down first or, if it is unsigned, interleaved with zeros.
func (s *selector) extendHalf(to ssa.Type, x ssa.Value, high, signed bool) ssa.Value {
	op := ssa.ExtendLowU
	size := to.Lane().Size() / 2
	if signed {
		op = ssa.ExtendLowS
	}
	if s.wide != ssa.Void {
		return s.extendInBlocks(size, x, high, signed)
	}
	// Two extensions in a row are one instruction.
	if inner, ok := s.Owned(x, op); ok && !high && inner.Shape.Lane().Size() == size {
		return s.unary(doubleExtensions[op][to], s.operand(inner.Args[0], 4))
	}
	// Compilers often extend the high half by shuffling it into the low one first.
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

// multiplyHalves multiplies the lanes in one half of x and of y, into lanes of twice the width.
func (s *selector) multiplyHalves(to ssa.Type, x, y ssa.Value, high, signed bool) ssa.Value {
	multiplyUpper, multiplyWide := x86.Vpmulhuw, x86.Vpmuludq
	if signed {
		multiplyUpper, multiplyWide = x86.Vpmulhw, x86.Vpmuldq
	}
	interleave := x86.Vpunpcklwd
	spread := dwords{0, 0, 1, 1}
	if high {
		interleave = x86.Vpunpckhwd
		spread = dwords{2, 2, 3, 3}
	}
	switch to {
	case ssa.I16x8: // bytes have no multiplication, so widen them first
		x = s.extendHalf(to, x, high, signed)
		y = s.extendHalf(to, y, high, signed)
		return s.binary(x86.Vpmullw, x, y)
	case ssa.I32x4: // compute the two halves of each product, and put them side by side
		lower := s.binary(x86.Vpmullw, x, y)
		upper := s.binary(multiplyUpper, x, y)
		return s.binary(interleave, lower, upper)
	}
	// The widening multiplication reads lanes 0 and 2, so move the factors there.
	x = s.permuteDwords(x, spread)
	y = s.permuteDwords(y, spread)
	return s.binary(multiplyWide, x, y)
}

// addPairs adds neighbouring lanes, into lanes of twice the width. That is a dot product with ones.
// pmaddubsw takes its first operand as unsigned and its second as signed, so x goes where its kind
// belongs. pmaddwd is only signed, so unsigned 16-bit lanes are separated and added.
func (s *selector) addPairs(to ssa.Type, x ssa.Value, signed bool) ssa.Value {
	switch {
	case to == ssa.I16x8 && signed:
		return s.folding(x86.Vpmaddubsw, s.repeated(ssa.I8x16, 1), x, s.vectorSize(), false, 0)
	case to == ssa.I16x8:
		return s.binary(x86.Vpmaddubsw, x, s.repeated(ssa.I8x16, 1))
	case signed:
		return s.binary(x86.Vpmaddwd, x, s.repeated(ssa.I16x8, 1))
	}
	odd := s.shiftedBy(x86.VpsrldImm, x, 16)
	even := s.binary(x86.Vpand, x, s.repeated(to, math.MaxUint16))
	return s.binary(x86.Vpaddd, odd, even)
}
