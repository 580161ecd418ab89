package amd64

import (
	x86 "github.com/tamarack/tamarack/internal/asm/amd64"
	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/mach"
	"github.com/tamarack/tamarack/internal/object"
)

// From the stack pointer up, a frame holds the outgoing area, the stack slots, the
// spill slots, a copy of contextReg if it needs one, and the saved registers. Then
// come the return address and the incoming area. There is no check for overflow:
// the stack ends in a guard.
//
// Only native objects have stack slots and a frame pointer, which is saved first.
// What they allocate as they run goes between the outgoing area and the rest.

const word = 8

func (e *emitter) localSize() uint32 {
	size := e.outgoing + e.locals + e.SlotBytes
	if e.savesContext {
		size += word
	}
	if e.framePointer {
		size += -(size + e.savedSize() + word) % cStackAlign
	}
	return size
}

func (e *emitter) savedSize() uint32 {
	if e.framePointer {
		return word * uint32(e.Saved.Len()+1)
	}
	return word * uint32(e.Saved.Len())
}

func (e *emitter) frameSize() uint32 { return e.localSize() + e.savedSize() }

// needsFrame reports whether inst does, for other reasons than its operands.
func needsFrame(inst *mach.Inst) bool {
	return x86.Op(inst.Op) == opCall || x86.Op(inst.Op) == opTailCall && inst.Disp != 0
}

func onStack(offset uint32) x86.RM { return x86.At(x86.RSP, int32(offset)) }

func (e *emitter) stackAddress(loc mach.Loc) x86.RM {
	offset := loc.Index()
	switch loc.Kind() {
	case mach.Outgoing:
		return onStack(offset)
	case mach.Local:
		offset += e.outgoing
	case mach.Slot:
		offset += e.outgoing + e.locals
	case mach.Incoming:
		offset += e.depth + word
	}
	if e.dynamic {
		return x86.At(x86.RBP, int32(offset-(e.depth-word)))
	}
	return onStack(offset)
}

func (e *emitter) contextSlot() x86.RM { return onStack(e.outgoing + e.SlotBytes) }

func (e *emitter) setDepth(depth uint32) {
	if depth != e.depth {
		e.depth = depth
		e.AddEvent(e.Here(), object.Event{Kind: object.Depth, Value: depth})
	}
}

// grow moves the stack pointer down, or up if bytes is negative.
func (e *emitter) grow(bytes int32) {
	if bytes != 0 {
		e.Emit(x86.Inst{Op: x86.SubImm, Size: 8, RM: x86.Direct(x86.RSP), Imm: int64(bytes)})
		e.setDepth(e.depth + uint32(bytes))
	}
}

func (e *emitter) prologue() {
	if e.framePointer {
		e.Emit(x86.Inst{Op: x86.Push, RM: x86.Direct(x86.RBP)})
		e.setDepth(word)
		e.Emit(x86.Inst{Op: x86.Mov, Size: 8, Reg: x86.RBP, RM: x86.Direct(x86.RSP)})
	}
	for r := range e.Saved.All {
		e.Emit(x86.Inst{Op: x86.Push, RM: x86.Direct(r)})
		e.setDepth(e.depth + word)
	}
	// A large frame is touched on the way down, lest it step over the guard.
	for probed := uint32(object.ProbeInterval); probed <= e.localSize(); probed += object.ProbeInterval {
		e.Emit(x86.Inst{Op: x86.Test, Size: 4, RM: onStack(-probed)})
	}
	e.grow(int32(e.localSize()))
	if e.keepsContext {
		e.saveContext()
	}
}

func (e *emitter) epilogue() {
	if e.depth == 0 {
		return
	}
	if e.dynamic {
		e.Emit(x86.Inst{Op: x86.Lea, Size: 8, Reg: x86.RSP, RM: x86.At(x86.RBP, int32(word-e.savedSize()))})
		e.setDepth(e.savedSize())
	} else {
		e.grow(-int32(e.localSize()))
	}
	for left := e.Saved; left != 0; left &^= left.Last().Set() {
		e.pop(left.Last())
	}
	if e.framePointer {
		e.pop(x86.RBP)
	}
}

func (e *emitter) pop(r mach.Reg) {
	e.Emit(x86.Inst{Op: x86.Pop, RM: x86.Direct(r)})
	e.setDepth(e.depth - word)
}

// replaceFrame is the epilogue of a tail call that changes the stack arguments. It
// moves them from the outgoing area so that they end where the incoming area does,
// and puts the return address below them.
func (e *emitter) replaceFrame(area uint32) {
	const carrier = x86.X14 // holds no argument
	returnAddress := e.depth
	if e.depth != 0 {
		at := e.depth
		for r := range e.Saved.All {
			at -= word
			e.Emit(x86.Inst{Op: x86.Mov, Size: 8, Reg: r, RM: onStack(at)})
		}
	}
	e.setDepth(object.UnknownDepth)
	e.Emit(x86.Inst{Op: x86.Vmovsd, Reg: scratchReg, RM: onStack(returnAddress)})
	newBottom := returnAddress + e.own.Area - area
	for offset := area; offset > 0; offset -= word {
		e.Emit(x86.Inst{Op: x86.Vmovsd, Reg: carrier, RM: onStack(offset - word)})
		e.Emit(x86.Inst{Op: x86.VmovsdTo, Reg: carrier, RM: onStack(newBottom + offset)})
	}
	e.Emit(x86.Inst{Op: x86.VmovsdTo, Reg: scratchReg, RM: onStack(newBottom)})
	e.Emit(x86.Inst{Op: x86.AddImm, Size: 8, RM: x86.Direct(x86.RSP), Imm: int64(newBottom)})
	e.setDepth(0)
}

func (e *emitter) saveContext() {
	e.Emit(x86.Inst{Op: x86.MovTo, Size: 8, Reg: contextReg, RM: e.contextSlot()})
}

func (e *emitter) reloadPinned() {
	e.Emit(x86.Inst{Op: x86.Mov, Size: 8, Reg: contextReg, RM: e.contextSlot()})
	e.Emit(x86.Inst{Op: x86.Mov, Size: 8, Reg: memoryReg, RM: x86.At(contextReg, layout.MemoryBase)})
}

// switchInstance loads the pinned registers from the record in calleeReg.
func (e *emitter) switchInstance() {
	e.Emit(x86.Inst{Op: x86.Mov, Size: 8, Reg: contextReg, RM: x86.At(calleeReg, layout.RecordContext)})
	e.Emit(x86.Inst{Op: x86.Mov, Size: 8, Reg: memoryReg, RM: x86.At(calleeReg, layout.RecordMemory)})
}
