package fiber

import (
	"context"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// An Entry is the short way from Go into a function without references. It does what the
// calls of store.FuncName and Machine.Call do together, for the usual case, and leaves the
// others to them.
type Entry struct {
	name     *store.FuncName
	store    *store.Store
	isNative bool
	// The rest is set inside the store, and holds for as long as the store's epoch is this one.
	epoch         uint64
	machine       *Machine
	control       *control
	top           uintptr
	level         *store.Level
	record        layout.FuncRecord
	scalarPassing            // for CallScalars
	cells         *slotCells // for CallSlots
}

// slotCells are the words in which one stack's outermost call passes each slot.
type slotCells struct {
	params, results []cell
	sp              uintptr
	allRegisters    bool // as for enter
}

type cell struct {
	word *uint64
	mask uint64 // the bits that count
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
		e.prepareScalars()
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
	// If a host function parks the fiber, another call may prepare e for another one. So
	// the fields that depend on the fiber are read now.
	m, level := e.machine, e.level
	e.begin(ctx)
	defer func() {
		if level.InHost() {
			m.abandonOutermost(level, recover())
			return
		}
		m.endOutermost()
	}()
	if err := e.store.ContextErr(ctx); err != nil {
		return 0, &store.Stopped{Err: err}
	}
	enter(c, &e.record, e.top, e.scattered)
	if c.state != running {
		if err := m.finishOutermost(&e.record, m.top, e.scattered); err != nil {
			return 0, err
		}
	}
	if e.floatResult {
		return c.vectors[0][0], nil
	}
	return c.integers[0], nil
}

// CallSlots is store.FuncName.CallSlots. An Entry serves either this or CallScalars.
func (e *Entry) CallSlots(ctx context.Context, slots []uint64) error {
	if !e.isNative || !e.store.TryEnter() {
		return e.name.CallSlots(ctx, slots)
	}
	if e.epoch != e.store.Epoch() {
		e.prepareSlots()
		return e.name.CallSlots(ctx, slots)
	}
	m, level, c, cells := e.machine, e.level, e.control, e.cells
	for i, param := range cells.params {
		*param.word = slots[i] & param.mask
	}
	e.begin(ctx)
	defer func() {
		if level.InHost() {
			m.abandonOutermost(level, recover())
			return
		}
		m.endOutermost()
	}()
	if err := e.store.ContextErr(ctx); err != nil {
		return &store.Stopped{Err: err}
	}
	enter(c, &e.record, cells.sp, cells.allRegisters)
	if c.state != running {
		if err := m.finishOutermost(&e.record, cells.sp, cells.allRegisters); err != nil {
			return err
		}
	}
	for i, result := range cells.results {
		slots[i] = *result.word & result.mask
	}
	return nil
}

func (e *Entry) begin(ctx context.Context) {
	e.level.Open(ctx, e.name.Via)
	m := e.machine
	m.depth = 1
	m.watch.Callee = e.record.Code
}

// finishOutermost is finish, and then tells listeners of the calls that a failure has ended.
func (m *Machine) finishOutermost(record *layout.FuncRecord, sp uintptr, allRegisters bool) error {
	err := m.finish(record, sp, allRegisters)
	if err != nil {
		m.depth = 0
		m.watch.EndCall()
		m.store.Unwind(err)
	}
	return err
}

func (m *Machine) endOutermost() {
	m.depth = 0
	m.watch.EndCall()
	m.store.LeaveOutermost()
}

func (m *Machine) abandonOutermost(level *store.Level, panicked any) {
	defer m.store.LeaveOutermost()
	m.abandon(level, panicked)
}

// prepareScalars readies e for the next call, and leaves the store. This call must go the long way.
func (e *Entry) prepareScalars() {
	if f := e.prepare(); f != nil {
		e.scalarPassing = scalarPassingOf(f.Type)
	}
	e.store.LeaveOutermost()
}

// prepareSlots is prepareScalars for CallSlots.
func (e *Entry) prepareSlots() {
	before := e.top
	if f := e.prepare(); f != nil && (e.cells == nil || e.top != before) {
		e.cells = e.machine.cellsOf(f)
	}
	e.store.LeaveOutermost()
}

func (m *Machine) cellsOf(f *store.Func) *slotCells {
	p := passingOf(f.Type)
	sp := m.top - uintptr(p.area)
	cells := make([]cell, 0, len(p.params)+len(p.results))
	for _, place := range append(p.params, p.results...) {
		cells = append(cells, cell{m.slot(place, sp), place.mask})
	}
	return &slotCells{cells[:len(p.params)], cells[len(p.params):], sp, !isSimple(f.Type) || f.ResultSlots > 1}
}

// prepare returns the function, or nil if the short way is not open to it now.
func (e *Entry) prepare() *store.Func {
	m := e.store.Machine().(*Machine)
	if m.stack == nil {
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
	e.level = e.store.Level()
	e.record = *e.store.Record(f.Ref)
	return f
}
