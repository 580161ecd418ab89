package x86

import (
	"encoding/binary"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
)

// The bytes that introduce the parts of an instruction.
const (
	lockPrefix        = 0xf0
	operandSizePrefix = 0x66
	rexPrefix         = 0x40 // plus the bits below
	vex2Prefix        = 0xc5
	vex3Prefix        = 0xc4
	evexPrefix        = 0x62
	escape            = 0x0f // starts every opcode outside the one-byte map
	// wrapPrefixes selects the GS segment and 32-bit addressing.
	wrapPrefixes = "\x65\x67"
)

// The bits of REX. VEX holds them too, all but W inverted.
const (
	rexB = 1 << iota // the fourth bit of the base, or of a register in RM
	rexX             // the fourth bit of the index
	rexR             // the fourth bit of Reg
	rexW             // the operands have 64 bits
)

// The modes of ModRM, which are its top two bits.
const (
	modeNoDisp = iota << 6
	modeDisp8
	modeDisp32
	modeDirect
)

// shortImmBit turns an opcode into the one whose immediate is a sign-extended byte.
const shortImmBit = 2

// The Sizes of vector instructions that work on more than 16 bytes.
const (
	YMM = 32
	ZMM = 64
)

// An Inst is an instruction to encode. Its Op says which fields count.
type Inst struct {
	Op   Op
	Size uint8 // of integer operands, in bytes; 8 also sets VEX.W; or YMM or ZMM
	Cond Cond
	Reg  mach.Reg
	V    mach.Reg // the operand in VEX.vvvv; zero if there is none
	RM   RM
	Imm  int64
}

// Append appends the encoding of inst to code. It also returns the size of the
// immediate that ends it, which follows the displacement.
func Append(code []byte, inst *Inst) (_ []byte, immediate int) {
	e := &encodings[inst.Op]
	opcode, reg := e.opcode, inst.Reg
	if e.flags&digit != 0 {
		reg = mach.Reg(e.digit)
	}
	switch {
	case e.flags&imm8 != 0:
		immediate = 1
	case e.flags&immFull == 0: // it has no immediate
	case e.flags&shortImm != 0 && inst.Size != 1 && fitsByte(inst.Imm, inst.Size):
		immediate = 1
		opcode |= shortImmBit
	default:
		immediate = int(min(inst.Size, 4))
	}
	if e.flags&conditional != 0 {
		opcode += byte(inst.Cond)
	}
	if e.flags&byteForm != 0 && inst.Size == 1 {
		opcode--
	}
	// Move the fourth bit of each register number to rexR, rexX and rexB.
	rex := byte(reg&8)>>1 | byte(inst.RM.Index&8)>>2 | byte(inst.RM.Base&8)>>3
	if inst.Size == 8 && e.flags&unsized == 0 || e.flags&wide != 0 {
		rex |= rexW
	}
	if inst.RM.Wraps {
		code = append(code, wrapPrefixes...)
	}
	switch {
	case e.flags&vex == 0:
		code = appendLegacy(code, e, rex, inst)
	case inst.Size == ZMM:
		code = appendEVEX(code, e, rex, inst.V)
	default:
		code = appendVEX(code, e, rex, inst)
	}
	switch {
	case e.flags&regInOpcode != 0:
		code = append(code, opcode+byte(inst.RM.Base&7))
	case e.flags&bare != 0:
		code = append(code, opcode)
	default:
		code = append(code, opcode)
		code = appendRM(code, byte(reg&7)<<3, inst.RM, inst.Size == ZMM)
	}
	// Appending four bytes and cutting some off again spares a branch on the immediate's size.
	end := len(code) + immediate
	return binary.LittleEndian.AppendUint32(code, uint32(inst.Imm))[:end], immediate
}

// fitsByte reports whether the low size bytes of imm are a sign-extended byte.
func fitsByte(imm int64, size uint8) bool {
	return (imm^int64(int8(imm)))<<(64-8*size) == 0
}

var prefixBytes = [...]byte{p66: 0x66, pF3: 0xf3, pF2: 0xf2}

