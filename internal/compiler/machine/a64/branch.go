package a64

import (
	"encoding/binary"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
)

// How far instructions reach, in either direction.
const (
	JumpReach = 128 << 20
	nearReach = 1 << 20 // conditional branches, literals and Adr
	testReach = 32 << 10
)

// A Test is a conditional branch without its target.
type Test Word

const (
	onFlags  Test = 0x54000000
	onZero   Test = 0x34000000
	onBit    Test = 0x36000000
	testKind Test = 0x7e000000
)

// If branches on the flags.
func If(c Cond) Test { return onFlags | Test(c) }

// IfZero branches if the register of the given size, which On names, is zero.
func IfZero(size int) Test { return onZero | Test(sizings[wide].bits[size]) }

// IfClear branches if a bit of the register that On names is zero.
func IfClear(bit int) Test { return onBit | Test(bit>>5)<<31 | Test(bit&31)<<19 }

// On returns t for a register.
func (t Test) On(r mach.Reg) Test { return t | Test(D(r)) }

// Not returns the branch that is taken when t is not.
func (t Test) Not() Test {
	if t&testKind == onFlags {
		return t ^ 1
	}
	return t ^ 1<<24
}

func (t Test) to(distance int32) Word {
	if t&testKind == onBit {
		return Word(t) | Word(distance>>2&(1<<14-1))<<5
	}
	return Word(t) | Word(distance>>2&(1<<19-1))<<5
}

func jumpBy(distance int32) Word {
	if distance < -JumpReach || distance >= JumpReach {
		panic("a function's code exceeds the 128 MiB that a jump reaches")
	}
	return Word(distance >> 2 & (1<<26 - 1))
}

// relative is the immediate of Adr or, in pages, of Adrp.
func relative(distance int32) Word { return Word(distance&3)<<29 | Word(distance>>2&(1<<19-1))<<5 }

// Branches holds the forms of the instructions that refer to a label.
type Branches struct{ jump, near, test, literal, address mach.BranchForm }

// NewBranches returns forms that are short for distances below reach, as far as they
// can be. Tests make it small.
func NewBranches(reach int32) *Branches {
	form := func(most int32, longWords uint8, encode func([]byte, uint32, int32, bool) []byte) mach.BranchForm {
		most = min(most, reach)
		return mach.BranchForm{ShortSize: WordSize, LongSize: longWords * WordSize, Min: -most, Max: most - WordSize, Encode: encode}
	}
	return &Branches{
		jump: form(JumpReach, 1, encodeJump), near: form(nearReach, 2, encodeTest), test: form(testReach, 2, encodeTest),
		literal: form(nearReach, 4, encodeLiteral), address: form(nearReach, 4, encodeAddress),
	}
}

func encodeJump(code []byte, _ uint32, distance int32, _ bool) []byte {
	return Append(code, B.Of(4)|jumpBy(distance))
}

func encodeTest(code []byte, test uint32, distance int32, long bool) []byte {
	if long {
		return Append(code, Test(test).Not().to(2*WordSize), B.Of(4)|jumpBy(distance-WordSize))
	}
	return Append(code, Test(test).to(distance))
}

// appendFar makes IP0 plus the signed lower half of IP1 the address at a distance.
func appendFar(code []byte, distance int32) []byte {
	return Append(code, Adr.Of(4)|D(IP0),
		Movz.Of(4)|D(IP1)|Halfword(uint64(distance), 0), Movk.Of(4)|D(IP1)|Halfword(uint64(distance), 16))
}

func encodeLiteral(code []byte, sizeAndReg uint32, distance int32, long bool) []byte {
	const ldrLiteral = 0x1c000000
	size, r := int(sizeAndReg>>8), mach.Reg(sizeAndReg)
	if long {
		return Append(appendFar(code, distance), LdrV.Indexed(size, r, IP0, IP1, SXTW, false))
	}
	return Append(code, ldrLiteral|sizings[pairing].bits[size]|D(r)|relative(distance))
}

func encodeAddress(code []byte, r uint32, distance int32, long bool) []byte {
	if long {
		return Append(appendFar(code, distance), AddExt.Of(8)|D(mach.Reg(r))|N(IP0)|M(IP1)|SXTW.By(0))
	}
	return Append(code, Adr.Of(4)|D(mach.Reg(r))|relative(distance))
}

// Jump appends a jump.
func (a *Assembler) Jump(target mach.Label) { a.Branch(&a.jump, 0, target) }

// JumpIf appends a conditional jump.
func (a *Assembler) JumpIf(t Test, target mach.Label) {
	if t&testKind == onBit {
		a.Branch(&a.test, uint32(t), target)
	} else {
		a.Branch(&a.near, uint32(t), target)
	}
}

// LoadLiteral loads the vector register r from a label. It may change IP0 and IP1.
func (a *Assembler) LoadLiteral(r mach.Reg, size int, at mach.Label) {
	a.Branch(&a.literal, uint32(size)<<8|uint32(r), at)
}

// LoadAddress puts the address of a label into r. It may change IP0 and IP1.
func (a *Assembler) LoadAddress(r mach.Reg, of mach.Label) { a.Branch(&a.address, uint32(r), of) }

// AppendVeneer appends a jump over any distance from its own start.
func AppendVeneer(code []byte, distance int32) []byte {
	return Append(encodeAddress(code, uint32(IP0), distance, true), Br.Of(4)|N(IP0))
}

// Page is the immediate of an Adrp at one offset for the page of another. The
// offsets count from the start of a page.
func Page(at, target int32) Word { return relative(target>>12 - at>>12) }

// Patch makes the B or Bl, or the Adrp and AddImm, that end at an offset refer to
// target. Their immediates must be zero, and code must start a page.
func Patch(code []byte, end, target uint32) {
	fill := func(at uint32, fields Word) {
		binary.LittleEndian.PutUint32(code[at:], binary.LittleEndian.Uint32(code[at:])|uint32(fields))
	}
	last := end - WordSize
	if w := Word(binary.LittleEndian.Uint32(code[last:])); w == B.Of(4) || w == Bl.Of(4) {
		fill(last, jumpBy(int32(target-last)))
		return
	}
	low, _ := Arithmetic(uint64(target & 0xfff))
	fill(last-WordSize, Page(int32(last-WordSize), int32(target)))
	fill(last, low)
}
