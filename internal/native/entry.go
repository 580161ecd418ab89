package native

import (
	"context"

	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/store"
)

// An Entry is the short way from Go into a function of a few numbers. It does what
// store.FuncName.CallScalars and Machine.Call do together, for the usual case, and
// leaves the others to them.
type Entry struct {
	name    *store.FuncName
	machine *Machine
	store   *store.Store
	// These are set inside the store, by the first call that finds a stack there.
	callee *callee
	record layout.FuncRecord
}

// NewEntry returns nil if f's store does not run native code.
func NewEntry(f *store.FuncName) *Entry {
	m, ok := f.Instance.Store.Machine.(*Machine)
	if !ok {
		return nil
	}
	return &Entry{name: f, machine: m, store: m.store}
}

// CallScalars is store.FuncName.CallScalars.
func (e *Entry) CallScalars(ctx context.Context, a0, a1, a2, a3, a4, a5 uint64) (uint64, error) {
	m := e.machine
	if ctx.Err() != nil || !e.store.TryEnter() {
		return e.name.CallScalars(ctx, a0, a1, a2, a3, a4, a5)
	}
	if e.callee == nil && !e.prepare() {
		e.store.LeaveOutermost()
		return e.name.CallScalars(ctx, a0, a1, a2, a3, a4, a5)
	}
	defer m.leaveEntry()
	m.outermost.ctx, m.depth = ctx, 1
	c := m.control
	if !e.callee.simple {
		return e.callWithFloats(&[...]uint64{a0, a1, a2, a3, a4, a5})
	}
	c.integers[0], c.integers[1], c.integers[2], c.integers[3], c.integers[4], c.integers[5] = a0, a1, a2, a3, a4, a5
	if enter(c, &e.record, m.top(), false); c.state != running {
		return 0, m.failure()
	}
	return c.integers[0], nil
}

func (m *Machine) leaveEntry() {
	m.outermost.ctx, m.depth = nil, 0
	m.store.LeaveOutermost()
}

func (e *Entry) callWithFloats(slots *[store.MaxScalars]uint64) (uint64, error) {
	m := e.machine
	m.scatter(slots[:], e.callee.params, 0)
	if enter(m.control, &e.record, m.top(), true); m.state != running {
		return 0, m.failure()
	}
	m.gather(slots[:], e.callee.results, 0)
	return slots[0], nil
}

func (e *Entry) prepare() bool {
	f := e.name.Instance.Func(e.name.Index)
	if f.Host != nil || e.machine.stack == nil {
		return false
	}
	e.callee, e.record = e.machine.calleeOf(f.Ref), *e.store.Record(f.Ref)
	return true
}
