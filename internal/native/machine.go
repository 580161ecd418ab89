package native

import (
	"context"
	"fmt"

	"github.com/tamarack/tamarack/internal/store"
	"github.com/tamarack/tamarack/internal/trap"
	"github.com/tamarack/tamarack/internal/wasm/canon"
)

// A Machine runs the compiled code of one store, on one guest stack. It implements
// store.Machine.
type Machine struct {
	*stack // nil until the first call
	store  *store.Store
	// current is the innermost call from Go, if depth is not 0.
	current      *activation
	depth        int
	outermost    activation
	err          error
	callees      []*callee // by function record
	lastSeen     *segment
	lastInstance *store.Instance // one that runs lastSeen
}

// An activation is one call from Go into the guest.
type activation struct {
	outer, inner *activation
	ctx          context.Context
	// While the guest waits for Go: how to resume it, if an inner activation has
	// taken over the control block, and the stack arguments that Go pops.
	suspended
	popped uintptr
	// The slots of a host function, which inner activations leave alone.
	integers [integerArgs]uint64
	slots    []uint64
}

// NewMachine returns the machine for s, whose modules' code must be *Code.
func NewMachine(s *store.Store) store.Machine {
	m := &Machine{store: s}
	m.current = &m.outermost
	return m
}

// HostEntry implements store.Machine.
func (*Machine) HostEntry(t *canon.Type) uint64 {
	general, withIntegers := hostEntries()
	if t != nil && fitIntegers(t.Params) {
		return uint64(withIntegers)
	}
	return uint64(general)
}

// Close implements store.Machine.
func (m *Machine) Close() {
	if m.stack != nil {
		m.release()
		m.stack = nil
	}
}

// Call implements store.Machine.
func (m *Machine) Call(ctx context.Context, f *store.Func, slots []uint64) error {
	if m.depth != 0 || m.stack == nil {
		return m.callSlowly(ctx, f, slots)
	}
	m.outermost.ctx, m.depth = ctx, 1
	defer func() { m.outermost.ctx, m.depth = nil, 0 }()
	return m.run(f, slots, m.top())
}

// callSlowly makes the first call, or one from a host function.
func (m *Machine) callSlowly(ctx context.Context, f *store.Func, slots []uint64) (err error) {
	outer := m.current
	if m.depth == 0 {
		if m.stack, err = takeStack(); err != nil {
			return &store.Stopped{Err: fmt.Errorf("cannot make a stack for the guest: %w", err)}
		}
		m.attach(m)
		return m.Call(ctx, f, slots)
	}
	sp := m.guestSP &^ (word - 1)
	if sp < m.limit()+stackMargin+uintptr(m.calleeOf(f.Ref).area) {
		return &store.Trap{Code: trap.StackExhausted, Frames: m.trace(m.caller())}
	}
	if outer.inner == nil {
		outer.inner = &activation{outer: outer}
	}
	outer.suspended, outer.inner.ctx, m.current = m.suspended, ctx, outer.inner
	m.depth++
	defer func() { m.suspended, outer.inner.ctx, m.current, m.depth = outer.suspended, nil, outer, m.depth-1 }()
	return m.run(f, slots, sp)
}

// run calls f with the stack from sp down.
func (m *Machine) run(f *store.Func, slots []uint64, sp uintptr) error {
	p, c := m.calleeOf(f.Ref), m.control
	if p.simple {
		for i, x := range slots[:f.ParamSlots] {
			c.integers[i] = x
		}
	} else {
		sp -= uintptr(p.area)
		m.scatter(slots, p.params, sp)
	}
	enter(c, m.store.Record(f.Ref), sp, !p.simple)
	switch {
	case c.state != running:
		return m.failure()
	case p.simple:
		for i := range slots[:f.ResultSlots] {
			slots[i] = c.integers[i]
		}
	default:
		m.gather(slots, p.results, sp)
	}
	return nil
}

// failure returns why the guest did not return.
func (m *Machine) failure() error {
	err := m.err
	if m.state == faulted {
		err = m.fault()
	}
	m.state, m.err = running, nil
	return err
}

// fault explains a signal. Only an access to linear memory and the growth of the
// stack may cause one.
func (m *Machine) fault() error {
	top := m.interrupted(m.faultPC, m.guestSP)
	frames := m.trace(top)
	if m.faultAddress-addressOf(m.region) < guardSize+stackMargin {
		return &store.Trap{Code: trap.StackExhausted, Frames: frames}
	}
	if !top.state().Exact {
		return &store.Stopped{Err: fmt.Errorf("internal error: unexpected fault at code offset %#x, address %#x", top.pc, m.faultAddress), Frames: frames}
	}
	return &store.Trap{Code: trap.MemoryOutOfBounds, Frames: frames}
}
