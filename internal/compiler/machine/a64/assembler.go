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

func halfwordsSet(x uint64, size int) (n int) {
	for at := 0; at < 8*size; at += 16 {
		if uint16(x>>at) != 0 {
			n++
		}
	}
	return n
}

// MoveConst loads x into r. It keeps the flags.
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
	for at, value := 0, differing; at < 8*size; at += 16 {
		if uint16(differing>>at) != 0 {
			a.Put(op.Of(size) | D(r) | Halfword(value, at))
			op, value = Movk, x
		}
	}
}

// AddConst sets to, which may be SP as from may, to from + x. If the two are the
// same, or to is SP, it may change IP1.
func (a *Assembler) AddConst(to, from mach.Reg, x int64) {
	byImm, byReg := AddImm, AddExt
	if x < 0 {
		byImm, byReg, x = SubImm, SubExt, -x
	}
	if x >= 1<<24 {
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

// VectorConst returns an instruction that puts x in both halves of a register, if
// one does.
func VectorConst(x uint64) (Word, bool) {
	const movi, inverted, shifted16, bytes = 0x4f000400, 1 << 29, 8 << 12, 14 << 12
	imm8 := func(b uint64) Word { return Word(b>>5&7)<<16 | Word(b&31)<<5 }
	const ones = ^uint64(0)
	if signs := x & (ones / 0xff); signs*0xff == x {
		return movi | inverted | bytes | imm8(signs*0x0102040810204080>>56), true
	}
	if x == x&0xff*(ones/0xff) {
		return movi | bytes | imm8(x), true
	}
	for _, lane := range [...]struct {
		mask uint64
		form Word
	}{{1<<32 - 1, 0}, {1<<16 - 1, shifted16}} {
		for at := 0; lane.mask>>at != 0 && x == x&lane.mask*(ones/lane.mask); at += 8 {
			switch form, others := movi|lane.form|Word(at/8)<<13, lane.mask&^(0xff<<at); x & others {
			case 0:
				return form | imm8(x>>at), true
			case others:
				return form | inverted | imm8(^x>>at), true
			}
		}
	}
	return 0, false
}
