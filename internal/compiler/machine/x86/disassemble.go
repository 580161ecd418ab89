package x86

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
)

// A Namer returns the text for target, the offset to which the instruction that
// ends at end jumps or refers.
type Namer = func(end, target int) string

// Disassemble yields the offset and the text, in LLVM's Intel syntax, of each
// instruction in code. It knows what this package emits, and gives any other byte
// as data. Without a Namer, targets are given as distances.
func Disassemble(code []byte, name Namer) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; at < len(code); {
			var window [2 * maxLength]byte
			copy(window[:], code[at:])
			p := printer{name: name, end: at}
			text := p.next(window[:])
			if p.end == at || p.end > len(code) {
				text = fmt.Sprintf(".byte %#02x", code[at])
				p.end = at + 1
			}
			if !yield(at, text) {
				return
			}
			at = p.end
		}
	}
}

// A printer formats one instruction.
type printer struct {
	Inst
	name Namer
	end  int
}

// next formats the instruction that code starts with, if any, and moves end past it.
func (p *printer) next(code []byte) string {
	shortDistance := int64(int8(code[1]))
	switch {
	case code[0] == retOpcode:
		p.end++
		return "ret"
	case code[0] == retPoppingOpcode:
		p.end += 3
		return fmt.Sprint("ret ", binary.LittleEndian.Uint16(code[1:]))
	case code[0] == shortJumpOpcode:
		return p.branch("jmp ", shortBranch, shortDistance)
	case code[0]&0xf0 == shortJumpIfOpcode:
		return p.branch("j"+conditionNames[code[0]&15]+" ", shortBranch, shortDistance)
	case code[0] == escape && code[1]&0xf0 == longJumpIfOpcode:
		distance := int32(binary.LittleEndian.Uint32(code[2:]))
		return p.branch("j"+conditionNames[code[1]&15]+" ", longJumpIf, int64(distance))
	}
	if inst, length := decode(code); length > 0 {
		p.Inst = inst
		p.end += length
		return p.text()
	}
	for _, nop := range nops[1:] {
		if bytes.HasPrefix(code, []byte(nop)) {
			p.end += len(nop)
			return "nop"
		}
	}
	return ""
}

func (p *printer) branch(mnemonic string, length int, distance int64) string {
	p.end += length
	return mnemonic + p.target(distance)
}

func (p *printer) target(distance int64) string {
	if p.name == nil {
		return strconv.FormatInt(distance, 10)
	}
	return p.name(p.end, p.end+int(distance))
}

var (
	conditionNames = [...]string{"o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"}
	predicateNames = [...]string{
		"eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord",
		"eq_uq", "nge", "ngt", "false", "neq_oq", "ge", "gt", "true",
	}
	sizeNames = [...]string{1: "byte", 2: "word", 4: "dword", 8: "qword", 16: "xmmword", YMM: "ymmword", ZMM: "zmmword"}
	evexNames = map[Op]string{
		Vpand: "vpandd", Vpandn: "vpandnd", Vpor: "vpord", Vpxor: "vpxord", Vroundps: "vrndscaleps", Vroundpd: "vrndscalepd",
	}
)

func (p *printer) text() string {
	e := &encodings[p.Op]
	name := e.name
	operands := strings.Fields(e.operands)
	if p.Size == ZMM {
		name = cmp.Or(evexNames[p.Op], name)
		if e.flags&toMask != 0 {
			operands[0] = "k"
		}
	}
	switch wide := p.Size == 8; {
	case e.flags&conditional != 0:
		name += conditionNames[p.Cond]
	case e.flags&locked != 0:
		name = "lock " + name
	case strings.HasPrefix(name, "vcmp") && uint64(p.Imm) < uint64(len(predicateNames)):
		name, operands = "vcmp"+predicateNames[p.Imm]+name[len("vcmp"):], operands[:len(operands)-1]
	case p.Op == Xchg && p.RM.Direct:
		operands[0], operands[1] = operands[1], operands[0]
	case wide && name == "vmovd":
		name = "vmovq"
	case wide && p.Op == Cdq:
		name = "cqo"
	case wide && p.Op == MovRegImm:
		name = "movabs"
	}
	for i, code := range operands {
		operands[i] = p.operand(code)
	}
	return strings.TrimSpace(name + " " + strings.Join(operands, ", "))
}

