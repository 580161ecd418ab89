package interp

import "github.com/tamarack/tamarack/internal/runtime/store"

const (
	// These are the bytes that a frame and a slot count toward the stack limit. A slot counts for
	// less than its size, since frames here have more slots than native ones have words.
	bytesPerFrame, bytesPerSlot = 32, 2
	// An idle machine keeps no more frames or slots than this.
	maxIdle = 1 << 14
	// maxTrace is how many frames, the innermost, a stack trace has at most.
	maxTrace = 256
)

// A callFrame is the record of one running function. Its values are in machine.stack.
type callFrame struct {
	fn       *function
	instance *store.Instance
	base     uint32 // of its slots in the stack
	pc       uint32 // the next instruction; stale while dispatch runs this frame
}

// enlarged returns s with at least n elements, if that is within limit.
func enlarged[T any](s []T, n, limit int) ([]T, bool) {
	if n > limit {
		return s, false
	}
	if n <= len(s) {
		return s, true
	}
	const least = 32
	larger := make([]T, min(max(n, 2*len(s), least), limit))
	copy(larger, s)
	return larger, true
}

// reserve makes the stack reach to end. It may move the stack.
func (m *machine) reserve(end uint32) (ok bool) {
	m.stack, ok = enlarged(m.stack, int(end), int(m.store.Limits.Stack/bytesPerSlot))
	return ok
}

// push starts a frame, if there is room. It may move the stack and the frames.
func (m *machine) push(fn *function, instance *store.Instance, base uint32) (ok bool) {
	if reserved := m.reserve(base + fn.size); !reserved {
		return false
	}
	m.frames, ok = enlarged(m.frames, m.depth+2, int(m.store.Limits.Stack/bytesPerFrame))
	if !ok {
		return false
	}
	m.depth++
	m.top = &m.frames[m.depth]
	*m.top = callFrame{fn: fn, instance: instance, base: base}
	m.stack[base] = 0
	return true
}

func (m *machine) pop() {
	m.depth--
	m.top = &m.frames[m.depth]
}

// unwindTo removes all frames above depth. If none is left, it frees a stack that has grown large.
func (m *machine) unwindTo(depth int) {
	m.depth = depth
	switch {
	case depth >= 0:
		m.top = &m.frames[depth]
	case max(len(m.stack), len(m.frames)) > maxIdle:
		m.stack, m.frames, m.top = nil, nil, nil
	}
}

// current returns the instruction that a frame is in.
func (f *callFrame) current() *instr { return &f.fn.code[f.pc-1] }

// trace returns the frames above the last call from Go.
func (m *machine) trace() []store.Frame { return m.AppendTrace(nil) }

// AppendTrace implements store.Machine.
func (m *machine) AppendTrace(frames []store.Frame) []store.Frame {
	for i := m.depth; i >= 0 && m.frames[i].fn != &boundary && len(frames) < maxTrace; i-- {
		f := &m.frames[i]
		frames = append(frames, store.Frame{Instance: f.instance, Offset: uint32(f.current().pos)})
	}
	return frames
}

// Roots implements store.Machine.
func (m *machine) Roots(visit func(ref uint32) uint32) {
	visitRoots(m.frames[:m.depth+1], m.stack, 0, visit)
}

// visitRoots takes the slots of some frames, from the index first of the stack on.
func visitRoots(frames []callFrame, slots []uint64, first uint32, visit func(ref uint32) uint32) {
	for _, f := range frames {
		for _, root := range f.fn.roots {
			if root.spans.overlap(span{f.pc - 1, f.pc}) {
				slot := &slots[f.base+root.slot-first]
				*slot = uint64(visit(uint32(*slot)))
			}
		}
	}
}

// Words implements store.Machine. It leaves out the room for a call's values in the top frame,
// which a host function may be writing.
func (m *machine) Words(visit func(word uint64)) {
	if m.depth < 0 {
		return
	}
	for _, f := range m.frames[:m.depth+1] {
		visit(f.instance.Context)
	}
	for _, slot := range m.stack[:m.top.base+m.top.fn.out] {
		visit(slot)
	}
}

// throw unwinds to the nearest handler, and hands it the exception. If there is none above the last
// call from Go, it returns an uncaught.
func (m *machine) throw(exception uint32) error {
	for ; m.top.fn != &boundary; m.pop() {
		if site := &m.top.fn.sites[m.top.current().c]; site.catches {
			m.stack[m.top.base+m.top.fn.out+firstArg] = uint64(exception)
			m.top.pc = site.handler
			return nil
		}
	}
	return uncaught{m.store.Exception(exception)}
}
