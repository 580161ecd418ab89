package fiber

import (
	"context"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// An Entry is the short way from Go into a function of a few numbers. It does what
// store.FuncName.CallScalars and Machine.Call do together, for the usual case, and
// leaves the others to them.
type Entry struct {
	name     *store.FuncName
	store    *store.Store
	isNative bool
	// The rest is set inside the store, and holds for as long as the store's epoch is this one.
	epoch   uint64
	machine *Machine
	control *control
	top     uintptr
	level   *store.Level
	record  layout.FuncRecord
	scalarPassing
}

// noEpoch is one that no store reaches.
const noEpoch = ^uint64(0)

// NewEntry takes a function of any store, whether or not that runs native code.
func NewEntry(f *store.FuncName) *Entry {
	return &Entry{name: f, store: f.Instance.Store, isNative: codeOf(f.Instance) != nil, epoch: noEpoch}
}

// CallScalars is store.FuncName.CallScalars.
func (e *Entry) CallScalars(ctx context.Context, a0, a1, a2, a3, a4, a5 uint64) (uint64, error) {
	if !e.isNative || !e.store.TryEnter() {
		return e.name.CallScalars(ctx, a0, a1, a2, a3, a4, a5)
	}
	if e.epoch != e.store.Epoch() {
		return e.prepareAndCall(ctx, a0, a1, a2, a3, a4, a5)
	}
	c := e.control
	if e.scattered {
		p := &e.params
		*c.at(p[0]), *c.at(p[1]), *c.at(p[2]) = a0, a1, a2
		*c.at(p[3]), *c.at(p[4]), *c.at(p[5]) = a3, a4, a5
	} else {
		c.integers[0], c.integers[1], c.integers[2], c.integers[3], c.integers[4], c.integers[5] = a0, a1, a2, a3, a4, a5
		c.vectors[0][0] = a0
	}
	// If a host function parks the fiber, another call may prepare e for another one. So
	// the fields that depend on the fiber are read now.
	m, level := e.machine, e.level
	level.Open(ctx, e.name.Via)
	m.depth = 1
	m.watch.Callee = e.record.Code
	defer func() {
		if level.InHost() {
			m.abandonOutermost(level, recover())
			return
		}
		m.depth = 0
		m.watch.EndCall()
		m.store.LeaveOutermost()
	}()
	if err := ctx.Err(); err != nil {
		return 0, &store.Stopped{Err: err}
	}
	enter(c, &e.record, e.top, e.scattered)
	if c.state != running {
		if err := m.finish(&e.record, m.top, e.scattered); err != nil {
			m.depth = 0
			m.watch.EndCall()
			m.store.Unwind(err)
			return 0, err
		}
	}
	if e.floatResult {
		return c.vectors[0][0], nil
	}
	return c.integers[0], nil
}

func (m *Machine) abandonOutermost(level *store.Level, panicked any) {
	defer m.store.LeaveOutermost()
	m.abandon(level, panicked)
}

// prepareAndCall starts inside the store. It prepares the next call, and makes this one the long way.
func (e *Entry) prepareAndCall(ctx context.Context, a0, a1, a2, a3, a4, a5 uint64) (uint64, error) {
	e.prepare()
	e.store.LeaveOutermost()
	return e.name.CallScalars(ctx, a0, a1, a2, a3, a4, a5)
}

func (e *Entry) prepare() {
	m := e.store.Machine().(*Machine)
	if m.stack == nil {
		return
	}
	// Closing changes the epoch last, so that is read before asking.
	epoch := e.store.Epoch()
	f, err := e.name.Func()
	closed := e.name.Via.Closed() || e.store.Closing()
	if err != nil || f.Host != nil || closed {
		return
	}
	e.epoch = epoch
	e.machine = m
	e.control, e.top = m.control, m.top
	e.level = e.store.Level()
	e.record = *e.store.Record(f.Ref)
	e.scalarPassing = scalarPassingOf(f.Type)
}
