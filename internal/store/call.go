package store

import (
	"context"

	"github.com/tamarack/tamarack/internal/trap"
)

// CallHost runs the host function f, with slots as in Machine.Call. A Machine
// passes the error to Thrown, and if that declines, stops the guest with it.
func (s *Store) CallHost(ctx context.Context, f *Func, slots []uint64) error {
	if s.Stress {
		s.collectWith(slots, tracedSlots(f.Type.Params))
	}
	c := s.level
	c.SetContext(ctx)
	c.Begin(f)
	err := f.Host(c, slots)
	c.Finish()
	if err == nil && s.closing.Load() {
		return ErrClosed
	}
	return err
}

// Call runs f, of either kind, as Machine.Call does. It does not start a
// function whose context is done already.
func (f *Func) Call(ctx context.Context, slots []uint64) error {
	s := f.Instance.Store
	if err := s.Poll(ctx); err != nil {
		return &Stopped{Err: err}
	}
	if f.Host == nil {
		return s.Machine.Call(ctx, f, slots)
	}
	defer func() { s.Repanic(recover(), nil) }()
	return Failure(s.CallHost(ctx, f, slots), nil)
}

// A FuncName names a function without making its record, which only an entry
// into the store may do.
type FuncName struct {
	Instance *Instance
	Index    uint32
	found    *Func
}

// Func returns the function.
func (n *FuncName) Func() *Func {
	if n.found == nil {
		n.found = n.Instance.Func(n.Index)
	}
	return n.found
}

// CallScalars enters the store and calls the function, which takes up to
// MaxScalars numbers and returns at most one. Its arguments travel in registers.
func (n *FuncName) CallScalars(ctx context.Context, a0, a1, a2, a3, a4, a5 uint64) (uint64, error) {
	s := n.Instance.Store
	c := &s.outermost
	if !s.state.CompareAndSwap(idle, entered) {
		var err error
		if c, err = s.reenter(ctx); err != nil {
			return 0, err
		}
	}
	defer c.Leave()
	f, slots := n.Func(), &c.slots
	slots[0], slots[1], slots[2], slots[3], slots[4], slots[5] = a0, a1, a2, a3, a4, a5
	var err error
	if f.Host == nil && ctx.Err() == nil {
		err = s.Machine.Call(ctx, f, slots[:])
	} else {
		err = f.Call(ctx, slots[:])
	}
	return slots[0], err
}

// Failure returns the error with which a call ends when Perform or a host
// function has returned err under the given frames. For nil it is nil.
func Failure(err error, frames []Frame) error {
	switch err := err.(type) {
	case nil:
		return nil
	case trap.Code:
		return &Trap{Code: err, Frames: frames}
	default:
		return &Stopped{Err: err, Frames: frames}
	}
}
