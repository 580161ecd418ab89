package x86

import (
	"encoding/binary"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
)

// An Inst is an instruction to encode. Its Op says which fields count.
type Inst struct {
	Op   Op
	Size uint8 // of integer operands, in bytes; 8 also sets VEX.W
	Cond Cond
	Reg  mach.Reg
	V    mach.Reg // the operand in VEX.vvvv; zero if there is none
	RM   RM
	Imm  int64
}

// An Assembler appends instructions to a code buffer.
type Assembler struct {
	mach.Buffer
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
	case e.flags&immFull == 0:
	case e.flags&shortImm != 0 && inst.Size != 1 && fitsByte(inst.Imm, inst.Size):
		immediate, opcode = 1, opcode|2
	default:
		immediate = int(min(inst.Size, 4))
	}
	if e.flags&conditional != 0 {
		opcode += byte(inst.Cond)
	}
	if e.flags&byteForm != 0 && inst.Size == 1 {
		opcode--
	}
	// The bits W, R, X and B, as REX has them.
	high := byte(reg&8)>>1 | byte(inst.RM.Index&8)>>2 | byte(inst.RM.Base&8)>>3
	if inst.Size == 8 && e.flags&unsized == 0 || e.flags&wide != 0 {
		high |= 8
	}
	if inst.RM.Wraps {
		code = append(code, wrapPrefixes...)
	}
	if e.flags&vex != 0 {
		code = appendVEX(code, e, high, inst.V)
	} else {
		code = appendLegacy(code, e, high, inst)
	}
	switch {
	case e.flags&regInOpcode != 0:
		code = append(code, opcode+byte(inst.RM.Base&7))
	case e.flags&bare != 0:
		code = append(code, opcode)
	default:
		code = appendRM(append(code, opcode), byte(reg&7)<<3, inst.RM)
	}
	end := len(code) + immediate
	return binary.LittleEndian.AppendUint32(code, uint32(inst.Imm))[:end], immediate
}

// fitsByte reports whether the low size bytes of imm are a sign-extended byte.
func fitsByte(imm int64, size uint8) bool {
	return (imm^int64(int8(imm)))<<(64-8*size) == 0
}

const wrapPrefixes = "\x65\x67"

var prefixBytes = [...]byte{p66: 0x66, pF3: 0xf3, pF2: 0xf2}

func appendLegacy(code []byte, e *encoding, high byte, inst *Inst) []byte {
	if e.flags&locked != 0 {
		code = append(code, 0xf0)
	}
	if inst.Size == 2 {
		code = append(code, 0x66)
	}
	if e.prefix != none {
		code = append(code, prefixBytes[e.prefix])
	}
	// Without REX, the byte registers 4 to 7 are the second bytes of the first four.
	byteReg := inst.Size == 1 && e.flags&digit == 0 && inst.Reg >= RSP
	byteRM := (inst.Size == 1 || e.flags&byteSource != 0) && inst.RM.Direct && inst.RM.Base >= RSP
	if high != 0 || byteReg || byteRM {
		code = append(code, 0x40|high)
	}
	switch e.space {
	case m0F:
		code = append(code, 0x0f)
	case m0F38:
		code = append(code, 0x0f, 0x38)
	case m0F3A:
		code = append(code, 0x0f, 0x3a)
	}
	return code
}

func appendVEX(code []byte, e *encoding, high byte, v mach.Reg) []byte {
	last := ^byte(v)&15<<3 | byte(e.prefix)
	if high&^4 == 0 && e.space == m0F {
		return append(code, 0xc5, ^high&4<<5|last)
	}
	return append(code, 0xc4, ^high&7<<5|byte(e.space), high&8<<4|last)
}

// The register numbers that have another meaning in the ModRM and SIB bytes.
const useSIB, noBase, noIndex = 4, 5, 4

func appendRM(code []byte, reg byte, rm RM) []byte {
	base, index := byte(rm.Base&7), byte(noIndex)
	if rm.Index != NoReg {
		index = byte(rm.Index & 7)
	}
	mode := byte(0)
	switch {
	case rm.Direct:
		return append(code, 0xc0|reg|base)
	case rm.Base == RIP:
		return binary.LittleEndian.AppendUint32(append(code, reg|noBase), uint32(rm.Disp))
	case rm.Base == NoReg:
		return binary.LittleEndian.AppendUint32(append(code, reg|useSIB, rm.Scale<<6|index<<3|noBase), uint32(rm.Disp))
	case rm.Disp != int32(int8(rm.Disp)):
		mode = 0x80
	case rm.Disp != 0 || base == noBase:
		mode = 0x40
	}
	if rm.Index != NoReg || base == useSIB {
		code = append(code, mode|reg|useSIB, rm.Scale<<6|index<<3|base)
	} else {
		code = append(code, mode|reg|base)
	}
	switch mode {
	case 0x40:
		code = append(code, byte(rm.Disp))
	case 0x80:
		code = binary.LittleEndian.AppendUint32(code, uint32(rm.Disp))
	}
	return code
}

// Emit appends inst.
func (a *Assembler) Emit(inst Inst) { a.Bytes, _ = Append(a.Bytes, &inst) }

// EmitRelative appends inst with the memory at target as its RM.
func (a *Assembler) EmitRelative(inst Inst, target mach.Label) {
	inst.RM = At(RIP, 0)
	var immediate int
	a.Bytes, immediate = Append(a.Bytes, &inst)
	a.Fixup(Relative32, a.Here().Back(uint32(immediate)+4), a.Here(), target)
}

// Relative32 is the fixup for a 32-bit distance.
func Relative32(code []byte, distance int32) { binary.LittleEndian.PutUint32(code, uint32(distance)) }

// MoveConst appends the shortest load of bits into r that keeps the flags.
func (a *Assembler) MoveConst(r mach.Reg, bits uint64) {
	switch {
	case bits == uint64(uint32(bits)):
		a.Emit(Inst{Op: MovRegImm, Size: 4, RM: Direct(r), Imm: int64(bits)})
	case int64(bits) == int64(int32(bits)):
		a.Emit(Inst{Op: MovImm, Size: 8, RM: Direct(r), Imm: int64(bits)})
	default:
		a.Emit(Inst{Op: MovRegImm, Size: 8, RM: Direct(r), Imm: int64(bits)})
		a.Bytes = binary.LittleEndian.AppendUint32(a.Bytes, uint32(bits>>32))
	}
}

// Return appends a return that also pops the given number of bytes.
func (a *Assembler) Return(popped uint32) {
	if popped == 0 {
		a.Bytes = append(a.Bytes, 0xc3)
	} else {
		a.Bytes = binary.LittleEndian.AppendUint16(append(a.Bytes, 0xc2), uint16(popped))
	}
}
