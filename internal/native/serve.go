package native

import (
	"runtime"

	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/object"
	"github.com/tamarack/tamarack/internal/store"
	"github.com/tamarack/tamarack/internal/sys"
)

// serve does what the suspended guest has asked for. Whatever it was, it polls the
// context: a guest that is mostly in Go is never interrupted by a signal.
func (m *Machine) serve() {
	a := m.current
	var err error
	if m.request >= object.MaxRequest {
		err = m.callHost(a)
	} else if m.request == yieldRequest {
		m.yield(a)
		return
	} else {
		err = m.perform(a, object.Request(m.request))
	}
	if err == nil {
		if err = m.store.Poll(a.ctx); err == nil {
			return
		}
	}
	if exception, ok := m.store.Thrown(err); ok {
		m.throw(exception)
	} else {
		m.stop(store.Failure(err, m.trace(m.caller())))
	}
}

func (m *Machine) stop(err error) { m.state, m.err = stopped, err }

// yield lets the scheduler and Go's collector have their turn. The guest is not at
// a safepoint, but its store is entered, so nothing can touch its heap meanwhile.
func (m *Machine) yield(a *activation) {
	runtime.Gosched()
	if err := m.store.Poll(a.ctx); err != nil {
		pushed := m.guestSP + word + yieldFrame
		m.stop(store.Failure(err, m.trace(m.interrupted(uintptr(*m.word(pushed)), pushed+word))))
	}
}

// buffer returns room for n slots that inner activations leave alone.
func (a *activation) buffer(n int) []uint64 {
	if len(a.slots) < n {
		a.slots = make([]uint64, max(n, integerArgs))
	}
	return a.slots[:n]
}

func (m *Machine) callHost(a *activation) error {
	// The records may have moved since the guest computed the address, but only
	// inside a call to Go, and there has been none.
	f := m.store.Func(uint32(m.request - sys.Address(m.store.Record(0))))
	p, c, slots := m.passingOf(f), m.control, a.buffer(max(f.ParamSlots, f.ResultSlots))
	if a.popped = uintptr(p.popped); !p.simple {
		return m.callHostSlowly(a, f, p, slots)
	}
	for i := range slots {
		slots[i] = c.integers[i]
	}
	err := m.store.CallHost(a.ctx, f, slots)
	for i, x := range slots[:f.ResultSlots] {
		c.integers[i] = x
	}
	return err
}

func (m *Machine) callHostSlowly(a *activation, f *store.Func, p *passing, slots []uint64) error {
	area := m.guestSP + word
	m.gather(slots, p.params, area)
	if err := m.store.CallHost(a.ctx, f, slots); err != nil {
		return err
	}
	m.scatter(slots, p.results, area)
	*m.word(m.guestSP + a.popped) = *m.word(m.guestSP)
	m.guestSP, a.popped = m.guestSP+a.popped, 0
	return nil
}

func (m *Machine) perform(a *activation, request object.Request) error {
	a.popped = 0
	immediates, operands := m.integers[0], m.integers[1:]
	switch request.Op() {
	case ir.Trap:
		return m.caller().state().Trap
	case ir.Throw:
		m.throw(uint32(operands[0]))
		return nil
	}
	const contextRegister = 7
	instance := m.store.Instance(uint32(contextField(m.saved[contextRegister], layout.InstanceID)))
	err := instance.Perform(a.ctx, request.Op(), request.Shape(), uint32(immediates), immediates>>32, operands)
	m.integers[0] = operands[0]
	return err
}

// throw resumes the guest at the innermost handler of the current activation, or
// ends the activation if it has none. A handler expects nothing of the registers
// but the exception, and its function has saved all that its caller needs.
func (m *Machine) throw(exception uint32) {
	for f := m.caller(); f.code != nil; f = m.next(f) {
		if f.call.Handler != 0 {
			m.guestSP, m.integers[0] = f.sp-word, uint64(exception)
			*m.word(m.guestSP) = uint64(f.code.start) + uint64(f.call.Handler)
			return
		}
	}
	m.stop(m.store.Exception(exception))
}
