package x86

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
)

// The decoder does not restate the encoder's rules. It reads the fields that any instruction may
// have, tries each row of the table that could have that opcode, and takes the first for which
// Append gives back the same bytes.

// maxLength is the most bytes that an instruction takes.
const maxLength = 15

// byOpcode lists the rows that may give an opcode. It is filled on first use, so
// that a program that never decodes links none of this.
var byOpcode struct {
	sync.Once
	rows [m0F3A + 1][256][]Op
}

func indexOpcodes() {
	for op, e := range &encodings {
		first, last := e.opcode, e.opcode
		if e.flags&byteForm != 0 {
			first--
		}
		switch {
		case e.flags&conditional != 0:
			last += byte(Greater)
		case e.flags&regInOpcode != 0:
			last += 7
		case e.flags&shortImm != 0:
			last += shortImmBit
		}
		for opcode := int(first); opcode <= int(last); opcode++ {
			byOpcode.rows[e.space][opcode] = append(byOpcode.rows[e.space][opcode], Op(op))
		}
	}
}

// A header is what an instruction holds up to its opcode.
type header struct {
	size   uint8
	rex    byte // the bits rexW, rexR, rexX and rexB
	v      mach.Reg
	space  space
	opcode byte
}

func decodeHeader(code []byte) (h header, rest []byte) {
	const maxPrefixes = 3
	h.size = 4
	for range maxPrefixes {
		if code[0] != lockPrefix && !slices.Contains(prefixBytes[p66:], code[0]) {
			break
		}
		if code[0] == operandSizePrefix {
			h.size = 2
		}
		code = code[1:]
	}
	if code[0]&0xf0 == rexPrefix {
		h.rex = code[0] & 15
		code = code[1:]
	}
	vectorSize := uint8(0)
	switch code[0] { // appendVEX and appendEVEX show the layouts
	case evexPrefix:
		h.rex = ^code[1] >> 5
		h.v = mach.Reg((^code[2] >> 3) & 15)
		h.space = space(code[1] & 3)
		vectorSize = ZMM
		code = code[4:]
	case vex2Prefix:
		vectorSize = code[1] >> 2 & 1 * YMM
		h.rex = (^code[1] >> 5) & rexR
		h.v = mach.Reg((^code[1] >> 3) & 15)
		h.space = m0F
		code = code[2:]
	case vex3Prefix:
		vectorSize = code[2] >> 2 & 1 * YMM
		h.rex = ^code[1]>>5 | (code[2]>>4)&rexW
		h.v = mach.Reg((^code[2] >> 3) & 15)
		h.space = space(code[1] & 3)
		code = code[3:]
	case escape:
		h.space = m0F
		code = code[1:]
	}
	if h.rex&rexW != 0 {
		h.size = 8
	}
	h.size = max(h.size, vectorSize)
	h.opcode = code[0]
	return h, code[1:]
}

// register returns the register that the low three bits of field name, with a fourth bit from REX.
func (h header) register(field, rexBit byte) mach.Reg {
	r := mach.Reg(field & 7)
	if h.rex&rexBit != 0 {
		r += R8
	}
	return r
}

// decodeRM reads ModRM, SIB and the displacement.
func (h header) decodeRM(code []byte) (reg mach.Reg, rm RM, rest []byte) {
	modRM := code[0]
	code = code[1:]
	mode, base := modRM&modeDirect, modRM&7
	reg = h.register(modRM>>3, rexR)
	rm = RM{Index: NoReg, Direct: mode == modeDirect}
	absentBase := RIP // what noBase stands for
	if !rm.Direct && base == useSIB {
		sib := code[0]
		code = code[1:]
		if index := h.register(sib>>3, rexX); index != noIndex {
			rm.Index = index
			rm.Scale = sib >> 6
		}
		base = sib & 7
		absentBase = NoReg
	}
	rm.Base = h.register(base, rexB)
	if mode == modeNoDisp && base == noBase {
		rm.Base = absentBase
		mode = modeDisp32
	}
	switch mode {
	case modeDisp8:
		rm.Disp = int32(int8(code[0]))
		code = code[1:]
	case modeDisp32:
		rm.Disp = int32(binary.LittleEndian.Uint32(code))
		code = code[4:]
	}
	return reg, rm, code
}

// decode returns the instruction of the table that code starts with and its length,
// which is 0 if there is none. It reads up to twice maxLength bytes.
func decode(code []byte) (Inst, int) {
	byOpcode.Do(indexOpcodes)
	plain, wraps := bytes.CutPrefix(code, []byte(wrapPrefixes))
	h, operands := decodeHeader(plain)
	var buffer [maxLength]byte
	for _, op := range byOpcode.rows[h.space][h.opcode] {
		if !op.hasSize(h.size) {
			continue
		}
		e, rest := &encodings[op], operands
		inst := Inst{Op: op, Size: h.size, V: h.v, Cond: Cond(h.opcode-e.opcode) & 15}
		if e.flags&byteForm != 0 && h.opcode < e.opcode {
			inst.Size = 1
		}
		if e.flags&regInOpcode != 0 {
			inst.RM = Direct(h.register(h.opcode, rexB))
		} else if e.flags&bare == 0 {
			inst.Reg, inst.RM, rest = h.decodeRM(operands)
			inst.RM.Wraps = wraps
		}
		// Sign-extend as many bytes as the immediate has.
		width := min(inst.Size, 4)
		if e.flags&imm8 != 0 || e.flags&shortImm != 0 && h.opcode > e.opcode {
			width = 1
		}
		full := int64(binary.LittleEndian.Uint64(rest))
		inst.Imm = full << (64 - 8*width) >> (64 - 8*width)
		if encoded, _ := Append(buffer[:0], &inst); bytes.HasPrefix(code, encoded) {
			if op == MovRegImm && inst.Size == 8 { // see MoveConst
				inst.Imm = full
				return inst, len(encoded) + 4
			}
			return inst, len(encoded)
		}
	}
	return Inst{}, 0
}
