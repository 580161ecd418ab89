package native

import (
	"cmp"
	"runtime"

	"github.com/tamarack/tamarack/internal/container"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/object"
	"github.com/tamarack/tamarack/internal/store"
	"github.com/tamarack/tamarack/internal/sys"
	"github.com/tamarack/tamarack/internal/trap"
)

// serve does what the suspended guest has asked for. Whatever it was, it polls the
// context: a guest that is mostly in Go is never interrupted by a signal.
func (m *Machine) serve() {
	a, c := m.current, m.control
	if int64(c.request) < object.MaxRequest {
		m.serveRuntime(a)
		return
	}
	// The records only move inside a call to Go, and there has been none since
	// the guest computed this address.
	host := m.calleeOf(uint32(c.request - sys.Address(m.store.Record(0))))
	if !host.simple {
		m.resume(a, m.callHostSlowly(a, host))
		return
	}
	slots := a.integers[:host.slots]
	for i := range slots {
		slots[i] = c.integers[i]
	}
	a.popped = 0
	err := m.store.CallHost(a.ctx, host.f, slots)
	for i, x := range slots {
		c.integers[i] = x
	}
	if err != nil || a.ctx.Err() != nil {
		m.resume(a, err)
	}
}

func (m *Machine) serveRuntime(a *activation) {
	switch a.popped = 0; {
	case m.request == yieldRequest:
		m.yield(a)
	case int64(m.request) < 0:
		m.compileCallee(a, uint32(^m.request))
	default:
		m.resume(a, m.perform(a, object.Request(m.request)))
	}
}

// resume lets the guest go on, unless err or its context says otherwise.
func (m *Machine) resume(a *activation, err error) {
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

func (m *Machine) callHostSlowly(a *activation, host *callee) error {
	a.slots, a.popped = container.Sized(a.slots, host.slots), uintptr(host.popped)
	area := m.guestSP + word
	m.gather(a.slots, host.params, area)
	if err := m.store.CallHost(a.ctx, host.f, a.slots); err != nil {
		return err
	}
	m.scatter(a.slots, host.results, area)
	*m.word(m.guestSP + a.popped) = *m.word(m.guestSP)
	m.guestSP, a.popped = m.guestSP+a.popped, 0
	return nil
}

func (m *Machine) perform(a *activation, request object.Request) error {
	immediates, operands := m.integers[0], m.integers[1:]
	switch request.Op() {
	case ir.Trap:
		return m.caller().state().Trap
	case ir.Throw:
		m.throw(uint32(operands[0]))
		return nil
	}
	err := m.running().Perform(a.ctx, request.Op(), request.Shape(), uint32(immediates), immediates>>32, operands)
	m.integers[0] = operands[0]
	return err
}

// running returns the instance whose context the suspended guest has pinned.
func (m *Machine) running() *store.Instance {
	const contextRegister = 7
	return m.store.Instance(uint32(contextField(m.saved[contextRegister], layout.InstanceID)))
}

// compileCallee resumes the guest at the start of a function that had no code when
// it was called. Its arguments are where they were.
func (m *Machine) compileCallee(a *activation, function uint32) {
	instance := m.running()
	address, err := codeOf(instance).lazy.materialize(function)
	if err == nil && m.guestSP < m.limit()+word {
		err = trap.StackExhausted
	}
	if err = cmp.Or(err, m.store.Poll(a.ctx)); err != nil {
		a.popped = uintptr(m.calleeOf(instance.FuncRef(function)).popped)
		m.resume(a, err)
		return
	}
	m.guestSP -= word
	*m.word(m.guestSP) = uint64(address)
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
