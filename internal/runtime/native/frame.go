package native

import (
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// A frame is a guest function on the stack. Past the outermost one of an
// activation comes a frame without code.
type frame struct {
	code     *segment
	instance *store.Instance // one that runs code, not always the frame's own
	function int
	pc       uint32 // within the instruction that it is at
	sp       uintptr
	link     uintptr // the link register, if it was interrupted
	call     machcode.Call
}

func (f frame) state() machcode.State { return f.code.object.StateAt(f.function, f.pc) }

// interrupted returns the frame that is about to run the instruction at pc.
func (m *Machine) interrupted(pc, sp uintptr) frame {
	if !m.lastSeen.contains(pc) && !m.findCode(pc) {
		return frame{}
	}
	f := frame{code: m.lastSeen, instance: m.lastInstance, sp: sp}
	f.pc = uint32(pc - f.code.start)
	f.function = f.code.object.FuncAt(f.pc)
	return f
}

func (m *Machine) findCode(pc uintptr) bool {
	for instance := range m.store.Instances() {
		if code := codeOf(instance); code != nil {
			if s := code.segmentAt(pc); s != nil {
				m.lastSeen, m.lastInstance = s, instance
				return true
			}
		}
	}
	return false
}

func codeOf(instance *store.Instance) *Code {
	code, _ := instance.Module.Code.(*Code)
	return code
}

// returningTo returns the frame that a callee returns to, given where its return
// address is and how much it pops. After a tail call that is not what the caller
// pushed, but the two agree on the stack pointer after the return.
func (m *Machine) returningTo(at, popped uintptr) frame {
	return m.resuming(uintptr(*m.word(at)), at+word+popped)
}

// resuming returns the frame that a return leads to, with the stack pointer that it leaves.
func (m *Machine) resuming(returnAddress, sp uintptr) frame {
	f := m.interrupted(returnAddress-1, sp)
	if f.code != nil {
		f.call = f.code.object.CallAt(f.pc + 1)
		f.sp -= uintptr(f.call.Popped)
	}
	return f
}

// caller returns the frame that is waiting for Go.
func (m *Machine) caller() frame { return m.returningTo(m.guestSP, m.current.popped) }

// maxFrames bounds a stack trace.
const maxFrames = 256

// trace returns the stack from f, which may be at any instruction, outward.
func (m *Machine) trace(f frame) (frames []store.Frame) {
	var offsets []uint32
	for f.code != nil && len(frames) < maxFrames {
		state, function := f.state(), &f.code.object.Funcs[f.function]
		if defined := f.instance.Module.Funcs; f.code.first+f.function < len(defined) {
			if offsets = append(offsets[:0], defined[f.code.first+f.function].Body.Offset); state.Pos != 0 {
				offsets = f.code.object.Offsets(offsets[:0], f.function, state.Pos)
			}
			for _, offset := range offsets {
				frames = append(frames, store.Frame{Instance: f.instance, Offset: offset})
			}
		}
		if state.Depth == machcode.InLinkRegister {
			f = m.resuming(f.link, f.sp+uintptr(function.Popped))
			continue
		}
		if state.Depth == machcode.UnknownDepth || !m.holds(f.sp+uintptr(state.Depth)) {
			break
		}
		f = m.returningTo(f.sp+uintptr(state.Depth), uintptr(function.Popped))
	}
	return frames
}
