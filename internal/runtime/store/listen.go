package store

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/native/goabi"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Listened code tells of its calls with ssa.Report. A trap, a stop, a panic or a rewind runs no more
// code, so each level lists the calls that have been entered and not left, and Go ends those.

// A Listener hears of the calls of an instance's functions. Its first three methods run as host
// functions do, with that instance as the importer. The slots are valid until they return.
type Listener interface {
	Enter(c *Caller, function uint32, args []uint64) error
	Return(c *Caller, function uint32, results []uint64) error // results is nil for a tail call
	Unwind(c *Caller, function uint32, err error)

	// Explain turns the error of a Machine into what Unwind is given.
	Explain(err error) error
	// RawRef returns what a slot shows in place of a reference.
	RawRef(s *Store, t canon.ValType, ref uint32) uint64
}

// listening is the part of a Level that serves listeners.
type listening struct {
	open     []openCall // outermost first
	entered  uint64     // counts the calls
	reported []uint64   // the slots of the event that is being reported
	frames   []Frame    // room for ShowFrames
}

// An openCall is one whose function has reported its entry, and not yet its end.
type openCall struct {
	in       *Instance
	function uint32
	number   uint64 // see listening.entered
	// revived says that the listener has heard of its end, and a rewind has brought it back since.
	revived bool
}

// A listenerError is a listener's, on its way to Failure. It has no Unwrap, because at a
// Report a guest can neither catch an exception nor be rewound.
type listenerError struct{ error }

var errGoexit = &Stopped{Err: errors.New("a host function has ended its goroutine")}

// Report performs an ssa.Report, whose operands start slots. Its error is for Failure.
func (in *Instance) Report(function uint32, event ssa.Event, slots []uint64) error {
	if in.Listener == nil {
		return nil
	}
	level := in.Store.level
	level.Callee = 0
	l := level.needListening()
	// How many operands there are is not passed, so this may take some slots too many.
	values := l.reported
	for _, slot := range slots[:min(len(slots), ssa.ReportSlots)] { //nolint:staticcheck // copying is slower for a few words
		values = append(values, slot)
	}
	if event == ssa.EventSlots {
		l.reported = values
		return nil
	}
	l.reported = values[:0]

	// The list is updated first, since the listener may panic.
	if event == ssa.EventEnter {
		l.entered++
		l.open = append(l.open, openCall{in: in, function: function, number: l.entered})
	} else if level.popCall().revived {
		return nil
	}
	if err := level.tell(in, function, event, values); err != nil {
		return listenerError{err}
	}
	return nil
}

// tell runs the listener of an instance.
func (l *Level) tell(in *Instance, function uint32, event ssa.Event, values []uint64) (err error) {
	signature := in.Module.Canon[in.Module.FuncTypes[function]]
	l.Prepare(in, goabi.Current())
	switch event {
	case ssa.EventEnter:
		args := in.rawSlots(signature.Params, values)
		err = in.Listener.Enter(l.Begin(), function, args)
	case ssa.EventReturn:
		results := in.rawSlots(signature.Results, values)
		err = in.Listener.Return(l.Begin(), function, results)
	case ssa.EventTailCall:
		err = in.Listener.Return(l.Begin(), function, nil)
	case ssa.EventThrow:
		exception := in.Listener.Explain(l.store.Exception(uint32(values[0])))
		in.Listener.Unwind(l.Begin(), function, exception)
	}
	l.Finish()
	return err
}

// popCall leaves nothing behind that would keep an instance alive.
func (l *Level) popCall() openCall {
	last := len(l.open) - 1
	call := l.open[last]
	l.open[last].in = nil
	l.open = l.open[:last]
	return call
}

// rawSlots returns the slots of values of the given types as the listener gets them. The result is never nil.
func (in *Instance) rawSlots(types []canon.ValType, slots []uint64) []uint64 {
	n := 0
	for _, t := range types {
		if t.IsRef() {
			slots[n] = in.Listener.RawRef(in.Store, t, uint32(slots[n]))
		} else if t.ValType == wasm.V128 {
			n++
		}
		n++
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
	defer func() {
		if level.InHost() { // A listener has panicked, which ends the calls that remain.
			level.Finish()
			s.Abandon(recover(), nil)
		}
	}()
	level.unwindTo(0, err)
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

// unwindTo ends all open calls but the outermost depth.
func (l *Level) unwindTo(depth int, err error) {
	if len(l.open) == depth {
		return
	}
	err = l.open[depth].in.Listener.Explain(err)
	l.Callee = 0
	for len(l.open) > depth {
		call := l.popCall()
		if call.revived {
			continue
		}
		l.Prepare(call.in, goabi.Current())
		call.in.Listener.Unwind(l.Begin(), call.function, err)
		l.Finish()
	}
}

// openCalls returns a copy of the list, for a Checkpoint.
func (l *Level) openCalls() []openCall {
	if l.listening == nil {
		return nil
	}
	return slices.Clone(l.open)
}

// rewindCalls makes the open calls those of a Checkpoint. It ends those that came later with err.
func (l *Level) rewindCalls(saved []openCall, err error) {
	if l.listening == nil {
		return
	}
	lasting := 0
	for lasting < min(len(saved), len(l.open)) && saved[lasting].number == l.open[lasting].number {
		lasting++
	}
	l.unwindTo(lasting, &Stopped{Err: err})
	for _, call := range saved[lasting:] {
		call.revived = true
		l.open = append(l.open, call)
	}
}

// ShowFrames runs look on the stack of the guest that is waiting for c's host function, unless that
// is not running or has lent the store to a call. The slice is valid until look returns.
func (c *Caller) ShowFrames(look func([]Frame)) {
	_ = c.Use(func() error {
		l := c.pool.level.needListening()
		l.frames = c.Store().Machine().AppendTrace(l.frames[:0])
		look(l.frames)
		clear(l.frames)
		return nil
	})
}

func (l *Level) needListening() *listening {
	if l.listening == nil {
		l.listening = new(listening)
	}
	return l.listening
}
