package amd64

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/ssa"
)

// picks says which byte of two operands goes to each byte of a result.
type picks codegen.Picks

func (s *selector) picksConst(p picks) ssa.Value { return s.PicksConst(codegen.Picks(p)) }

func (p picks) lanes(size int) (picks, bool) {
	lanes, ok := codegen.Picks(p).Lanes(size)
	return picks(lanes), ok
}

const (
	second  = 16   // the first pick that names a byte of the second operand
	cleared = 0x80 // the pick for which pshufb gives zero
)

var inPlace = picks{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

// dwords is picks for four lanes.
type dwords [4]byte

var upperHalf = dwords{2, 3, 2, 3}

func (d dwords) imm() int64 { return int64(d[0]&3 | d[1]&3<<2 | d[2]&3<<4 | d[3]&3<<6) }

// pattern returns the picks that a formula gives.
func pattern(pick func(i int) int) (p picks) {
	for i := range p {
		p[i] = byte(pick(i))
	}
	return p
}

// everywhere returns the picks that repeat the size bytes at offset.
func everywhere(offset, size int) picks { return pattern(func(i int) int { return offset + i%size }) }

// swapped returns p for exchanged operands.
func (p picks) swapped() picks { return pattern(func(i int) int { return int(p[i] ^ second) }) }

// merged returns p for two operands that are the same.
func (p picks) merged() picks { return pattern(func(i int) int { return int(p[i] % second) }) }

// ofFirst returns p with zeros in place of all but the first operand.
func (p picks) ofFirst() picks {
	for i, pick := range p {
		if pick >= second {
			p[i] = cleared
		}
	}
	return p
}

// fromSecond returns a bit for each lane of the given size that the second operand gives.
func (p picks) fromSecond(size int) (bits int64) {
	for i := range len(p) / size {
		bits |= int64(p[i*size]/second) << i
	}
	return bits
}

// interleaves holds, by the size of a lane, the instructions that take lanes from
// one half of each operand in turn.
var interleaves = [...]struct{ low, high x86.Op }{
	1: {x86.Vpunpcklbw, x86.Vpunpckhbw},
	2: {x86.Vpunpcklwd, x86.Vpunpckhwd},
	4: {x86.Vpunpckldq, x86.Vpunpckhdq},
	8: {x86.Vpunpcklqdq, x86.Vpunpckhqdq},
}

// asInterleave returns the interleave that p is, or 0. If same is set, so are the operands.
func (p picks) asInterleave(same bool) x86.Op {
	start := int(p[0] & 8)
	for size := 1; size < len(interleaves); size *= 2 {
		want := pattern(func(i int) int { return start + i/size/2*size + i%size + i/size%2*second })
		switch {
		case p != want && (!same || p != want.merged()):
		case start == 0:
			return interleaves[size].low
		default:
			return interleaves[size].high
		}
	}
	return 0
}

// window returns the picks of the 16 bytes from start on.
func window(start byte) picks { return pattern(func(i int) int { return int(start) + i }) }

func (s *selector) swizzle(x, y ssa.Value) ssa.Value {
	if s.f.Insts[y].Op == ssa.Const {
		p := picks(s.PicksOf(y))
		if p == p.merged() {
			return s.permute(x, p)
		}
		return s.binary(x86.Vpshufb, x, s.picksConst(p.ofFirst()))
	}
	// The sum has its top bit set just for the picks that are out of range.
	return s.binary(x86.Vpshufb, x, s.binary(x86.Vpaddusb, y, s.repeated(ssa.I8x16, cleared-second)))
}

func (s *selector) permuteDwords(x ssa.Value, d dwords) ssa.Value {
	if d.imm() == (dwords{0, 1, 2, 3}).imm() {
		return x
	}
	return s.unaryImm(x86.Vpshufd, s.operand(x, 16), d.imm())
}

// permute is a shuffle of one operand. It is one instruction at most.
func (s *selector) permute(x ssa.Value, p picks) ssa.Value {
	for size := 1; size < len(broadcasts); size *= 2 {
		if (size < 4 || s.CanFold(x, size)) && p == everywhere(0, size) {
			return s.unary(broadcasts[size], s.operand(x, size))
		}
	}
	if lanes, ok := p.lanes(4); ok {
		return s.permuteDwords(x, dwords(lanes[:4]))
	}
	if words, ok := p.lanes(2); ok {
		low, high := dwords(words[:4]), dwords(words[4:8])
		if high == (dwords{4, 5, 6, 7}) && low[0]|low[1]|low[2]|low[3] < 4 {
			return s.unaryImm(x86.Vpshuflw, s.operand(x, 16), low.imm())
		}
		if low == (dwords{0, 1, 2, 3}) && high[0]&high[1]&high[2]&high[3] >= 4 {
			return s.unaryImm(x86.Vpshufhw, s.operand(x, 16), high.imm())
		}
	}
	if op := p.asInterleave(true); op != 0 {
		return s.binaryImm(op, x, register(x), 0)
	}
	if p == window(p[0]).merged() {
		return s.binaryImm(x86.Vpalignr, x, register(x), int64(p[0]))
	}
	return s.binary(x86.Vpshufb, x, s.picksConst(p))
}

func (s *selector) shuffle(x, y ssa.Value, p picks) ssa.Value {
	if p[0] >= second {
		x, y, p = y, x, p.swapped()
	}
	if x == y || p == p.merged() {
		return s.permute(x, p.merged())
	}
	if result := s.shuffleWithZeros(x, y, p); result != ssa.None {
		return result
	}
	if op := p.asInterleave(false); op != 0 {
		return s.folding(op, x, y, 16, false, 0)
	}
	if p == window(p[0]) {
		return s.folding(x86.Vpalignr, y, x, 16, false, int64(p[0]))
	}
	if lanes, ok := p.lanes(4); ok {
		return s.shuffleDwords(x, y, dwords(lanes[:4]), p.fromSecond(4))
	}
	if p.merged() != inPlace {
		fromX := s.binary(x86.Vpshufb, x, s.picksConst(p.ofFirst()))
		return s.binary(x86.Vpor, fromX, s.binary(x86.Vpshufb, y, s.picksConst(p.swapped().ofFirst())))
	}
	if _, ok := p.lanes(2); ok {
		return s.folding(x86.Vpblendw, x, y, 16, false, p.fromSecond(2))
	}
	return s.blend(x86.Vpblendvb, s.operand(y, 16), x, s.picksConst(p.ofFirst()))
}

// shuffleWithZeros computes a shuffle of which one operand is zero, and else returns None.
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
	if kept == pattern(func(i int) int { return i | int(p[i]&second) }).ofFirst() {
		return s.binary(x86.Vpand, x, s.picksConst(pattern(func(i int) int { return int(p[i]/second) - 1 })))
	}
	return s.binary(x86.Vpshufb, x, s.picksConst(kept))
}

// shuffleDwords is a shuffle whose first lane comes from x. FromY has a bit for each that does not.
func (s *selector) shuffleDwords(x, y ssa.Value, d dwords, fromY int64) ssa.Value {
	ofX, ofY := dwords{0, 1, 2, 3}, dwords{0, 1, 2, 3}
	place := ofX
	for i, lane := range d {
		if lane < 4 {
			ofX[i] = lane
		} else {
			ofY[i] = lane - 4
		}
	}
	switch last := int64(bits.Len64(uint64(fromY)) - 1); {
	case ofX == place && ofY == place:
	case fromY == 0b1100:
		return s.folding(x86.Vshufps, x, y, 16, false, d.imm())
	case ofX == place && fromY == 1<<last:
		return s.binaryImm(x86.Vinsertps, x, register(y), int64(ofY[last])<<6|last<<4)
	case ofY == place && fromY == 0b1110:
		return s.binaryImm(x86.Vinsertps, y, register(x), int64(ofX[0])<<6)
	}
	return s.folding(x86.Vpblendd, s.permuteDwords(x, ofX), s.permuteDwords(y, ofY), 16, false, fromY)
}
