package fiber

import (
	"context"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// An entry is the short way from Go into a function without references. It does what the
// calls of store.FuncName and Machine.Call do together, for the usual case, and leaves the
// others to them. ScalarEntry and SlotEntry add the passing of values.
//
// If a host function parks the fiber, another call may prepare the entry for another one. So once
// the guest has run, a call relies only on its Machine, and on the fields that never change.
type entry struct {
	name     *store.FuncName
	store    *store.Store
	isNative bool
	// The rest is set inside the store, and holds for as long as the store's epoch is this one.
	epoch   uint64
	machine *Machine
	control *control
	top     uintptr
	record  layout.FuncRecord
}

// noEpoch is one that no store reaches.
const noEpoch = ^uint64(0)

// entryOf takes a function of any store, whether or not that runs native code.
func entryOf(f *store.FuncName) entry {
	return entry{name: f, store: f.Instance.Store, isNative: codeOf(f.Instance) != nil, epoch: noEpoch}
}

// prepare returns the function, or nil if the short way is not open to it now.
func (e *entry) prepare() *store.Func {
	m, isNative := e.store.Machine().(*Machine)
	if !isNative || m.stack == nil {
		return nil
	}
	// Closing changes the epoch last, so that is read before asking.
	epoch := e.store.Epoch()
	f, err := e.name.Func()
	closed := e.name.Via.Closed() || e.store.Closing()
	if err != nil || f.Host != nil || closed {
		return nil
	}
	e.epoch = epoch
	e.machine = m
	e.control, e.top = m.control, m.top
	m.level = e.store.OutermostLevel()
	e.record = *e.store.Record(f.Ref)
	return f
}

// begin starts a call that is not nested.
func (e *entry) begin(ctx context.Context) {
	m := e.machine
	m.level.Open(ctx, e.name.Via)
	m.depth = 1
	m.watch.Callee = e.record.Code
}

// end undoes begin. The caller still has the store.
func (m *Machine) end() {
	m.depth = 0
	m.watch.EndCall()
}

// finishOutermost is finish, and then tells listeners of the calls that a failure has ended.
func (m *Machine) finishOutermost(record *layout.FuncRecord, sp uintptr, allRegisters bool) error {
	err := m.finish(record, sp, allRegisters)
	if err != nil {
		m.end()
		m.store.Unwind(err)
	}
	return err
}

func (m *Machine) abandonOutermost(panicked any) {
	defer m.store.LeaveOutermost()
	m.abandon(m.level, panicked)
}
