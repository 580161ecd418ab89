package x86

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
)

// The decoder knows no rule of the table. It reads the fields that an instruction
// may have, and takes the row with which Append gives back the same bytes.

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
			last += 2
		}
		for opcode := int(first); opcode <= int(last); opcode++ {
			byOpcode.rows[e.space][opcode] = append(byOpcode.rows[e.space][opcode], Op(op))
		}
	}
}

// A header is what an instruction holds up to its opcode.
type header struct {
	size   uint8
	high   byte // W, R, X and B, as REX has them
	v      mach.Reg
	space  space
	opcode byte
}

func decodeHeader(code []byte) (h header, rest []byte) {
	h.size = 4
	for range 3 {
		if slices.Contains([]byte{0x66, 0xf0, 0xf2, 0xf3}, code[0]) {
			if code[0] == 0x66 {
				h.size = 2
			}
			code = code[1:]
		}
	}
	if code[0]&0xf0 == 0x40 {
		h.high, code = code[0]&15, code[1:]
	}
	switch code[0] {
	case 0xc5:
		h.high, h.v, h.space, code = ^code[1]>>5&4, mach.Reg(^code[1]>>3&15), m0F, code[2:]
	case 0xc4:
		h.high, h.v, h.space, code = ^code[1]>>5|code[2]>>4&8, mach.Reg(^code[2]>>3&15), space(code[1]&3), code[3:]
	case 0x0f:
		h.space, code = m0F, code[1:]
	}
	if h.high&8 != 0 {
		h.size = 8
	}
	h.opcode = code[0]
	return h, code[1:]
}

func decodeRM(code []byte, high byte) (reg mach.Reg, rm RM, rest []byte) {
	mode, base := code[0]>>6, code[0]&7
	reg, code = mach.Reg(code[0]>>3&7|high&4<<1), code[1:]
	rm = RM{Index: NoReg, Direct: mode == 3}
	absent := RIP
	if !rm.Direct && base == useSIB {
		if index := code[0]>>3&7 | high&2<<2; index != noIndex {
			rm.Index, rm.Scale = mach.Reg(index), code[0]>>6
		}
		base, absent, code = code[0]&7, NoReg, code[1:]
	}
	rm.Base = mach.Reg(base | high&1<<3)
	if mode == 0 && base == noBase {
		rm.Base, mode = absent, 2
	}
	switch mode {
	case 1:
		rm.Disp, code = int32(int8(code[0])), code[1:]
	case 2:
		rm.Disp, code = int32(binary.LittleEndian.Uint32(code)), code[4:]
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
		e, rest := &encodings[op], operands
		inst := Inst{Op: op, Size: h.size, V: h.v, Cond: Cond(h.opcode-e.opcode) & 15}
		if e.flags&byteForm != 0 && h.opcode < e.opcode {
			inst.Size = 1
		}
		if e.flags&regInOpcode != 0 {
			inst.RM = Direct(mach.Reg(h.opcode&7 | h.high&1<<3))
		} else if e.flags&bare == 0 {
			inst.Reg, inst.RM, rest = decodeRM(operands, h.high)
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
