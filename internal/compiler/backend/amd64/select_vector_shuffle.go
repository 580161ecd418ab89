package amd64

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/ssa"
)

func (s *selector) picksConst(p picks) ssa.Value {
	return s.f.RepeatedConst(s.vectorType(), s.f.ConstBits(s.PicksConst(codegen.Picks(p))))
}

// swizzle picks bytes of x by those of y, and gives zero for a pick of 16 or more. pshufb gives
// zero only if a pick's top bit is set, and otherwise reads its low four bits.
func (s *selector) swizzle(x, y ssa.Value) ssa.Value {
	if s.f.Insts[y].Op == ssa.Const {
		p := picks(s.PicksOf(y))
		if p == p.merged() {
			return s.permute(x, p)
		}
		return s.binary(x86.Vpshufb, x, s.picksConst(p.ofFirst()))
	}
	// A saturating addition of 0x70 sets the top bit from 16 on, and keeps the low four below that.
	adjusted := s.binary(x86.Vpaddusb, y, s.repeated(ssa.I8x16, cleared-second))
	return s.binary(x86.Vpshufb, x, adjusted)
}

func (s *selector) permuteDwords(x ssa.Value, d dwords) ssa.Value {
	if d.imm() == (dwords{0, 1, 2, 3}).imm() {
		return x
	}
	return s.unaryImm(x86.Vpshufd, s.operand(x, s.vectorSize()), d.imm())
}

// permute computes a shuffle of one operand, in at most one instruction. pshufb can do any, but
// needs a constant, so the instructions with a fixed pattern or an immediate are tried first.
func (s *selector) permute(x ssa.Value, p picks) ssa.Value {
	for size := 1; size < len(broadcasts); size *= 2 {
		if (size < 4 || s.CanFold(x, size)) && p == everywhere(0, size) && s.wide == ssa.Void {
			return s.unary(broadcasts[size], s.operand(x, size))
		}
	}
	if lanes, ok := p.lanes(4); ok {
		return s.permuteDwords(x, dwords(lanes[:4]))
	}
	if words, ok := p.lanes(2); ok {
		low := dwords(words[:4])
		high := dwords(words[4:8])
		// These two permute the words within one half, and leave the other half alone.
		lowStaysLow := low[0]|low[1]|low[2]|low[3] < 4
		highStaysHigh := high[0]&high[1]&high[2]&high[3] >= 4
		if lowStaysLow && high == (dwords{4, 5, 6, 7}) {
			return s.unaryImm(x86.Vpshuflw, s.operand(x, s.vectorSize()), low.imm())
		}
		if highStaysHigh && low == (dwords{0, 1, 2, 3}) {
			return s.unaryImm(x86.Vpshufhw, s.operand(x, s.vectorSize()), high.imm())
		}
	}
	if op := p.asInterleave(true); op != 0 {
		return s.binaryImm(op, x, register(x), 0)
	}
	if p == window(p[0]).merged() { // a rotation
		return s.binaryImm(x86.Vpalignr, x, register(x), int64(p[0]))
	}
	return s.binary(x86.Vpshufb, x, s.picksConst(p))
}

// shuffle computes a shuffle of two operands, by the cheapest sequence that fits. It first orders
// them so that the result's first byte comes from x, which halves the patterns to look for.
func (s *selector) shuffle(x, y ssa.Value, p picks) ssa.Value {
	if p[0] >= second {
		x, y, p = y, x, p.swapped()
	}
	if x == y || p == p.merged() {
		return s.permute(x, p.merged())
	}
	if s.wide != ssa.Void {
		return s.shuffleBlocks(x, y, p)
	}
	if result := s.shuffleWithZeros(x, y, p); result != ssa.None {
		return result
	}
	if op := p.asInterleave(false); op != 0 {
		return s.folding(op, x, y, s.vectorSize(), false, 0)
	}
	if p == window(p[0]) {
		return s.folding(x86.Vpalignr, y, x, s.vectorSize(), false, int64(p[0]))
	}
	if lanes, ok := p.lanes(4); ok {
		return s.shuffleDwords(x, y, dwords(lanes[:4]), p.fromSecond(4))
	}
	if p.merged() != inPlace {
		// In general, each operand is shuffled with zeros in the other's places, and the two are joined.
		fromX := s.binary(x86.Vpshufb, x, s.picksConst(p.ofFirst()))
		fromY := s.binary(x86.Vpshufb, y, s.picksConst(p.swapped().ofFirst()))
		return s.binary(x86.Vpor, fromX, fromY)
	}
	// No byte changes its place, so this is a blend. The top bit of cleared picks y.
	if _, ok := p.lanes(2); ok {
		return s.folding(x86.Vpblendw, x, y, s.vectorSize(), false, p.fromSecond(2))
	}
	return s.blend(x86.Vpblendvb, s.operand(y, s.vectorSize()), x, s.picksConst(p.ofFirst()))
}

// shuffleWithZeros computes a shuffle of which one operand is zero, and else returns None. It is a
// shift of the whole vector if the other's bytes stay in a row, a mask if they stay in place, and
// otherwise one pshufb.
func (s *selector) shuffleWithZeros(x, y ssa.Value, p picks) ssa.Value {
	if x == s.zeros() {
		x, y, p = y, x, p.swapped()
	}
	if y != s.zeros() {
		return ssa.None
	}
	kept := p.ofFirst()
	if down := p[0]; down < second && kept == window(down).ofFirst() {
		return s.shiftedBy(x86.VpsrldqImm, x, uint64(down))
	}
	if up := 15 - p[15]; up < second && kept == window(-up).ofFirst() {
		return s.shiftedBy(x86.VpslldqImm, x, uint64(up))
	}
	unmoved := pattern(func(i int) int { return i | int(p[i]&second) })
	if kept == unmoved.ofFirst() {
		onesForX := pattern(func(i int) int { return int(p[i]/second) - 1 })
		return s.binary(x86.Vpand, x, s.picksConst(onesForX))
	}
	return s.binary(x86.Vpshufb, x, s.picksConst(kept))
}

// shuffleDwords computes a shuffle of 32-bit lanes whose first lane comes from x. Bit i of fromY
// says that lane i comes from y. In general each operand is permuted so that its lanes are in their
// places, and the two are blended.
func (s *selector) shuffleDwords(x, y ssa.Value, d dwords, fromY int64) ssa.Value {
	unmoved := dwords{0, 1, 2, 3}
	ofX, ofY := unmoved, unmoved
	for i, lane := range d {
		if lane < 4 {
			ofX[i] = lane
		} else {
			ofY[i] = lane - 4
		}
	}
	// insertps copies the lane in bits 6 and 7 of its immediate to the lane in bits 4 and 5.
	switch last := int64(bits.Len64(uint64(fromY)) - 1); {
	case ofX == unmoved && ofY == unmoved: // the blend alone does it
	case fromY == 0b1100: // shufps takes any two lanes of x, and then any two of y
		return s.folding(x86.Vshufps, x, y, s.vectorSize(), false, d.imm())
	case ofX == unmoved && fromY == 1<<last: // one lane of y goes into x
		return s.binaryImm(x86.Vinsertps, x, register(y), int64(ofY[last])<<6|last<<4)
	case ofY == unmoved && fromY == 0b1110: // one lane of x goes into y
		return s.binaryImm(x86.Vinsertps, y, register(x), int64(ofX[0])<<6)
	}
	x = s.permuteDwords(x, ofX)
	y = s.permuteDwords(y, ofY)
	return s.folding(x86.Vpblendd, x, y, s.vectorSize(), false, fromY)
}
