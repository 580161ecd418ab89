package fiber

import "github.com/tamarack/tamarack/internal/runtime/store"

// A listener may ask for the stack on every call, and finding a call's place in the source takes
// time in proportion to its function's size. So the places of recent calls are kept.

// A tracedCall is a call with the frames that it stands for, which are several in inlined code.
type tracedCall struct {
	returnAddress uintptr
	frames        []store.Frame
}

type traceCache [256]tracedCall

// AppendTrace implements store.Machine.
func (m *Machine) AppendTrace(frames []store.Frame) []store.Frame {
	if m.depth == 0 {
		return frames
	}
	if m.traced == nil {
		m.traced = new(traceCache)
	}
	m.eachCall(m.guestSP, m.current.popped, func(s *site, _ uintptr) bool {
		frames = append(frames, m.framesOf(s.returnAddress)...)
		return len(frames) < maxFrames
	})
	return frames
}

func (m *Machine) framesOf(returnAddress uintptr) []store.Frame {
	call := &m.traced[(returnAddress^returnAddress>>8)%uintptr(len(m.traced))]
	if call.returnAddress == returnAddress {
		return call.frames
	}
	*call = tracedCall{returnAddress: returnAddress, frames: call.frames[:0]}
	f := m.interrupted(returnAddress-1, 0)
	for _, offset := range f.appendOffsets(nil, f.state()) {
		call.frames = append(call.frames, store.Frame{Instance: f.instance, Offset: offset})
	}
	return call.frames
}
