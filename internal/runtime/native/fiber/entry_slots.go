package fiber

import (
	"context"

	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/native/goabi"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// A SlotEntry is the short way into a function whose values are in slots, as for Machine.Call.
type SlotEntry struct {
	entry
	long LongWay
	// The rest is set when the entry is first prepared.
	paramSlots, resultSlots int
	// unusual is nil for the usual signature, which has a few integers and at most one result.
	// Slot i is then integer register i, of which the upper shifts[i] bits do not count.
	unusual     *passing
	area        uint32 // as in a passing
	shifts      [integerArgs]uint8
	resultShift uint8
}

// A LongWay does for a SlotEntry what is rare, so that its caller need do nothing after the call.
type LongWay interface {
	// CallSlots makes any call, or says why that cannot be done.
	CallSlots(ctx context.Context, slots []uint64) error
	// Explain returns the error to report for one of package store.
	Explain(err error) error
}

// Init takes a function of any type and any store.
func (e *SlotEntry) Init(f *store.FuncName, long LongWay) {
	e.entry = entryOf(f)
	e.long = long
}

// CallSlots has the effect of the LongWay's.
func (e *SlotEntry) CallSlots(ctx context.Context, slots []uint64) error {
	if !e.isNative || !e.store.TryEnter() {
		return e.callNested(ctx, slots)
	}
	if !e.isReadyFor(slots) {
		return e.prepareAndCall(ctx, slots)
	}
	m := e.machine
	if e.unusual == nil {
		e.passIntegers(slots)
	} else {
		m.pass(slots, false, e.unusual.params, e.start(m.top))
	}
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
		return e.long.Explain(&store.Stopped{Err: err})
	}
	enter(e.control, &e.record, e.start(e.top), e.unusual != nil)
	if m.state != running {
		if err := m.finishOutermost(&e.record, e.start(m.top), e.unusual != nil); err != nil {
			return e.long.Explain(err)
		}
	}
	if e.unusual == nil {
		e.fetchInteger(m, slots)
	} else {
		m.fetch(slots, false, e.unusual.results, e.start(m.top))
	}
	return nil
}

func (e *SlotEntry) isReadyFor(slots []uint64) bool {
	return e.epoch == e.store.Epoch() && len(slots) >= e.paramSlots && len(slots) >= e.resultSlots
}

// prepareAndCall leaves the store, since this call goes the long way.
func (e *SlotEntry) prepareAndCall(ctx context.Context, slots []uint64) error {
	e.prepareSlots()
	e.store.LeaveOutermost()
	return e.long.CallSlots(ctx, slots)
}

// callNested is CallSlots for a store that is in use. It has a short way for a call from the host
// function that the store is waiting for, if that needs no lease.
func (e *SlotEntry) callNested(ctx context.Context, slots []uint64) error {
	s := e.store
	if !e.isNative || !s.TryNest(goabi.Current()) {
		return e.long.CallSlots(ctx, slots)
	}
	level := s.Level()
	if e.epoch != s.Epoch() {
		e.prepareSlots()
	}
	if !e.isReadyFor(slots) || !e.canNest() || s.ContextErr(ctx) != nil {
		level.Leave()
		return e.long.CallSlots(ctx, slots)
	}
	m := e.machine
	sp := e.start(m.guestSP &^ (stackAlign - 1))
	level.Open(ctx, e.name.Via)
	m.nest()
	m.depth++
	m.watch.Callee = e.record.Code
	if e.unusual == nil {
		e.passIntegers(slots)
	} else {
		m.pass(slots, false, e.unusual.params, sp)
	}
	isOver := false
	defer func() {
		if !isOver { // A host function has panicked or ended its goroutine.
			defer level.Leave()
			m.abandon(level, recover())
		}
	}()
	enter(e.control, &e.record, sp, e.unusual != nil)
	var err error
	if m.state != running {
		err = m.finish(&e.record, sp, e.unusual != nil)
	}
	isOver = true
	m.pop()
	if err != nil {
		return e.failNested(level, err)
	}
	if e.unusual == nil {
		e.fetchInteger(m, slots)
	} else {
		m.fetch(slots, false, e.unusual.results, sp)
	}
	level.Leave()
	return nil
}

// canNest reports whether a guest is waiting, with room below it, and nothing else needs attention.
func (e *SlotEntry) canNest() bool {
	m := e.machine
	needed := checkedMargin + stackAlign + uintptr(e.area)
	return !e.store.Alerted() && m.depth != 0 && m.guestSP >= m.limit()+needed
}

func (e *SlotEntry) failNested(level *store.Level, err error) error {
	defer level.Leave()
	e.store.Unwind(err)
	return e.long.Explain(err)
}

// start returns the stack pointer of a call that has the stack below top.
func (e *SlotEntry) start(top uintptr) uintptr { return top - uintptr(e.area) }

func (e *SlotEntry) passIntegers(slots []uint64) {
	c := e.control
	for i := range min(e.paramSlots, integerArgs) {
		c.integers[i] = slots[i] & lowBits(e.shifts[i])
	}
}

func (e *SlotEntry) fetchInteger(m *Machine, slots []uint64) {
	if e.resultSlots != 0 {
		slots[0] = m.integers[0] & lowBits(e.resultShift)
	}
}

func lowBits(shift uint8) uint64 { return ^uint64(0) >> (shift % 64) }

// prepareSlots readies e, if the short way is open to its function.
func (e *SlotEntry) prepareSlots() {
	f := e.prepare()
	if f == nil {
		return
	}
	t := f.Type
	if t.HasRefs() {
		e.epoch = noEpoch
		return
	}
	e.paramSlots, e.resultSlots = f.ParamSlots, f.ResultSlots
	if !isSimple(t) || f.ResultSlots > 1 {
		if e.unusual == nil {
			e.unusual = new(passingOf(t))
			e.area = e.unusual.area
		}
		return
	}
	for i, param := range t.Params {
		e.shifts[i] = unusedBits(param)
	}
	for _, result := range t.Results {
		e.resultShift = unusedBits(result)
	}
}

func unusedBits(t canon.ValType) uint8 { return uint8(64 - 8*ssaType(t).Size()) }
