package x86

import (
	"encoding/binary"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
)

// An Assembler appends instructions to a code buffer.
type Assembler struct {
	mach.Buffer
}

// Emit appends inst.
func (a *Assembler) Emit(inst Inst) { a.Bytes, _ = Append(a.Bytes, &inst) }

// EmitRelative appends inst with the memory at target as its RM.
func (a *Assembler) EmitRelative(inst Inst, target mach.Label) {
	inst.RM = At(RIP, 0)
	var immediate int
	a.Bytes, immediate = Append(a.Bytes, &inst)
	end := a.Here()
	displacement := end.Back(uint32(immediate) + 4)
	a.Fixup(Relative32, displacement, end, target)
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
	default: // this is the one instruction with a 64-bit immediate, of which Emit writes half
		a.Emit(Inst{Op: MovRegImm, Size: 8, RM: Direct(r), Imm: int64(bits)})
		a.Bytes = binary.LittleEndian.AppendUint32(a.Bytes, uint32(bits>>32))
	}
}

// Return appends a return that also pops the given number of bytes.
func (a *Assembler) Return(popped uint32) {
	if popped == 0 {
		a.Bytes = append(a.Bytes, retOpcode)
	} else {
		a.Bytes = binary.LittleEndian.AppendUint16(append(a.Bytes, retPoppingOpcode), uint16(popped))
	}
}
