package store

import (
	"context"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/runtime/native/goabi"
)

// CallHost runs the host function f, with slots as in Machine.Call. A Machine
// passes the error to Thrown, and if that declines, stops the guest with it.
func (s *Store) CallHost(f *Func, slots []uint64) error {
	s.level.Callee = f.Ref
	return s.runHost(f, slots)
}

func (s *Store) runHost(f *Func, slots []uint64) error {
	if s.Stress {
		s.collectWith(slots, tracedSlots(f.Type.Params))
	}
	level := s.level
	if level.importer != f.Instance {
		level.issue(f.Instance, goabi.Current())
	}
	err := f.Host(level.caller, slots)
	if level.End() {
		level.Revoke()
	}
	if err == nil && s.Alerted() && s.callIsClosed() {
		return ErrClosed
	}
	return err
}

// Call runs f, of either kind, as Machine.Call does, under the context of the entry. It
// does not start a function whose context is done already.
func (f *Func) Call(slots []uint64) error {
	s := f.Instance.Store
	ctx := s.level.Context()
	if err := s.Poll(ctx); err != nil {
		return &Stopped{Err: err}
	}
	if f.Host != nil {
		return f.callHost(slots)
	}
	err := s.Machine().Call(ctx, f, slots)
	if err != nil {
		s.Unwind(err)
	}
	return err
}

// callHost calls a host function with no guest in between.
func (f *Func) callHost(slots []uint64) error {
	s := f.Instance.Store
	defer func() { s.Repanic(recover(), nil) }()
	s.level.Callee = 0
	return Failure(s.runHost(f, slots), nil)
}

// Repanic goes on with a host function's panic, which a Machine has recovered in
// order to add the guest's frames. For nil it returns.
func (s *Store) Repanic(value any, frames []Frame) {
	if value != nil {
		panic(s.wrapPanic(value, frames))
	}
}

// A FuncName names a function without making its record, which only an entry
// into the store may do.
type FuncName struct {
	Instance *Instance
	Index    uint32
	Via      *Instance // that exports it, if it is known as an export
	found    *Func
}

// Func returns the function, or ErrClosed if it has gone with its instance.
func (n *FuncName) Func() (*Func, error) {
	if n.found == nil || n.Instance.closed.Load() {
		return n.find()
	}
	return n.found, nil
}

func (n *FuncName) find() (*Func, error) {
	if n.Instance.swept {
		return nil, ErrClosed
	}
	n.found = n.Instance.Func(n.Index)
	return n.found, nil
}

// CallScalars enters the store and calls the function, which takes up to MaxScalars numbers
// and returns at most one. Its arguments travel in registers. With an error, the result is zero.
func (n *FuncName) CallScalars(ctx context.Context, a0, a1, a2, a3, a4, a5 uint64) (uint64, error) {
	level, err := n.Instance.Store.Enter(ctx, n.Via)
	if err != nil {
		return 0, err
	}
	defer level.Leave()
	f, err := n.Func()
	if err != nil {
		return 0, err
	}
	slots := &level.slots
	slots[0], slots[1], slots[2], slots[3], slots[4], slots[5] = a0, a1, a2, a3, a4, a5
	if err := f.Call(slots[:]); err != nil {
		return 0, err
	}
	return slots[0], nil
}

// CallSlots is CallScalars for a function of any type without references. It takes slots as
// Machine.Call does, but they may have anything above a 32-bit value.
func (n *FuncName) CallSlots(ctx context.Context, slots []uint64) error {
	level, err := n.Instance.Store.Enter(ctx, n.Via)
	if err != nil {
		return err
	}
	defer level.Leave()
	f, err := n.Func()
	if err != nil {
		return err
	}
	Narrow(f.Type.Params, slots)
	return f.Call(slots)
}

// Failure returns the error with which a call ends when Perform or a host
// function has returned err under the given frames. For nil it is nil.
func Failure(err error, frames []Frame) error {
	switch err := err.(type) {
	case nil:
		return nil
	case listenerError:
		return &Stopped{Err: err.error, Frames: frames}
	case trap.Code:
		return &Trap{Code: err, Frames: frames}
	default:
		return &Stopped{Err: err, Frames: frames}
	}
}
