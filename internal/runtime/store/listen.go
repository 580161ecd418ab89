package store

import (
	"errors"
	"fmt"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/native/goabi"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Listened code tells of its calls with ssa.Report. A trap, a stop or a panic runs no more code,
// so each level lists the calls that have been entered and not left, and Unwind ends those.

// A Listener hears of the calls of an instance's functions. Its methods run as host
// functions do, with that instance as the importer. The slots are valid until they return.
type Listener interface {
	Enter(c *Caller, function uint32, args []uint64)
	Return(c *Caller, function uint32, results []uint64) // nil for a tail call
	Unwind(c *Caller, function uint32, err error)
	// Explain turns the error of a Machine into what Unwind is given.
	Explain(err error) error
}

// listening is the part of a Level that serves listeners.
type listening struct {
	open     []openCall // outermost first
	reported []uint64   // the slots of the event that is being reported
}

// An openCall is one that a listener has heard the start of.
type openCall struct {
	in       *Instance
	function uint32
}

var errGoexit = &Stopped{Err: errors.New("a host function has ended its goroutine")}

// report performs an ssa.Report.
func (o operation) report(slots []uint64) error {
	listener := o.in.imports.Listener
	if listener == nil {
		return nil
	}
	level := o.in.Store.level
	if level.listening == nil {
		level.listening = new(listening)
	}
	// How many operands there are is not passed, so this may take some slots too many.
	level.reported = append(level.reported, slots[:min(len(slots), ssa.ReportSlots)]...)
	event := ssa.Event(o.second)
	if event == ssa.EventSlots {
		return nil
	}
	values := level.reported
	level.reported = values[:0]
	level.tell(listener, openCall{o.in, o.first}, event, values)
	return nil
}

// tell updates the list of open calls, and then runs the listener, which may panic.
func (l *Level) tell(listener Listener, call openCall, event ssa.Event, values []uint64) {
	if event == ssa.EventEnter {
		l.open = append(l.open, call)
	} else {
		l.popCall()
	}
	module := call.in.Module
	signature := module.Canon[module.FuncTypes[call.function]]
	l.Prepare(call.in, goabi.Current())
	switch event {
	case ssa.EventEnter:
		args := l.store.rawSlots(signature.Params, values)
		listener.Enter(l.Begin(), call.function, args)
	case ssa.EventReturn:
		results := l.store.rawSlots(signature.Results, values)
		listener.Return(l.Begin(), call.function, results)
	case ssa.EventTailCall:
		listener.Return(l.Begin(), call.function, nil)
	case ssa.EventThrow:
		err := listener.Explain(l.store.Exception(uint32(values[0])))
		listener.Unwind(l.Begin(), call.function, err)
	}
	l.Finish()
}

// popCall leaves nothing behind that would keep an instance alive.
func (l *Level) popCall() openCall {
	call := container.Pop(&l.open)
	clear(l.open[len(l.open):][:1])
	return call
}

// rawSlots returns the slots of values of the given types as a listener gets them. The result is never nil.
func (s *Store) rawSlots(types []canon.ValType, slots []uint64) []uint64 {
	n := 0
	for i, t := range types {
		if t.IsRef() {
			slots[n] = 0
		}
		n += Slots(types[i : i+1])
	}
	if n == 0 {
		return []uint64{}
	}
	return slots[:n:n]
}

// Unwind tells listeners that err has ended the calls that are open at the current level. The
// Machine must be rid of their frames, since a listener may call back in.
func (s *Store) Unwind(err error) {
	level := s.level
	if level.listening == nil {
		return
	}
	level.reported = level.reported[:0] // The guest may have been stopped between two Reports.
	if len(level.open) > 0 {
		level.unwind(level.open[0].in.imports.Listener.Explain(err))
	}
}

// Abandon is Repanic for a call that had guest frames, and first unwinds those. The value is nil
// if the host function has ended its goroutine.
func (s *Store) Abandon(value any, frames []Frame) {
	if value == nil {
		s.Unwind(errGoexit)
		return
	}
	wrapped := s.wrapPanic(value, frames)
	err, ok := wrapped.(error)
	if !ok {
		err = fmt.Errorf("panic: %v", wrapped)
	}
	s.Unwind(err)
	panic(wrapped)
}

func (l *Level) unwind(err error) {
	defer func() {
		if l.InHost() { // A listener has panicked, which ends the calls that remain.
			l.Finish()
			l.store.Abandon(recover(), nil)
		}
	}()
	for len(l.open) > 0 {
		call := l.popCall()
		l.Prepare(call.in, goabi.Current())
		call.in.imports.Listener.Unwind(l.Begin(), call.function, err)
		l.Finish()
	}
}

// Frames returns the stack of the guest that is waiting for c's host function, or nil if that
// is not running or has lent the store to a call.
func (c *Caller) Frames() (frames []Frame) {
	_ = c.Use(func() error {
		frames = c.Store().Machine().Trace()
		return nil
	})
	return frames
}
