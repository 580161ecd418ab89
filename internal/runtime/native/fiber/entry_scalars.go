package fiber

import (
	"context"

	"github.com/tamarack/tamarack/internal/runtime/store"
)

// A ScalarEntry is the short way into a function of a few numbers, for typed calls.
type ScalarEntry struct {
	entry
	scalarPassing
}

// NewScalarEntry takes a function of any store.
func NewScalarEntry(f *store.FuncName) *ScalarEntry { return &ScalarEntry{entry: entryOf(f)} }

// CallScalars is store.FuncName.CallScalars.
func (e *ScalarEntry) CallScalars(ctx context.Context, a0, a1, a2, a3, a4, a5 uint64) (uint64, error) {
	if !e.isNative || !e.store.TryEnter() {
		return e.name.CallScalars(ctx, a0, a1, a2, a3, a4, a5)
	}
	if e.epoch != e.store.Epoch() {
		e.prepareForNext()
		return e.name.CallScalars(ctx, a0, a1, a2, a3, a4, a5)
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
	m := e.machine
	e.begin(ctx)
	defer func() {
		if m.level.InHost() {
			m.abandonOutermost(recover())
			return
		}
		m.end()
		m.store.LeaveOutermost()
	}()
	if err := e.store.ContextErr(ctx); err != nil {
		return 0, &store.Stopped{Err: err}
	}
	enter(e.control, &e.record, e.top, e.scattered)
	if m.state != running {
		if err := m.finishOutermost(&e.record, m.top, e.scattered); err != nil {
			return 0, err
		}
	}
	if e.floatResult {
		return m.vectors[0][0], nil
	}
	return m.integers[0], nil
}

// prepareForNext readies e, and leaves the store. This call must go the long way.
func (e *ScalarEntry) prepareForNext() {
	if f := e.prepare(); f != nil {
		e.scalarPassing = scalarPassingOf(f.Type)
	}
	e.store.LeaveOutermost()
}
