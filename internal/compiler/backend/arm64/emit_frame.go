package arm64

import (
	"slices"

	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/machcode"
)

// The layout of a frame is that of codegen.Frame. A function that has one stores the
// link register where x86 has its return address, so the runtime walks both alike.

const word = codegen.Word

// pairSize is the size of two saved registers. The stack pointer is always a multiple of it.
const pairSize = 2 * word

// A stackFrame is the part of a frame's layout that is particular to this target.
type stackFrame struct {
	// saved lists the saved registers from the lowest address up, with ZR as padding to an even
	// number. It is empty if the function has no frame.
	saved     []mach.Reg
	localSize uint32 // the size of all that is below them
}

// planFrame fills the stackFrame. A function that calls needs a frame, for the link register.
func (e *emitter) planFrame(calls bool) {
	e.localSize = e.Outgoing + e.Locals + e.SlotBytes
	if e.SavesContext {
		e.localSize += word
	}
	e.localSize = codegen.AlignUp(e.localSize, pairSize)
	e.saved = e.saved[:0]
	needsFrame := calls || e.FramePointer || e.localSize > 0 || e.Saved != 0
	if !needsFrame {
		return
	}
	saved := e.Saved | a64.LR.Set()
	if e.FramePointer {
		saved |= a64.FP.Set()
	}
	if saved.Len()%2 != 0 {
		e.saved = append(e.saved, a64.ZR)
	}
	e.saved = slices.AppendSeq(e.saved, saved.All)
}

func (e *emitter) savedSize() uint32 { return word * uint32(len(e.saved)) }

func onStack(offset uint32) address { return address{base: a64.SP, offset: int32(offset)} }

// Grow implements codegen.Caller.
func (e *emitter) Grow(bytes int32) {
	if _, single := a64.Arithmetic(uint64(max(bytes, -bytes))); single {
		e.AddConst(a64.SP, a64.SP, -int64(bytes))
	} else { // the stack pointer must move in one step, so that the depth is right at every instruction
		e.AddConst(scratchReg, a64.SP, -int64(bytes))
		e.AddConst(a64.SP, scratchReg, 0)
	}
	e.SetDepth(e.Depth + uint32(bytes))
}

// savedPair stores or loads the two saved registers from number i on.
func (e *emitter) savedPair(op a64.Op, i int, offset int32, writeback a64.Writeback) {
	e.Put(op.Pair(word, e.saved[i], e.saved[i+1], a64.SP, offset, writeback))
	if writeback != a64.NoWriteback {
		e.SetDepth(e.Depth - uint32(offset))
	}
}

// Prologue implements codegen.Encoder. It pushes the top pair, which holds the link register, then
// makes room for all the other pairs as it stores the lowest, and then fills in the rest.
func (e *emitter) Prologue() {
	top := len(e.saved) - 2
	if top < 0 {
		return
	}
	e.checkStack()
	e.savedPair(a64.Stp, top, -pairSize, a64.Before)
	if e.FramePointer {
		e.AddConst(a64.FP, a64.SP, 0)
	}
	if top > 0 {
		e.savedPair(a64.Stp, 0, -word*int32(top), a64.Before)
	}
	for i := 2; i < top; i += 2 {
		e.savedPair(a64.Stp, i, word*int32(i), a64.NoWriteback)
	}
	// Touch a large frame at intervals, so that it cannot skip the guard at the end of the stack.
	for probed := uint32(machcode.ProbeInterval); probed <= e.localSize; probed += machcode.ProbeInterval {
		e.access(a64.Ldr, word, a64.ZR, onStack(-probed))
	}
	e.Grow(int32(e.localSize))
	if e.KeepsContext {
		e.SaveContext()
	}
}

// SavedInC implements codegen.Encoder.
func (e *emitter) SavedInC() (saved []uint16) {
	for _, r := range slices.Backward(e.saved) {
		if r != a64.ZR {
			saved = append(saved, uint16(r))
		}
	}
	return saved
}

// epilogue undoes the prologue, if that has run.
func (e *emitter) epilogue() {
	if e.Depth == machcode.InLinkRegister {
		return
	}
	top := len(e.saved) - 2
	if e.Dynamic {
		e.AddConst(a64.SP, a64.FP, -word*int64(top))
		e.SetDepth(e.savedSize() - word)
	} else {
		e.Grow(-int32(e.localSize))
	}
	for i := top - 2; i > 0; i -= 2 {
		e.savedPair(a64.Ldp, i, word*int32(i), a64.NoWriteback)
	}
	if top > 0 {
		e.savedPair(a64.Ldp, 0, word*int32(top), a64.After)
	}
	e.savedPair(a64.Ldp, top, pairSize, a64.After)
}

// pop takes away stack arguments, for the return or the jump that follows.
func (e *emitter) pop(bytes uint32) {
	if bytes != 0 {
		e.SetDepth(machcode.UnknownDepth)
		e.AddConst(a64.SP, a64.SP, int64(bytes))
	}
}

// replaceFrame is the epilogue of a tail call that has stack arguments. It moves them from the
// outgoing area so that they end where the incoming area does. The copy may overwrite the frame, so
// the saved registers are read first, and may overlap itself, so the highest bytes go first.
func (e *emitter) replaceFrame(area uint32) {
	for i, r := range e.saved {
		if r != a64.ZR {
			e.access(a64.Ldr, word, r, onStack(e.localSize+word*uint32(i)))
		}
	}
	newBottom := e.Depth + word + e.Own.Area - area
	e.SetDepth(machcode.UnknownDepth)
	for end := area; end > 0; end -= pairSize {
		e.copyOnStack(onStack(newBottom+end-pairSize), onStack(end-pairSize), pairSize)
	}
	e.pop(newBottom)
}

// SaveContext implements codegen.Caller.
func (e *emitter) SaveContext() { e.access(a64.Str, word, contextReg, onStack(e.ContextOffset())) }

// ReloadPinned implements codegen.Caller.
func (e *emitter) ReloadPinned() {
	e.access(a64.Ldr, word, contextReg, onStack(e.ContextOffset()))
	e.Put(a64.Ldr.At(word, memoryReg, contextReg, layout.MemoryBase))
}

// SwitchInstance implements codegen.Caller.
func (e *emitter) SwitchInstance() {
	e.access(a64.Ldr, word, contextReg, address{base: calleeReg, offset: layout.RecordContext})
	e.access(a64.Ldr, word, memoryReg, address{base: calleeReg, offset: layout.RecordMemory})
}
