package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
)

const (
	second  = codegen.Second // the first pick that names a byte of the second operand
	cleared = 0x80           // the pick for which pshufb gives zero
)

// picks is codegen.Picks, with the methods that recognize x86's shuffles.
type picks codegen.Picks

func (p picks) lanes(size int) (picks, bool) {
	lanes, ok := codegen.Picks(p).Lanes(size)
	return picks(lanes), ok
}

// inPlace is the shuffle that gives its first operand.
var inPlace = picks{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

// dwords is picks for four lanes.
type dwords [4]byte

var upperHalf = dwords{2, 3, 2, 3}

// imm returns d as an immediate, which has two bits for each lane.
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

// window returns the picks of the 16 bytes from start on.
func window(start byte) picks { return pattern(func(i int) int { return int(start) + i }) }

// swapped returns p for exchanged operands.
func (p picks) swapped() picks { return pattern(func(i int) int { return int(p[i] ^ second) }) }

// merged returns p for two operands that are the same.
func (p picks) merged() picks { return pattern(func(i int) int { return int(p[i] % second) }) }

// ofFirst returns p with cleared in place of every pick that is not from the first operand.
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

// asInterleave returns the interleave that p is, or 0. The flag same says that the two operands are one.
func (p picks) asInterleave(same bool) x86.Op {
	start := int(p[0] & 8) // of the half that is read
	for size := 1; size < len(interleaves); size *= 2 {
		want := pattern(func(i int) int {
			lane, within := i/size, i%size
			operand := lane % 2
			return operand*second + start + lane/2*size + within
		})
		matches := p == want || same && p == want.merged()
		if !matches {
			continue
		}
		if start == 0 {
			return interleaves[size].low
		}
		return interleaves[size].high
	}
	return 0
}
