package fiber

// Exceptions and the collector walk frames that are all making calls, and do so
// often. What they need to know of a call is looked up once and kept.

// A site is a call, and the frame that makes it.
type site struct {
	returnAddress uintptr
	handler       uintptr  // 0 if it has none
	refs          []uint32 // the offsets from the stack pointer of the slots that hold references
	// The bytes that the callee pops; from the stack pointer to the frame's own
	// return address; and that the frame pops in turn.
	calleePops, frameSize, pops uintptr
}

type siteCache [256]site

// siteOf returns nil for a return address in Go, which ends an activation.
func (m *Machine) siteOf(returnAddress uintptr) *site {
	if m.sites == nil {
		m.sites = new(siteCache)
	}
	s := &m.sites[(returnAddress^returnAddress>>8)%uintptr(len(m.sites))]
	if s.returnAddress == returnAddress {
		return s
	}
	f := m.interrupted(returnAddress-1, 0)
	if f.segment == nil {
		return nil
	}
	tables := &f.segment.Module
	function := &tables.Funcs[f.function]
	call := tables.CallAt(f.pc + 1)
	*s = site{
		returnAddress: returnAddress,
		refs:          tables.RefSlots[call.Refs:][:call.NumRefs],
		calleePops:    uintptr(call.Popped),
		frameSize:     uintptr(function.FrameSize),
		pops:          uintptr(function.Popped),
	}
	if call.Handler != 0 {
		s.handler = f.segment.Start + uintptr(call.Handler)
	}
	return s
}

// eachCall yields each frame of an activation with its stack pointer, innermost
// first. It starts as returningTo does.
func (m *Machine) eachCall(at, popped uintptr, yield func(s *site, sp uintptr) bool) {
	for {
		s := m.siteOf(uintptr(*m.word(at)))
		if s == nil {
			return
		}
		sp := at + word + popped - s.calleePops
		at, popped = sp+s.frameSize, s.pops
		if !yield(s, sp) {
			return
		}
	}
}

// throw resumes the guest at the innermost handler of the current activation, or
// ends the activation if it has none. A handler expects nothing of the registers
// but the exception, and its function has saved all that its caller needs.
func (m *Machine) throw(exception uint32) {
	caught := false
	m.eachCall(m.guestSP, m.current.popped, func(s *site, sp uintptr) bool {
		caught = s.handler != 0
		if caught {
			// The guest resumes by returning, so the handler becomes its return address.
			m.guestSP = sp - word
			*m.word(m.guestSP) = uint64(s.handler)
			m.integers[0] = uint64(exception)
		}
		return !caught
	})
	if !caught {
		m.stop(m.store.Exception(exception))
	}
}

// Roots implements store.Machine.
func (m *Machine) Roots(visit func(ref uint32) uint32) {
	for a := m.current; a != nil && m.depth != 0; a = a.outer {
		at := a.guestSP
		if a == m.current {
			at = m.guestSP
		}
		m.eachCall(at, a.popped, func(s *site, sp uintptr) bool {
			for _, offset := range s.refs {
				slot := m.word(sp + uintptr(offset))
				*slot = uint64(visit(uint32(*slot)))
			}
			return true
		})
	}
}

// Words implements store.Machine. A frame's context is in the pinned register, or else where
// a call to another instance has saved it.
func (m *Machine) Words(visit func(word uint64)) {
	if m.depth == 0 {
		return
	}
	for a := m.current; a != nil; a = a.outer {
		registers := &a.saved
		if a == m.current {
			registers = &m.saved
		}
		for _, register := range registers {
			visit(register)
		}
	}
	for at := m.guestSP; at < m.top; at += word {
		visit(*m.word(at))
	}
}
