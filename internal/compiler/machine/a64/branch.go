package a64

import "github.com/tamarack/tamarack/internal/compiler/machine/mach"

// A conditional branch, a load of a literal and Adr reach only so far. Each therefore has a long
// form, which the mach.Buffer picks when it must. A long conditional branch is the opposite branch
// around a jump. The others compute their address in IP0 and IP1.

// How far instructions reach, in either direction.
const (
	JumpReach = 128 << 20
	nearReach = 1 << 20 // conditional branches, literals and Adr
	testReach = 32 << 10
)

// A Test is a conditional branch without its target.
type Test Word

const (
	onFlags  Test = 0x54000000 // b.cond
	onZero   Test = 0x34000000 // cbz
	onBit    Test = 0x36000000 // tbz
	testKind Test = 0x7e000000 // the bits that tell these apart
	nonZero  Test = 1 << 24    // turns cbz into cbnz, and tbz into tbnz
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
	return t ^ nonZero
}

// to returns the whole instruction, for a distance from its start.
func (t Test) to(distance int32) Word {
	if t&testKind == onBit {
		return Word(t) | Word(distance>>2&(1<<14-1))<<5
	}
	return Word(t) | Word(distance>>2&(1<<19-1))<<5
}

// jumpBy is the immediate of B or Bl.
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

// NewBranches returns the forms, with the range of each short one cut to at most reach. Tests pass
// a small one, to meet the long forms in small functions.
func NewBranches(reach int32) *Branches {
	form := func(most int32, longWords uint8, encode func([]byte, uint32, int32, bool) []byte) mach.BranchForm {
		most = min(most, reach)
		return mach.BranchForm{ShortSize: WordSize, LongSize: longWords * WordSize, Min: -most, Max: most - WordSize, Encode: encode}
	}
	return &Branches{
		jump:    form(JumpReach, 1, encodeJump),
		near:    form(nearReach, 2, encodeTest),
		test:    form(testReach, 2, encodeTest),
		literal: form(nearReach, 4, encodeLiteral),
		address: form(nearReach, 4, encodeAddress),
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

// appendFar appends three instructions that put their own address into IP0, and distance into the
// low half of IP1.
func appendFar(code []byte, distance int32) []byte {
	return Append(code, Adr.Of(4)|D(IP0),
		Movz.Of(4)|D(IP1)|Halfword(uint64(distance), 0), Movk.Of(4)|D(IP1)|Halfword(uint64(distance), 16))
}

func encodeLiteral(code []byte, sizeAndReg uint32, distance int32, long bool) []byte {
	const ldrLiteral = 0x1c000000
	size := int(sizeAndReg >> 8)
	r := mach.Reg(sizeAndReg)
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