// appendLegacy appends all that precedes the opcode of an instruction without VEX.
func appendLegacy(code []byte, e *encoding, rex byte, inst *Inst) []byte {
	if e.flags&locked != 0 {
		code = append(code, lockPrefix)
	}
	if inst.Size == 2 {
		code = append(code, operandSizePrefix)
	}
	if e.prefix != none {
		code = append(code, prefixBytes[e.prefix])
	}
	// Without REX, the byte registers 4 to 7 are AH, CH, DH and BH, so they need even an empty one.
	byteReg := inst.Size == 1 && e.flags&digit == 0 && inst.Reg >= RSP
	byteRM := (inst.Size == 1 || e.flags&byteSource != 0) && inst.RM.Direct && inst.RM.Base >= RSP
	if rex != 0 || byteReg || byteRM {
		code = append(code, rexPrefix|rex)
	}
	switch e.space {
	case m0F:
		code = append(code, escape)
	case m0F38:
		code = append(code, escape, 0x38)
	case m0F3A:
		code = append(code, escape, 0x3a)
	}
	return code
}

// appendVEX appends a VEX prefix, in the shorter of its two forms that can hold the instruction.
// R, X, B and vvvv are inverted, and L is set for YMM.
//
//	C5  [R vvvv L prefix]               only for the 0F map, without W, X and B
//	C4  [R X B map]  [W vvvv L prefix]
func appendVEX(code []byte, e *encoding, rex byte, inst *Inst) []byte {
	last := (^byte(inst.V)&15)<<3 | inst.Size/YMM<<2 | byte(e.prefix)
	if rex&^rexR == 0 && e.space == m0F {
		return append(code, vex2Prefix, (^rex&rexR)<<5|last)
	}
	return append(code, vex3Prefix, (^rex&(rexR|rexX|rexB))<<5|byte(e.space), (rex&rexW)<<4|last)
}

// appendEVEX appends the prefix of an instruction on all of the first 16 ZMM registers, without a mask.
//
//	62  [R X B 1 0 map]  [W vvvv 1 prefix]  [0 1 0 0 1 0 0 0]
func appendEVEX(code []byte, e *encoding, rex byte, v mach.Reg) []byte {
	if e.flags&quad != 0 {
		rex |= rexW
	}
	first := (^rex&(rexR|rexX|rexB))<<5 | 1<<4 | byte(e.space)
	second := (rex&rexW)<<4 | (^byte(v)&15)<<3 | 1<<2 | byte(e.prefix)
	return append(code, evexPrefix, first, second, 0b0100_1000)
}

// These register numbers have another meaning in the ModRM and SIB bytes.
const (
	useSIB  = 4 // as ModRM's base: a SIB byte follows
	noBase  = 5 // with modeNoDisp: RIP in ModRM, no base in SIB, and a 32-bit displacement in both
	noIndex = 4 // as SIB's index
)

// appendRM appends ModRM, SIB and the displacement. The reg field is already shifted into place.
// EVEX would scale a short displacement, so it gets none but zero.
func appendRM(code []byte, reg byte, rm RM, isEVEX bool) []byte {
	base := byte(rm.Base & 7)
	index := byte(noIndex)
	if rm.Index != NoReg {
		index = byte(rm.Index & 7)
	}
	mode := byte(modeNoDisp)
	switch {
	case rm.Direct:
		return append(code, modeDirect|reg|base)
	case rm.Base == RIP:
		code = append(code, reg|noBase)
		return binary.LittleEndian.AppendUint32(code, uint32(rm.Disp))
	case rm.Base == NoReg:
		code = append(code, reg|useSIB, rm.Scale<<6|index<<3|noBase)
		return binary.LittleEndian.AppendUint32(code, uint32(rm.Disp))
	case rm.Disp != int32(int8(rm.Disp)), isEVEX && rm.Disp != 0:
		mode = modeDisp32
	case rm.Disp != 0 || base == noBase: // RBP and R13 need a displacement, even of zero
		mode = modeDisp8
	}
	if rm.Index != NoReg || base == useSIB { // RSP and R12 can only be a base in SIB
		code = append(code, mode|reg|useSIB, rm.Scale<<6|index<<3|base)
	} else {
		code = append(code, mode|reg|base)
	}
	switch mode {
	case modeDisp8:
		code = append(code, byte(rm.Disp))
	case modeDisp32:
		code = binary.LittleEndian.AppendUint32(code, uint32(rm.Disp))
	}
	return code
}
