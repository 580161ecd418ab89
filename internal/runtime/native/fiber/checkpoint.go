package fiber

import (
	"encoding/binary"
	"slices"

	"github.com/tamarack/tamarack/internal/runtime/raw"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// savedFrames is the part of a stack that one activation has, with the guest's registers.
// It only ever goes back to the same address, so nothing in it needs adjusting.
type savedFrames struct {
	suspended
	stack []byte    // from guestSP up
	roots []uintptr // the offsets in that of the words that hold references
}

// Save implements store.Machine.
func (m *Machine) Save() store.SavedFrames {
	end := m.top
	if outer := m.current.outer; outer != nil {
		end = outer.guestSP
	}
	start := raw.Start(m.region)
	saved := &savedFrames{suspended: m.suspended, stack: slices.Clone(m.region[m.guestSP-start : end-start])}
	m.eachCall(m.guestSP, m.current.popped, func(s *site, sp uintptr) bool {
		for _, offset := range s.refs {
			saved.roots = append(saved.roots, sp+uintptr(offset)-m.guestSP)
		}
		return true
	})
	return saved
}

// Roots implements store.SavedFrames.
func (s *savedFrames) Roots(visit func(ref uint32) uint32) {
	for _, offset := range s.roots {
		ref := binary.NativeEndian.Uint64(s.stack[offset:])
		binary.NativeEndian.PutUint64(s.stack[offset:], uint64(visit(uint32(ref))))
	}
}

// rewind resumes the guest where it was saved, with new results of the host function.
func (m *Machine) rewind(r *store.Rewind) {
	saved := r.To.Frames.(*savedFrames)
	m.suspended = saved.suspended
	m.reloadMemory()
	copy(m.region[m.guestSP-raw.Start(m.region):], saved.stack)

	host := m.calleeOf(r.To.Host.Ref)
	m.pass(r.Results, host.simple, host.results, m.guestSP+word)
	m.current.popped = uintptr(host.popped)
	m.popArguments(m.current)
	m.resume(nil)
}
