package fiber

import (
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/runtime/native/code"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// A guestFrame is a guest function on the stack. Past the outermost one of an
// activation comes a frame without a segment.
type guestFrame struct {
	segment  *code.Segment
	instance *store.Instance // one that runs that code, not always the frame's own
	function int
	pc       uint32 // within the instruction that it is at
	sp       uintptr
	link     uintptr // the link register, if it was interrupted
	call     machcode.Call
}

func (f guestFrame) state() machcode.State { return f.segment.Module.StateAt(f.function, f.pc) }

// interrupted returns the frame that is about to run the instruction at pc.
func (m *Machine) interrupted(pc, sp uintptr) guestFrame {
	if !m.lastSeen.Contains(pc) && !m.findCode(pc) {
		return guestFrame{}
	}
	f := guestFrame{segment: m.lastSeen, instance: m.lastInstance, sp: sp}
	f.pc = uint32(pc - f.segment.Start)
	f.function = f.segment.Module.FuncAt(f.pc)
	return f
}

// findCode sets lastSeen to the segment that holds pc, if any instance of the store has one.
func (m *Machine) findCode(pc uintptr) bool {
	for instance := range m.store.Instances() {
		compiled := codeOf(instance)
		if compiled == nil {
			continue
		}
		if segment := compiled.SegmentAt(pc); segment != nil {
			m.lastSeen, m.lastInstance = segment, instance
			return true
		}
	}
	return false
}

// codeOf returns nil for an instance that has no native code.
func codeOf(instance *store.Instance) *code.Code {
	compiled, _ := instance.Module.Code.(*code.Code)
	return compiled
}

// returningTo returns the frame that a callee returns to, given where its return
// address is and how much it pops. After a tail call that is not what the caller
// pushed, but the two agree on the stack pointer after the return.
func (m *Machine) returningTo(at, popped uintptr) guestFrame {
	return m.resuming(uintptr(*m.word(at)), at+word+popped)
}

// resuming returns the frame that a return leads to, with the stack pointer that it leaves.
func (m *Machine) resuming(returnAddress, sp uintptr) guestFrame {
	f := m.interrupted(returnAddress-1, sp)
	if f.segment != nil {
		f.call = f.segment.Module.CallAt(f.pc + 1)
		f.sp -= uintptr(f.call.Popped)
	}
	return f
}

// caller returns the frame that is waiting for Go.
func (m *Machine) caller() guestFrame { return m.returningTo(m.guestSP, m.current.popped) }

// maxFrames bounds a stack trace.
const maxFrames = 256

// trace returns the stack from f, which may be at any instruction, outward.
func (m *Machine) trace(f guestFrame) (frames []store.Frame) {
	var offsets []uint32
	for f.segment != nil && len(frames) < maxFrames {
		state := f.state()
		offsets = f.appendOffsets(offsets[:0], state)
		for _, offset := range offsets {
			frames = append(frames, store.Frame{Instance: f.instance, Offset: offset})
		}
		f = m.callerOf(f, state)
	}
	return frames
}

// appendOffsets appends where in the module's binary the frame is: in the innermost function
// that was inlined, and then in each around it. A helper is nowhere.
func (f guestFrame) appendOffsets(offsets []uint32, state machcode.State) []uint32 {
	defined, index := f.instance.Module.Funcs, f.segment.First+f.function
	switch {
	case index >= len(defined):
		return offsets
	case state.Pos == 0:
		return append(offsets, defined[index].Body.Offset)
	}
	return f.segment.Module.Offsets(offsets, f.function, state.Pos)
}

// callerOf returns the frame that called f, which has no segment if it cannot be found.
func (m *Machine) callerOf(f guestFrame, state machcode.State) guestFrame {
	popped := uintptr(f.segment.Module.Funcs[f.function].Popped)
	if state.Depth == machcode.InLinkRegister {
		return m.resuming(f.link, f.sp+popped)
	}
	returnAddress := f.sp + uintptr(state.Depth)
	if state.Depth == machcode.UnknownDepth || !m.holds(returnAddress) {
		return guestFrame{}
	}
	return m.returningTo(returnAddress, popped)
}
