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
	control *control
	caller  *store.Caller
	record  layout.FuncRecord
	scalarPassing
}

// NewEntry takes a function of any store, whether or not that runs native code.
func NewEntry(f *store.FuncName) *Entry {
	m, _ := f.Instance.Store.Machine.(*Machine)
	return &Entry{name: f, machine: m, store: f.Instance.Store}
}

// CallScalars is store.FuncName.CallScalars.
func (e *Entry) CallScalars(ctx context.Context, a0, a1, a2, a3, a4, a5 uint64) (uint64, error) {
	if e.machine == nil || !e.store.TryEnter() {
		return e.name.CallScalars(ctx, a0, a1, a2, a3, a4, a5)
	}
	c := e.control
	if c == nil {
		return e.prepareAndCall(ctx, a0, a1, a2, a3, a4, a5)
	}
	if e.scattered {
		p := &e.params
		*c.at(p[0]), *c.at(p[1]), *c.at(p[2]), *c.at(p[3]), *c.at(p[4]), *c.at(p[5]) = a0, a1, a2, a3, a4, a5
	} else {
		c.integers[0], c.integers[1], c.integers[2], c.integers[3], c.integers[4], c.integers[5] = a0, a1, a2, a3, a4, a5
		c.vectors[0][0] = a0
	}
	e.caller.SetContext(ctx)
	e.machine.depth = 1
	defer func() {
		if e.caller.InHost() {
			e.abandon(recover())
			return
		}
		m := e.machine
		if m.depth = 0; m.stopWaiting != nil {
			m.disarm()
		}
		e.store.LeaveOutermost()
	}()
	if err := ctx.Err(); err != nil {
		return 0, &store.Stopped{Err: err}
	}
	if enter(c, &e.record, c.top(), e.scattered); c.state != running {
		if err := e.machine.finish(&e.record, c.top(), e.scattered); err != nil {
			return 0, err
		}
	}
	if e.floatResult {
		return c.vectors[0][0], nil
	}
	return c.integers[0], nil
}

func (e *Entry) abandon(panicked any) {
	defer e.store.LeaveOutermost()
	e.machine.abandon(e.caller, panicked)
}

// prepareAndCall starts inside the store.
func (e *Entry) prepareAndCall(ctx context.Context, a0, a1, a2, a3, a4, a5 uint64) (uint64, error) {
	if f, m := e.name.Func(), e.machine; f.Host == nil && m.stack != nil {
		e.control, e.caller, e.record = m.control, e.store.Level(), *e.store.Record(f.Ref)
		e.scalarPassing = scalarPassingOf(f.Type)
	}
	e.store.LeaveOutermost()
	return e.name.CallScalars(ctx, a0, a1, a2, a3, a4, a5)
}
