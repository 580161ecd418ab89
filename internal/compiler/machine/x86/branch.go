package x86

import (
	"encoding/binary"
	"math"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
)

// The opcodes of the instructions that are not in the table. A condition is added to those of jumpIf.
const (
	retOpcode         = 0xc3
	retPoppingOpcode  = 0xc2
	shortJumpOpcode   = 0xeb
	longJumpOpcode    = 0xe9
	shortJumpIfOpcode = 0x70
	longJumpIfOpcode  = 0x80 // after escape
)

// The sizes of branches. The processor counts a distance from the end of the branch, and a
// mach.BranchForm from its start.
const shortBranch, longJump, longJumpIf = 2, 5, 6

var jump = mach.BranchForm{
	ShortSize: shortBranch, LongSize: longJump, Min: math.MinInt8 + shortBranch, Max: math.MaxInt8 + shortBranch,
	Encode: func(code []byte, _ uint32, distance int32, long bool) []byte {
		if long {
			code = append(code, longJumpOpcode)
			return binary.LittleEndian.AppendUint32(code, uint32(distance-longJump))
		}
		return append(code, shortJumpOpcode, byte(distance-shortBranch))
	},
}

var jumpIf = mach.BranchForm{
	ShortSize: shortBranch, LongSize: longJumpIf, Min: jump.Min, Max: jump.Max,
	Encode: func(code []byte, cond uint32, distance int32, long bool) []byte {
		if long {
			code = append(code, escape, longJumpIfOpcode+byte(cond))
			return binary.LittleEndian.AppendUint32(code, uint32(distance-longJumpIf))
		}
		return append(code, shortJumpIfOpcode+byte(cond), byte(distance-shortBranch))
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
		code = append(code, nops[size]...)
		n = n - size
	}
	return code
}
