package a64

import (
	"encoding/binary"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
)

// WordSize is the size of every instruction.
const WordSize = 4

// The registers that an Assembler may change, as may a veneer between functions.
const IP0, IP1 mach.Reg = 16, 17

// An Assembler appends instructions to a buffer.
type Assembler struct {
	mach.Buffer
	*Branches
}

// Append appends instructions to code.
func Append(code []byte, words ...Word) []byte {
	for _, w := range words {
		code = binary.LittleEndian.AppendUint32(code, uint32(w))
	}
	return code
}

// Put appends an instruction.
func (a *Assembler) Put(w Word) { a.Bytes = binary.LittleEndian.AppendUint32(a.Bytes, uint32(w)) }

// Replace overwrites the latest instruction.
func (a *Assembler) Replace(w Word) {
	a.Bytes = a.Bytes[:len(a.Bytes)-WordSize]
	a.Put(w)
}

// Pad appends n bytes of instructions that do nothing.
func Pad(code []byte, n int) []byte {
	for range n / WordSize {
		code = Append(code, Nop.Of(4))
	}
	return code
}

// MoveCost returns how many instructions MoveConst takes for x.
func MoveCost(x uint64, size int) int {
	if _, ok := Logical(x, size); ok {
		return 1
	}
	return max(min(halfwordsSet(x, size), halfwordsSet(^x, size)), 1)
}

// halfwordsSet counts the 16-bit parts of x, within size bytes, that are not zero.
func halfwordsSet(x uint64, size int) (n int) {
	for at := 0; at < 8*size; at += 16 {
		if uint16(x>>at) != 0 {
			n++
		}
	}
	return n
}

// MoveConst loads x into r, and keeps the flags. It starts from all zeros (Movz) or all ones
// (Movn), whichever leaves fewer halfwords to fill in with Movk. If that takes several instructions
// and x is a logical immediate, one Orr does instead.
func (a *Assembler) MoveConst(r mach.Reg, x uint64) {
	size := 8
	if x>>32 == 0 {
		size = 4
	}
	op, differing := Movz, x
	if halfwordsSet(^x, size) < halfwordsSet(x, size) {
		op, differing = Movn, ^x
	}
	count := halfwordsSet(differing, size)
	if count == 0 {
		a.Put(op.Of(size) | D(r))
		return
	}
	if count > 1 {
		if imm, ok := Logical(x, size); ok {
			a.Put(OrrImm.Of(size) | D(r) | N(ZR) | imm)
			return
		}
	}
	value := differing // Movn inverts its immediate, while Movk does not
	for at := 0; at < 8*size; at += 16 {
		if uint16(differing>>at) != 0 {
			a.Put(op.Of(size) | D(r) | Halfword(value, at))
			op = Movk
			value = x
		}
	}
}

// AddConst sets to = from + x. Either register may be SP. It may change IP1 if the two are the
// same, or if to is SP.
func (a *Assembler) AddConst(to, from mach.Reg, x int64) {
	byImm, byReg := AddImm, AddExt
	if x < 0 {
		byImm = SubImm
		byReg = SubExt
		x = -x
	}
	if x >= 1<<24 { // too large for two immediates of 12 bits
		temp := to
		if to == from || to == SP {
			temp = IP1
		}
		a.MoveConst(temp, uint64(x))
		a.Put(byReg.Of(8) | D(to) | N(from) | M(temp) | UXTX.By(0))
		return
	}
	if high, _ := Arithmetic(uint64(x &^ 0xfff)); high != 0 {
		a.Put(byImm.Of(8) | D(to) | N(from) | high)
		from = to
	}
	if low, _ := Arithmetic(uint64(x & 0xfff)); low != 0 || to != from {
		a.Put(byImm.Of(8) | D(to) | N(from) | low)
	}
}