// operand formats one of a row's operands. Its code is a letter, and then perhaps a size in
// bytes that replaces Inst.Size. Small letters are general registers, capitals vector registers.
//
//	r, X  Reg
//	v, V  V
//	m, M  RM
//	R     RM, which cannot be memory
//	H     RM, a part of a vector; like that of M16, its size grows with the vector's
//	F     RM, whose size does not
//	Y     Reg, half as wide as the vector
//	k, K  the mask register in Reg, or in RM
//	d     RM, with 32 bits if it is a register
//	a     RM as an address that is not accessed
//	L     the register in the upper half of the immediate
//	i     the immediate
//	j     the immediate as the distance of a jump
//	c     CL
func (p *printer) operand(code string) string {
	size, err := strconv.Atoi(code[1:])
	if err != nil {
		size = int(p.Size)
	}
	width := max(int(p.Size), 16)
	if code == "M16" || code[0] == 'H' || code == "R" {
		size = min(size, 16) * width / 16
	}
	switch kind := code[0]; {
	case kind == 'k':
		return "k" + strconv.Itoa(int(p.Reg&7))
	case kind == 'K':
		return "k" + strconv.Itoa(int(p.RM.Base&7))
	case kind == 'Y':
		return vectorName(p.Reg, width/2)
	case kind == 'r':
		return generalName(p.Reg, size)
	case kind == 'X':
		return vectorName(p.Reg, width)
	case kind == 'v':
		return generalName(p.V, size)
	case kind == 'V':
		return vectorName(p.V, width)
	case kind == 'L':
		return vectorName(mach.Reg(p.Imm>>4), width)
	case kind == 'c':
		return "cl"
	case kind == 'j':
		return p.target(p.Imm)
	case kind == 'i' && encodings[p.Op].flags&imm8 != 0:
		return strconv.Itoa(int(uint8(p.Imm)))
	case kind == 'i':
		return strconv.FormatInt(p.Imm, 10)
	case kind == 'a':
		return p.address()
	case !p.RM.Direct:
		return sizeNames[size] + " ptr " + p.address()
	case kind == 'm':
		return generalName(p.RM.Base, size)
	case kind == 'd':
		return generalName(p.RM.Base, 4)
	}
	return vectorName(p.RM.Base, size)
}

func (p *printer) address() string {
	var terms []string
	segment, size := "", 8
	if p.RM.Wraps {
		segment, size = "gs:", 4
	}
	switch base := p.RM.Base; {
	case base == RIP && p.name != nil:
		return "[rip + " + p.target(int64(p.RM.Disp)) + "]"
	case base == RIP:
		terms = append(terms, "rip")
	case base != NoReg:
		terms = append(terms, generalName(base, size))
	}
	if p.RM.Index != NoReg {
		terms = append(terms, [...]string{"", "2*", "4*", "8*"}[p.RM.Scale]+generalName(p.RM.Index, size))
	}
	if p.RM.Disp != 0 || len(terms) == 0 {
		terms = append(terms, strconv.Itoa(int(p.RM.Disp)))
	}
	return segment + "[" + strings.Replace(strings.Join(terms, " + "), "+ -", "- ", 1) + "]"
}

func vectorName(r mach.Reg, size int) string {
	return [...]string{"xmm", "ymm", "zmm"}[size/YMM] + strconv.Itoa(int(r&15))
}

func generalName(r mach.Reg, size int) string {
	if r >= R8 {
		return "r" + strconv.Itoa(int(r)) + [...]string{1: "b", 2: "w", 4: "d", 8: ""}[size]
	}
	name := [...]string{"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"}[r]
	if size == 1 {
		return strings.TrimSuffix(name, "x") + "l"
	}
	return [...]string{2: "", 4: "e", 8: "r"}[size] + name
}
