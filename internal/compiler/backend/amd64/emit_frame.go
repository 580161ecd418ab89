package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/machcode"
)

// The layout of a frame is that of codegen.Frame.

const word = codegen.Word

// localSize returns the size of the frame below the saved registers.
func (e *emitter) localSize() uint32 {
	size := e.Outgoing + e.Locals + e.SlotBytes
	if e.SavesContext {
		size += word
	}
	if e.FramePointer { // pad the frame, with its return address, to the alignment that C needs
		size += -(size + e.savedSize() + word) % codegen.CStackAlign
	}
	return size
}

func (e *emitter) savedSize() uint32 {
	if e.FramePointer {
		return word * uint32(e.Saved.Len()+1)
	}
	return word * uint32(e.Saved.Len())
}

func (e *emitter) frameSize() uint32 { return e.localSize() + e.savedSize() }

func onStack(offset uint32) x86.RM { return x86.At(x86.RSP, int32(offset)) }

func (e *emitter) stackAddress(loc mach.Loc) x86.RM {
	offset, fromFramePointer := e.StackOffset(loc)
	if fromFramePointer {
		return x86.At(x86.RBP, offset)
	}
	return x86.At(x86.RSP, offset)
}

func (e *emitter) contextSlot() x86.RM { return onStack(e.ContextOffset()) }

// Grow implements codegen.Caller.
func (e *emitter) Grow(bytes int32) {
	if bytes != 0 {
		e.Emit(x86.Inst{Op: x86.SubImm, Size: 8, RM: x86.Direct(x86.RSP), Imm: int64(bytes)})
		e.SetDepth(e.Depth + uint32(bytes))
	}
}

// Prologue implements codegen.Encoder.
func (e *emitter) Prologue() {
	e.checkStack()
	if e.FramePointer {
		e.Emit(x86.Inst{Op: x86.Push, RM: x86.Direct(x86.RBP)})
		e.SetDepth(word)
		e.Emit(x86.Inst{Op: x86.Mov, Size: 8, Reg: x86.RBP, RM: x86.Direct(x86.RSP)})
	}
	for r := range e.Saved.All {
		e.Emit(x86.Inst{Op: x86.Push, RM: x86.Direct(r)})
		e.SetDepth(e.Depth + word)
	}
	// Touch a large frame at intervals, so that it cannot skip the guard at the end of the stack.
	for probed := uint32(machcode.ProbeInterval); probed <= e.localSize(); probed += machcode.ProbeInterval {
		e.Emit(x86.Inst{Op: x86.Test, Size: 4, RM: onStack(-probed)})
	}
	e.Grow(int32(e.localSize()))
	if e.KeepsContext {
		e.SaveContext()
	}
}

// SavedInC implements codegen.Encoder.
func (e *emitter) SavedInC() []uint16 {
	saved := []uint16{SystemV.DWARF.ReturnAddress}
	if e.FramePointer {
		saved = append(saved, SystemV.DWARF.FP)
	}
	for r := range e.Saved.All {
		saved = append(saved, uint16(r)) // for those that C keeps, DWARF has the encoding's numbers
	}
	return saved
}

func (e *emitter) epilogue() {
	if e.Depth == 0 {
		return
	}
	if e.Dynamic {
		e.Emit(x86.Inst{Op: x86.Lea, Size: 8, Reg: x86.RSP, RM: x86.At(x86.RBP, int32(word-e.savedSize()))})
		e.SetDepth(e.savedSize())
	} else {
		e.Grow(-int32(e.localSize()))
	}
	for left := e.Saved; left != 0; left &^= left.Last().Set() {
		e.pop(left.Last())
	}
	if e.FramePointer {
		e.pop(x86.RBP)
	}
}

func (e *emitter) pop(r mach.Reg) {
	e.Emit(x86.Inst{Op: x86.Pop, RM: x86.Direct(r)})
	e.SetDepth(e.Depth - word)
}

// replaceFrame is the epilogue of a tail call when the caller or the callee has stack arguments. It
// moves the callee's from the outgoing area so that they end where the incoming area does, and puts
// the return address below them. The copy may overwrite the frame, so the saved registers and the
// return address are read first.
func (e *emitter) replaceFrame(area uint32) {
	const carrier = x86.X14 // holds no argument
	returnAddress := e.Depth
	if e.Depth != 0 {
		at := e.Depth
		for r := range e.Saved.All {
			at -= word
			e.Emit(x86.Inst{Op: x86.Mov, Size: 8, Reg: r, RM: onStack(at)})
		}
	}
	e.SetDepth(machcode.UnknownDepth)
	e.Emit(x86.Inst{Op: x86.Vmovsd, Reg: scratchReg, RM: onStack(returnAddress)})
	newBottom := returnAddress + e.Own.Area - area
	// The arguments move up and may overlap their new place, so the highest goes first.
	for offset := area; offset > 0; offset -= word {
		e.Emit(x86.Inst{Op: x86.Vmovsd, Reg: carrier, RM: onStack(offset - word)})
		e.Emit(x86.Inst{Op: x86.VmovsdTo, Reg: carrier, RM: onStack(newBottom + offset)})
	}
	e.Emit(x86.Inst{Op: x86.VmovsdTo, Reg: scratchReg, RM: onStack(newBottom)})
	e.Emit(x86.Inst{Op: x86.AddImm, Size: 8, RM: x86.Direct(x86.RSP), Imm: int64(newBottom)})
	e.SetDepth(0)
}

// SaveContext implements codegen.Caller.
func (e *emitter) SaveContext() {
	e.Emit(x86.Inst{Op: x86.MovTo, Size: 8, Reg: contextReg, RM: e.contextSlot()})
}

// ReloadPinned implements codegen.Caller.
func (e *emitter) ReloadPinned() { e.pin(e.contextSlot()) }

// SwitchInstance implements codegen.Caller.
func (e *emitter) SwitchInstance() { e.pin(x86.At(calleeReg, layout.RecordContext)) }

// pin loads the pinned registers for the context whose address is at from. Writing the base of GS
// takes some 30 cycles, so it is skipped if the context is the same, if GS already has the new
// memory's base, or if the new instance has no memory.
func (e *emitter) pin(from x86.RM) {
	memory := x86.Inst{Op: x86.Mov, Size: 8, Reg: memoryReg, RM: x86.At(contextReg, layout.MemoryBase)}
	context := x86.Inst{Op: x86.Mov, Size: 8, Reg: contextReg, RM: from}
	if !e.segment {
		e.Emit(context)
		e.Emit(memory)
		return
	}
	done := e.NewLabel()
	e.Emit(x86.Inst{Op: x86.Cmp, Size: 8, Reg: contextReg, RM: from})
	e.JumpIf(x86.Equal, done)
	e.Emit(context)
	e.Emit(x86.Inst{Op: x86.ReadGS, RM: x86.Direct(memoryReg)})
	e.Emit(x86.Inst{Op: x86.Cmp, Size: 8, Reg: memoryReg, RM: memory.RM})
	e.Emit(memory)
	e.JumpIf(x86.Equal, done)
	e.Emit(x86.Inst{Op: x86.Test, Size: 8, Reg: memoryReg, RM: x86.Direct(memoryReg)})
	e.JumpIf(x86.Equal, done)
	e.Emit(x86.Inst{Op: x86.WriteGS, RM: x86.Direct(memoryReg)})
	e.Bind(done)
}
