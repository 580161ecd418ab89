package fiber

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/native/code"
	"github.com/tamarack/tamarack/internal/runtime/native/goabi"
	"github.com/tamarack/tamarack/internal/runtime/native/preempt"
	"github.com/tamarack/tamarack/internal/runtime/raw"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

// A Mode is a kind of native code. Each needs less of the process than those before it.
type Mode uint8

const (
	// Guarded code checks nothing, and relies on guard pages and signals.
	Guarded Mode = iota
	// Checked code checks its bounds and its stack, and polls the goroutine's stack guard.
	Checked
	// SelfPolling code is checked, but polls a counter of its own.
	SelfPolling
)

var interruptions = [...]preempt.Method{
	Guarded:     preempt.BySignal,
	Checked:     preempt.ByStackGuard,
	SelfPolling: preempt.ByCounter,
}

// A Machine runs compiled code on one guest stack, for one of a store's fibers. It
// implements store.Machine.
type Machine struct {
	*stack   // nil until the first call, and again after Rest
	*control // the stack's
	store    *store.Store
	mode     Mode
	level    *store.Level // the outermost, once an entry has been prepared
	// current is the innermost call from Go, if depth is not 0.
	current *activation
	depth   int
	// By function record: how to pass the values of each function that has been called across
	// the switch, either way, and the host functions that serve may call the short way.
	callees []*callee
	direct  []directHost
	sampler *store.Sampler

	outermost    activation
	err          error
	sites        *siteCache // made by the first throw or collection
	lastSeen     *code.Segment
	lastInstance *store.Instance // one that runs lastSeen
	watch        preempt.Watch
	traced       *traceCache // made by the first AppendTrace
}

// An activation is one call from Go into the guest.
type activation struct {
	outer, inner *activation
	// While the guest waits for Go: how to resume it, if an inner activation has
	// taken over the control block, and the stack arguments that Go pops.
	suspended
	popped uintptr
	slots  []uint64 // a host function's, which inner activations leave alone
	work   *work    // nil unless Go is working for a guest that is being sampled
}

// NewMachine returns a machine for s, whose modules' code must be *code.Code of this mode.
func (mode Mode) NewMachine(s *store.Store) store.Machine {
	m := &Machine{store: s, mode: mode}
	m.watch.Init(interruptions[mode], s)
	m.current = &m.outermost
	return m
}

// HostEntry implements store.Machine.
func (*Machine) HostEntry(t *canon.Type) uint64 {
	if t != nil && isSimple(t) {
		return uint64(stubs.toGoWithIntegers)
	}
	return uint64(stubs.toGo)
}

// Rest implements store.Machine.
func (m *Machine) Rest() {
	m.dropStack()
	m.Forget()
}

// Forget implements store.Machine.
func (m *Machine) Forget() {
	m.callees = nil
	m.direct = nil
	m.sites = nil
	m.traced = nil
	m.lastSeen, m.lastInstance = nil, nil
}

// YieldEntry implements store.Machine.
func (*Machine) YieldEntry() uint64 { return uint64(stubs.onPreempt) }

// MemoryMoved implements store.Machine.
func (m *Machine) MemoryMoved() {
	if m.depth == 0 {
		return
	}
	m.reloadMemory()
	for a := m.current.outer; a != nil; a = a.outer {
		a.reloadMemory()
	}
}

// Interrupt implements store.Machine.
func (m *Machine) Interrupt() { m.watch.Interrupt() }

// checkIn makes the current thread the one that runs the guest.
func (m *Machine) checkIn() {
	m.followSampler()
	yieldFlag := m.watch.CheckIn(m.context(), &m.Beacon)
	m.setYieldFlag(yieldFlag)
}

func (m *Machine) takeStack() error {
	if m.mode == Guarded {
		if err := handleSignals(); err != nil {
			return err
		}
	}
	s, err := takeStack(m.store.Limits.Stack, m.mode != Guarded)
	if err != nil {
		return err
	}
	m.stack, m.control = s, s.control
	m.machine = uintptr(unsafe.Pointer(m))
	m.threadOffset, m.idOffset = 0, 0
	if m.mode == Guarded {
		m.threadOffset, m.idOffset = goabi.ThreadOffsets()
	}
	m.prepareFor(m.mode)
	return nil
}

