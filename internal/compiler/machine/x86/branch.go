package x86

import (
	"encoding/binary"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
)

const shortBranch = 2

var jump = mach.BranchForm{
	ShortSize: shortBranch, LongSize: 5, Min: -128 + shortBranch, Max: 127 + shortBranch,
	Encode: func(code []byte, _ uint32, distance int32, long bool) []byte {
		if long {
			return binary.LittleEndian.AppendUint32(append(code, 0xe9), uint32(distance-5))
		}
		return append(code, 0xeb, byte(distance-shortBranch))
	},
}

var jumpIf = mach.BranchForm{
	ShortSize: shortBranch, LongSize: 6, Min: jump.Min, Max: jump.Max,
	Encode: func(code []byte, cond uint32, distance int32, long bool) []byte {
		if long {
			return binary.LittleEndian.AppendUint32(append(code, 0x0f, 0x80+byte(cond)), uint32(distance-6))
		}
		return append(code, 0x70+byte(cond), byte(distance-shortBranch))
	},
}

// Jump appends a jump.
func (a *Assembler) Jump(target mach.Label) { a.Branch(&jump, 0, target) }

// JumpIf appends a conditional jump.
func (a *Assembler) JumpIf(cond Cond, target mach.Label) { a.Branch(&jumpIf, uint32(cond), target) }

// nops holds the recommended instruction that does nothing, for each length.
var nops = [...]string{
	1: "\x90",
	2: "\x66\x90",
	3: "\x0f\x1f\x00",
	4: "\x0f\x1f\x40\x00",
	5: "\x0f\x1f\x44\x00\x00",
	6: "\x66\x0f\x1f\x44\x00\x00",
	7: "\x0f\x1f\x80\x00\x00\x00\x00",
	8: "\x0f\x1f\x84\x00\x00\x00\x00\x00",
	9: "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
}

// Pad appends n bytes of instructions that do nothing.
func Pad(code []byte, n int) []byte {
	for n > 0 {
		size := min(n, len(nops)-1)
		code, n = append(code, nops[size]...), n-size
	}
	return code
}
