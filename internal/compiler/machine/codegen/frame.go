package codegen

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A Frame is what selection finds out about a function's stack frame, which is laid out so:
//
//	incoming area     the function's own stack arguments and results
//	return address
//	frame pointer     only in native objects
//	saved registers
//	context           a copy of the context register, if SavesContext
//	spill slots
//	stack slots       only in native objects
//	dynamic area      only in native objects: what they allocate as they run
//	outgoing area     the stack arguments and results of callees, at the stack pointer
//
// Only checked code tests for overflow. Other code runs into the guard at the end of the stack.
type Frame struct {
	Own          mach.Passing // where the function's own parameters and results are
	Outgoing     uint32       // the size of the outgoing area
	SavesContext bool         // there is a slot for the context register
	KeepsContext bool         // the prologue fills that slot; otherwise a call that crosses instances does

	// For native objects.
	InC          bool                 // the function belongs to one
	FramePointer bool                 // the prologue sets one up
	Dynamic      bool                 // there is a dynamic area, so the frame is reached through the frame pointer
	Locals       uint32               // the total size of the stack slots
	SlotOffsets  map[ssa.Value]uint32 // by ssa.StackSlot
}

// Word is the size of an address, and CStackAlign what C keeps the stack aligned to.
const Word, CStackAlign = 8, 16

// AlignUp rounds n up to a multiple of a power of two.
func AlignUp(n, align uint32) uint32 { return (n + align - 1) &^ (align - 1) }

// placeStackSlots gives each ssa.StackSlot of f its offset.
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

// StackOffset returns how far a place on the stack is above the stack pointer or,
// in a Dynamic frame, above the frame pointer.
func (e *Emitter) StackOffset(loc mach.Loc) (offset int32, fromFramePointer bool) {
	at := loc.Index()
	switch loc.Kind() {
	case mach.Outgoing:
		return int32(at), false
	case mach.Local:
		at += e.Outgoing
	case mach.Slot:
		at += e.Outgoing + e.Locals
	case mach.Incoming:
		at += e.Depth + Word
	}
	if e.Dynamic {
		at -= e.Depth - Word
	}
	return int32(at), e.Dynamic
}

// ContextOffset returns how far the copy of the context register is above the stack pointer.
func (e *Emitter) ContextOffset() uint32 { return e.Outgoing + e.SlotBytes }
