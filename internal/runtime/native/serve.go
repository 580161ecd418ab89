package native

import (
	"cmp"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/runtime/native/goabi"
	"github.com/tamarack/tamarack/internal/runtime/raw"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A directHost is a host function of a few numbers, as serve calls it.
type directHost struct {
	body     store.ScalarHost // nil until the first call
	importer *store.Instance
	scalarPassing
}

// serve does what the suspended guest has asked for. Whatever it was, it polls the
// context: a guest that is mostly in Go is never interrupted by a signal.
func serve(m *Machine, g goabi.Goroutine) {
	c := m.control
	// The records only move inside a call to Go, and there has been none since the guest
	// computed this address. Any other request is far from them.
	record := (c.request - raw.Address(m.store.Record(0))) / layout.RecordSize
	if record >= uint64(len(m.direct)) || m.direct[record].body == nil || m.alarm.thread != nil {
		m.serveSlowly(uint32(record))
		return
	}
	host, level, args := &m.direct[record], m.store.Level(), c.integers[:store.MaxScalars]
	if p := &host.params; host.scattered {
		args = level.Slots()[:]
		args[0], args[1], args[2], args[3], args[4], args[5] = *c.at(p[0]), *c.at(p[1]), *c.at(p[2]), *c.at(p[3]), *c.at(p[4]), *c.at(p[5])
	} else if host.floatParam {
		args = c.vectors[0][:]
	}
	level.Prepare(host.importer, g)
	result, err := host.body(level.Begin(), args)
	if level.End() {
		level.Revoke()
	}
	c.integers[0], c.vectors[0][0], c.withVectors = result, result, false
	if err != nil || m.store.Alerted() || level.Context().Err() != nil {
		m.resume(err)
	}
}

func (m *Machine) serveSlowly(record uint32) {
	switch a := m.current; {
	case m.request == checkInRequest:
		m.checkIn()
	case m.request == yieldRequest:
		m.yield()
	case int64(m.request) < 0:
		m.compileCallee(a, uint32(^m.request))
	case m.request < machcode.MaxRequest:
		m.resume(m.perform(a, machcode.Request(m.request)))
	default:
		m.callHost(a, m.calleeOf(record*layout.RecordSize))
	}
}

// resume lets the guest go on, unless err or its context says otherwise.
func (m *Machine) resume(err error) {
	if err == nil {
		if m.missedAlarm() {
			m.heedSignal()
		}
		if err = m.store.Poll(m.context()); err == nil {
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

// yield follows a signal. If the scheduler or Go's collector wanted a turn, the prologue
// of a Go function has given it by now. The guest is not at a safepoint, but its store
// is entered, so nothing can touch its heap meanwhile.
func (m *Machine) yield() {
	if m.mode == SelfPolling {
		m.polls.Store(pollsPerYield)
	}
	m.sampleGuest()
	m.heedSignal()
	if err := m.store.Poll(m.context()); err != nil {
		m.stop(store.Failure(err, m.trace(m.yielding())))
	}
}

// heedSignal does for a call that has been signalled all but polling, which must follow.
func (m *Machine) heedSignal() {
	ctx := m.context()
	if m.stopWaiting == nil {
		m.arm(ctx)
	}
	m.alarm.silence()
	awaitDeadline(ctx)
	if m.store.Poll(ctx) == nil {
		m.watch.takeTurns()
		m.checkIn()
	}
}

// yielding returns the frame that a signal has interrupted.
func (m *Machine) yielding() frame {
	pushed := m.guestSP + word + yieldFrame
	f := m.interrupted(uintptr(*m.word(pushed)), pushed+word)
	f.link = uintptr(*m.word(pushed - word))
	return f
}

func (m *Machine) callHost(a *activation, host *callee) {
	alarmed := m.alarm.silence()
	if m.sampler != nil {
		m.startWork(a, store.Sample{Host: host.f})
		defer m.endWork(a)
	} else if host.f.Scalar != nil && !m.store.Stress {
		i := int(host.f.Ref / layout.RecordSize)
		m.direct = container.Extended(m.direct, i+1)
		m.direct[i] = directHost{host.f.Scalar, host.f.Instance, scalarPassingOf(host.f.Type)}
	}
	a.slots, a.popped = container.Sized(a.slots, host.slots), uintptr(host.popped)
	m.fetch(a.slots[:host.f.ParamSlots], host.simple, host.params, m.guestSP+word)
	err := m.store.CallHost(host.f, a.slots)
	m.alarm.restore(alarmed)
	m.sampleWork(a)
	if err == nil {
		m.pass(a.slots[:host.f.ResultSlots], host.simple, host.results, m.guestSP+word)
		if a.popped != 0 {
			*m.word(m.guestSP + a.popped) = *m.word(m.guestSP)
			m.guestSP, a.popped = m.guestSP+a.popped, 0
		}
	}
	m.resume(err)
	a.popped = 0
}

func (m *Machine) perform(a *activation, request machcode.Request) error {
	immediates, operands := m.integers[0], m.integers[1:]
	switch request.Op() {
	case ssa.Trap:
		return m.caller().state().Trap
	case ssa.Throw:
		m.throw(uint32(operands[0]))
		return nil
	}
	if request.Op() == ssa.AtomicWait {
		defer m.alarm.restore(m.alarm.silence())
	}
	if m.sampler != nil {
		m.startWork(a, store.Sample{Activity: request.Op().String()})
		defer m.endWork(a)
		defer m.sampleWork(a)
	}
	err := m.running().Perform(m.context(), request.Op(), request.Shape(), uint32(immediates), immediates>>32, operands)
	m.integers[0] = operands[0]
	return err
}

// running returns the instance whose context the suspended guest has pinned.
func (m *Machine) running() *store.Instance {
	const contextRegister = savedRegisters - 1
	return m.store.Instance(uint32(contextField(m.saved[contextRegister], layout.InstanceID)))
}

// compileCallee resumes the guest at the start of a function that had no code when
// it was called. Its arguments are where they were.
func (m *Machine) compileCallee(a *activation, function uint32) {
	defer m.alarm.restore(m.alarm.silence())
	if m.sampler != nil {
		m.startWork(a, store.Sample{Activity: "compile"})
		defer m.endWork(a)
	}
	ctx, instance := m.context(), m.running()
	code := codeOf(instance)
	address, err := code.lazy.materialize(ctx, m.store.CallClosed(), function, len(instance.Module.Funcs[function-code.imported].Body.Code))
	if err == nil && m.guestSP < m.limit()+word {
		err = trap.StackExhausted
	}
	if err = cmp.Or(m.store.Poll(ctx), err); err != nil || m.sampler != nil {
		a.popped = uintptr(m.calleeOf(instance.FuncRef(function)).popped)
		defer func() { a.popped = 0 }()
		if m.sampleWork(a); err != nil {
			m.resume(err)
			return
		}
	}
	m.guestSP -= word
	*m.word(m.guestSP) = uint64(address)
}
