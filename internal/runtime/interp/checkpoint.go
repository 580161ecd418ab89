package interp

import (
	"slices"

	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/internal/ssa"
)

// savedFrames are those above the last call from Go.
type savedFrames struct {
	depth  int // of the first
	frames []callFrame
	slots  []uint64
}

// Save implements store.Machine.
func (m *machine) Save() store.SavedFrames {
	first := m.depth
	for m.frames[first-1].fn != &boundary {
		first--
	}
	return &savedFrames{
		depth:  first,
		frames: slices.Clone(m.frames[first : m.depth+1]),
		slots:  slices.Clone(m.stack[m.frames[first].base : m.top.base+m.top.fn.size]),
	}
}

// Roots implements store.SavedFrames.
func (s *savedFrames) Roots(visit func(ref uint32) uint32) {
	visitRoots(s.frames, s.slots, s.frames[0].base, visit)
}

// rewind goes on where the guest was saved, with new results of the host function. The stack
// still has room for that, since it does not shrink during a call.
func (m *machine) rewind(r *store.Rewind) error {
	saved := r.To.Frames.(*savedFrames)
	copy(m.frames[saved.depth:], saved.frames)
	copy(m.stack[saved.frames[0].base:], saved.slots)
	m.unwindTo(saved.depth + len(saved.frames) - 1)
	m.returnFromHost(r.Results, m.top.current().op.Has(ssa.Terminator))
	return nil
}
