package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/ssa"
)

// AVX2 and AVX-512 have nearly all instructions on wider registers too, where they work on each
// block of 128 bits. So wide vectors get the same sequences as V128, with selector.wide set. This
// file has what crosses the blocks.

// widenings pairs wasm's extensions with those of wide vectors.
var widenings = [...]ssa.Op{ssa.ExtendLowS: ssa.WidenS, ssa.ExtendLowU: ssa.WidenU}

// byLanes holds the form of an instruction for each narrow and each wide size of a lane.
type byLanes [5][9]x86.Op

var (
	signedWidenings = byLanes{
		1: {2: x86.Vpmovsxbw, 4: x86.Vpmovsxbd, 8: x86.Vpmovsxbq},
		2: {4: x86.Vpmovsxwd, 8: x86.Vpmovsxwq},
		4: {8: x86.Vpmovsxdq},
	}
	unsignedWidenings = byLanes{
		1: {2: x86.Vpmovzxbw, 4: x86.Vpmovzxbd, 8: x86.Vpmovzxbq},
		2: {4: x86.Vpmovzxwd, 8: x86.Vpmovzxwq},
		4: {8: x86.Vpmovzxdq},
	}
	truncations = byLanes{
		1: {2: x86.Vpmovwb, 4: x86.Vpmovdb, 8: x86.Vpmovqb},
		2: {4: x86.Vpmovdw, 8: x86.Vpmovqw},
		4: {8: x86.Vpmovqd},
	}

	halfInsertions  = byShape{ssa.V256: x86.Vinserti128, ssa.V512: x86.Vinserti64x4}
	halfExtractions = byShape{ssa.V256: x86.Vextracti128, ssa.V512: x86.Vextracti64x4}
)

// wideVector selects an operation whose result or operand is a wide vector.
func (s *selector) wideVector(v ssa.Value, inst *ssa.Inst) {
	x := inst.Args[0]
	s.wide = ssa.VectorOf(max(inst.Type.Size(), s.f.TypeOf(x).Size()))
	narrow, lane := int(inst.Imm), inst.Shape.Lane().Size()
	var result ssa.Value
	switch inst.Op {
	case ssa.Repeat:
		result = s.repeat(x)
	case ssa.Concat:
		result = s.concat(x, s.operand(inst.Args[1], s.vectorSize()/2))
	case ssa.Half:
		result = s.half(x, int64(inst.Imm))
	case ssa.WidenS:
		result = s.unary(signedWidenings[narrow][lane], s.operand(x, s.vectorSize()*narrow/lane))
	case ssa.WidenU:
		result = s.unary(unsignedWidenings[narrow][lane], s.operand(x, s.vectorSize()*narrow/lane))
	case ssa.Truncate:
		result = s.truncateLanes(x, lane, narrow)
	default:
		result = s.vectorSequence(inst)
	}
	s.define(v, result)
	s.wide = ssa.Void
}

func (s *selector) repeat(block ssa.Value) ssa.Value {
	width := s.wide
	if s.f.Insts[block].Op == ssa.Const {
		return s.f.RepeatedConst(width, s.f.ConstBits(block))
	}
	s.wide = ssa.V256
	pair := s.concat(block, register(block))
	s.wide = width
	if width == ssa.V256 {
		return pair
	}
	return s.concat(pair, register(pair))
}

func (s *selector) concat(lower ssa.Value, upper source) ssa.Value {
	return s.binaryImm(halfInsertions[s.wide], lower, upper, 1)
}

func (s *selector) half(x ssa.Value, which int64) ssa.Value {
	result := s.Temp(ssa.VectorOf(s.vectorSize() / 2))
	s.vectorOp(halfExtractions[s.wide]).DefIn(inRM, result).In(inReg, x).Imm(which)
	return result
}

// truncateLanes keeps the low bytes of each lane. AVX2 can only gather them within each block, and then
// interleave the starts of the two blocks.
func (s *selector) truncateLanes(x ssa.Value, lane, narrow int) ssa.Value {
	if s.wide == ssa.V512 {
		result := s.Temp(ssa.V256)
		s.vectorOp(truncations[narrow][lane]).DefIn(inRM, result).In(inReg, x)
		return result
	}
	lowBytes := pattern(func(i int) int { return (i/narrow*lane + i%narrow) % len(picks{}) })
	gathered := s.permute(x, lowBytes)
	upper := s.half(gathered, 1)
	s.wide = ssa.Void
	return s.binaryImm(interleaves[len(picks{})*narrow/lane].low, gathered, register(upper), 0)
}

// shuffleBlocks is shuffle for two wide operands.
func (s *selector) shuffleBlocks(x, y ssa.Value, p picks) ssa.Value {
	if op := p.asInterleave(false); op != 0 {
		return s.binary(op, x, y)
	}
	fromX := s.binary(x86.Vpshufb, x, s.picksConst(p.ofFirst()))
	fromY := s.binary(x86.Vpshufb, y, s.picksConst(p.swapped().ofFirst()))
	return s.binary(x86.Vpor, fromX, fromY)
}

// extendInBlocks is extendHalf for wide vectors, on which the extending instructions cross the blocks.
func (s *selector) extendInBlocks(size int, x ssa.Value, high, signed bool) ssa.Value {
	above := s.zeros()
	if signed {
		above = s.binary([...]x86.Op{1: x86.Vpcmpgtb, 2: x86.Vpcmpgtw, 4: x86.Vpcmpgtd}[size], above, x)
	}
	if high {
		return s.binary(interleaves[size].high, x, above)
	}
	return s.binary(interleaves[size].low, x, above)
}

// blendBits takes the bits of x where mask has ones, and else those of y. It stands in for the blends
// that AVX-512 lacks, since the lanes of a wide mask are always uniform.
func (s *selector) blendBits(x source, y, mask ssa.Value) ssa.Value {
	const thirdIfFirstElseSecond = 0b1010_1100 // the truth table
	result := s.Temp(ssa.V512)
	s.vectorOp(x86.Vpternlogd).Tied(inReg, result, mask).In(inV, y).RM(x).Imm(thirdIfFirstElseSecond)
	return result
}
