package codegen

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A Frame is what selection finds out about the stack frame.
//
// From the stack pointer up, a frame holds the outgoing area, the stack slots, the
// spill slots, a copy of the context register if it needs one, and the saved
// registers. Then come the return address and the incoming area. Only checked code
// checks for overflow: the stack ends in a guard.
//
// Only native objects have stack slots and a frame pointer, which is saved right
// below the return address. What they allocate as they run goes between the
// outgoing area and the rest.
type Frame struct {
	Own          mach.Passing
	Outgoing     uint32
	SavesContext bool // there is a slot for the context register
	KeepsContext bool // and the prologue fills it

	// For native objects.
	InC          bool
	FramePointer bool   // it is set up
	Dynamic      bool   // the stack pointer moves
	Locals       uint32 // the bytes of stack slots
	SlotOffsets  map[ssa.Value]uint32
}

// Word is the size of an address, and CStackAlign what C keeps the stack aligned to.
const Word, CStackAlign = 8, 16

// AlignUp rounds n up to a multiple of a power of two.
func AlignUp(n, align uint32) uint32 { return (n + align - 1) &^ (align - 1) }

func (s *Frame) placeStackSlots(f *ssa.Func) {
	s.SlotOffsets = map[ssa.Value]uint32{}
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			if inst := f.Inst(v); inst.Op == ssa.StackSlot {
				s.SlotOffsets[v] = AlignUp(s.Locals, max(inst.Alignment(), 1))
				s.Locals = s.SlotOffsets[v] + uint32(inst.Imm)
			}
		}
	}
	s.Locals = AlignUp(s.Locals, CStackAlign)
}
