package fiber

import (
	"cmp"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/runtime/native/goabi"
	"github.com/tamarack/tamarack/internal/runtime/native/preempt"
	"github.com/tamarack/tamarack/internal/runtime/raw"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A directHost is a host function of a few numbers, as serve calls it.
type directHost struct {
	body     store.ScalarHost // nil until the first call
	importer *store.Instance
	brief    bool
	scalarPassing
}

// serve does what the suspended guest has asked for. Unless that is only a check-in, it then
// polls the context: a guest that is mostly in Go is never interrupted by a signal.
//
// The request is one word, and is one of these:
//
//   - checkInRequest or yieldRequest;
//   - some other number below machcode.MaxRequest: an instruction for Go to perform;
//   - a negative number: the complement of the index of a function to compile;
//   - the address of a host function's record.
func serve(m *Machine, g goabi.Goroutine) {
	c := m.control
	// The records only move inside a call to Go, and there has been none since the guest
	// computed this address. Any other request gives an index far beyond them, or wraps to one.
	record := (c.request - raw.Address(m.store.Record(0))) / layout.RecordSize
	isDirect := record < uint64(len(m.direct)) && m.direct[record].body != nil
	if !isDirect || m.watch.AlarmIsSet() && !m.direct[record].brief {
		m.serveSlowly(uint32(record))
		return
	}
	host := &m.direct[record]
	level := m.store.Level()
	args := c.integers[:store.MaxScalars]
	switch {
	case host.scattered:
		args = level.Slots()[:]
		for i, r := range host.params {
			args[i] = *c.at(r)
		}
	case host.floatParam:
		args = c.vectors[0][:]
	}
	level.Prepare(host.importer, g)
	level.Callee = uint32(record) * layout.RecordSize
	result, err := host.body(level.Begin(), args)
	if level.End() {
		level.Revoke()
	}
	c.integers[0], c.vectors[0][0] = result, result // the guest looks in the one for its type
	c.withVectors = false
	if err != nil || m.store.Alerted() || level.ContextErr() != nil {
		m.resume(err)
	}
}

func (m *Machine) serveSlowly(record uint32) {
	a := m.current
	switch {
	case m.request == checkInRequest:
		m.checkIn()
	case m.request == yieldRequest:
		m.yield()
	case int64(m.request) < 0: // the complement of a function's index
		m.compileCallee(a, uint32(^m.request))
	case m.request == reportRequest:
		m.tellListener(a)
	case m.request < machcode.MaxRequest:
		m.resume(m.perform(a, machcode.Request(m.request)))
	default:
		m.callHost(a, m.calleeOf(record*layout.RecordSize))
	}
}

// resume lets the guest go on, unless err or its context says otherwise.
func (m *Machine) resume(err error) {
	if err == nil {
		if m.watch.MissedAlarm() {
			m.takeTurn()
		}
		err = m.store.Poll(m.context())
	}
	if err == nil {
		return
	}
	if exception, ok := m.store.Thrown(err); ok {
		m.throw(exception)
	} else if rewind, ok := m.store.Rewound(err); ok {
		m.rewind(rewind)
	} else {
		m.stop(store.Failure(err, m.trace(m.caller())))
	}
}

// stop ends the current activation with an error, in place of resuming the guest.
func (m *Machine) stop(err error) { m.state, m.err = stopped, err }

// yield follows an interruption. If the scheduler or Go's collector wanted a turn, the prologue
// of a Go function has given it by now. The guest is not at a safepoint, but its store
// is entered, so nothing can touch its heap meanwhile.
func (m *Machine) yield() {
	m.sampleGuest()
	m.takeTurn()
	if err := m.store.Poll(m.context()); err != nil {
		m.stop(store.Failure(err, m.trace(m.yielding())))
	}
}

// takeTurn lets others run, if that is due and the call is to go on. The caller must poll after it.
func (m *Machine) takeTurn() {
	ctx := m.context()
	m.watch.Yielded(ctx)
	if m.store.Poll(ctx) == nil {
		m.watch.TakeTurns()
		m.checkIn()
	}
}

// yielding returns the frame that a signal has interrupted.
func (m *Machine) yielding() guestFrame {
	pushed := m.guestSP + word + yieldFrame
	f := m.interrupted(uintptr(*m.word(pushed)), pushed+word)
	f.link = uintptr(*m.word(pushed - word))
	return f
}

// callHost is the long way to a host function, which takes any type.
func (m *Machine) callHost(a *activation, host *callee) {
	var silenced *preempt.Thread
	if !host.f.Brief {
		silenced = m.watch.SilenceAlarm()
	}
	if m.sampler != nil {
		m.startWork(a, store.Sample{Host: host.f})
		defer m.endWork(a)
	} else if host.f.Scalar != nil && !m.store.Stress {
		m.makeDirect(host.f)
	}
	a.slots = container.Sized(a.slots, host.slots)
	a.popped = uintptr(host.popped)
	m.fetch(a.slots[:host.f.ParamSlots], host.simple, host.params, m.guestSP+word)

	err := m.store.CallHost(host.f, a.slots)

	m.watch.RestoreAlarm(silenced)
	m.sampleWork(a)
	if err == nil {
		m.pass(a.slots[:host.f.ResultSlots], host.simple, host.results, m.guestSP+word)
		m.popArguments(a)
	}
	m.resume(err)
	a.popped = 0
}

// makeDirect lets later calls of f take the short way.
func (m *Machine) makeDirect(f *store.Func) {
	record := int(f.Ref / layout.RecordSize)
	m.direct = container.Extended(m.direct, record+1)
	m.direct[record] = directHost{body: f.Scalar, importer: f.Instance, brief: f.Brief, scalarPassing: scalarPassingOf(f.Type)}
}

// popArguments does what a callee does on return: it moves the return address over them.
func (m *Machine) popArguments(a *activation) {
	if a.popped != 0 {
		*m.word(m.guestSP + a.popped) = *m.word(m.guestSP)
		m.guestSP += a.popped
		a.popped = 0
	}
}

// perform does an instruction that compiled code leaves to Go. The first register holds its
// Aux and its Imm, and the others its operands.
func (m *Machine) perform(a *activation, request machcode.Request) error {
	immediates, operands := m.integers[0], m.integers[1:]
	switch request.Op() {
	case ssa.Trap:
		return m.caller().state().Trap
	case ssa.Throw:
		m.throw(uint32(operands[0]))
		return nil
	case ssa.AtomicWait:
		silenced := m.watch.SilenceAlarm()
		defer m.watch.RestoreAlarm(silenced)
	}
	if m.sampler != nil {
		m.startWork(a, store.Sample{Activity: request.Op().String()})
		defer m.endWork(a)
		defer m.sampleWork(a)
	}
	aux, imm := uint32(immediates), immediates>>32
	err := m.running().Perform(m.context(), request.Op(), request.Shape(), aux, imm, operands)
	m.integers[0] = operands[0]
	return err
}

var reportRequest = uint64(machcode.NewRequest(ssa.Report, ssa.Void))

// tellListener is perform for an ssa.Report, which runs a listener as callHost does a host function.
func (m *Machine) tellListener(a *activation) {
	silenced := m.watch.SilenceAlarm()
	if m.sampler != nil {
		m.startWork(a, store.Sample{Activity: "listener"})
		defer m.endWork(a)
	}
	immediates := m.integers[0]
	err := m.running().Report(uint32(immediates), ssa.Event(immediates>>32), m.integers[1:])
	m.watch.RestoreAlarm(silenced)
	m.sampleWork(a)
	m.resume(err)
}

// running returns the instance whose context the suspended guest has pinned.
func (m *Machine) running() *store.Instance {
	return m.store.Instance(uint32(contextField(m.saved[contextRegister], layout.InstanceID)))
}

// compileCallee resumes the guest at the start of a function that had no code when
// it was called. Its arguments are where they were.
func (m *Machine) compileCallee(a *activation, function uint32) {
	silenced := m.watch.SilenceAlarm()
	defer m.watch.RestoreAlarm(silenced)
	if m.sampler != nil {
		m.startWork(a, store.Sample{Activity: "compile"})
		defer m.endWork(a)
	}
	instance := m.running()
	address, err := m.materialize(instance, function)
	if err != nil || m.sampler != nil {
		// Walking the stack from here needs to know what the callee would have popped.
		a.popped = uintptr(m.calleeOf(instance.FuncRef(function)).popped)
		defer func() { a.popped = 0 }()
		m.sampleWork(a)
	}
	if err != nil {
		m.resume(err)
		return
	}
	// The guest resumes by returning, so this is where it goes.
	m.guestSP -= word
	*m.word(m.guestSP) = uint64(address)
}

// materialize returns the address of a lazy function, or the reason why the guest cannot go there.
func (m *Machine) materialize(instance *store.Instance, function uint32) (uintptr, error) {
	ctx := m.context()
	module := instance.Module
	size := len(module.Funcs[function-module.Imported[wasm.ExternFunc]].Body.Code)
	address, err := codeOf(instance).Materialize(ctx, m.store.CallClosed(), function, size)
	if err == nil && m.guestSP < m.limit()+word {
		err = trap.StackExhausted
	}
	return address, cmp.Or(m.store.Poll(ctx), err)
}