func (m *Machine) dropStack() {
	if m.stack == nil {
		return
	}
	m.watch.CheckOut()
	m.release()
	m.stack, m.control = nil, nil
	m.store.NextEpoch()
}

// Call implements store.Machine.
func (m *Machine) Call(ctx context.Context, f *store.Func, slots []uint64) error {
	if m.stack == nil {
		return m.callFirst(ctx, f, slots)
	}
	sp := m.top
	if m.depth != 0 {
		sp = m.guestSP &^ (stackAlign - 1)
		needed := checkedMargin + uintptr(m.calleeOf(f.Ref).area)
		if sp < m.limit()+needed {
			return &store.Trap{Code: trap.StackExhausted} // the host function's caller adds the frames
		}
		m.nest()
	}
	m.depth++
	defer m.leave(m.store.Level())
	return m.run(f, slots, sp)
}

func (m *Machine) callFirst(ctx context.Context, f *store.Func, slots []uint64) error {
	if err := m.takeStack(); err != nil {
		return &store.Stopped{Err: fmt.Errorf("cannot make a stack for the guest: %w", err)}
	}
	if vmem.Crowded() {
		defer m.dropStack() // among very many stores, only those that run have a stack
	}
	return m.Call(ctx, f, slots)
}

// nest starts an activation for a call from a host function.
func (m *Machine) nest() {
	m.watch.EndCall()
	outer := m.current
	m.sampleWork(outer)
	if outer.inner == nil {
		outer.inner = &activation{outer: outer}
	}
	outer.suspended = m.suspended
	m.current = outer.inner
}

// leave must be deferred. It ends the current activation.
func (m *Machine) leave(level *store.Level) {
	if level.InHost() {
		m.abandon(level, recover())
		return
	}
	m.pop()
}

// abandon ends an activation whose host function has panicked or ended its goroutine.
func (m *Machine) abandon(level *store.Level, panicked any) {
	level.Finish()
	frames := m.trace(m.caller())
	m.current.popped = 0
	m.pop()
	m.store.Abandon(panicked, frames)
}

func (m *Machine) pop() {
	m.watch.EndCall()
	m.depth--
	if m.depth != 0 {
		m.current = m.current.outer
		m.suspended = m.current.suspended
	}
}

// context returns the context of the current activation.
func (m *Machine) context() context.Context { return m.store.Level().Context() }

// run calls f with the stack from sp down.
func (m *Machine) run(f *store.Func, slots []uint64, sp uintptr) error {
	p := m.calleeOf(f.Ref)
	c := m.control
	sp -= uintptr(p.area)
	m.pass(slots[:f.ParamSlots], p.simple, p.params, sp)
	allRegisters := !p.simple || f.ResultSlots > 1
	record := m.store.Record(f.Ref)
	m.watch.Callee = record.Code
	enter(c, record, sp, allRegisters)
	if c.state != running {
		if err := m.finish(m.store.Record(f.Ref), sp, allRegisters); err != nil {
			return err
		}
	}
	m.fetch(slots[:f.ResultSlots], p.simple, p.results, sp)
	return nil
}

// finish follows an enter that the guest has not returned from. It enters again if the
// machine only had to check in, and returns why the guest failed, if it did.
func (m *Machine) finish(record *layout.FuncRecord, sp uintptr, allRegisters bool) error {
	for m.state == refused {
		m.state = running
		m.checkIn()
		enter(m.control, record, sp, allRegisters)
	}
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
	top.link = m.faultLink
	frames := m.trace(top)
	if m.faultAddress-raw.Start(m.region) < guardSize+stackMargin {
		return &store.Trap{Code: trap.StackExhausted, Frames: frames}
	}
	if !top.state().Exact {
		err := fmt.Errorf("internal error: unexpected fault at code offset %#x, address %#x", top.pc, m.faultAddress)
		return &store.Stopped{Err: err, Frames: frames}
	}
	return &store.Trap{Code: trap.MemoryOutOfBounds, Frames: frames}
}
