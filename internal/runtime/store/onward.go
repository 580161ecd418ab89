package store

import (
	"context"
	"sync"
)

// An Onward is the context of a call that a host function makes into another store on its guest's
// behalf. It is done when that guest must stop, which even a store that ignores cancellation heeds.
type Onward struct {
	context.Context // as the host functions of the other store get it
	caller          *Caller

	watch sync.Once
	done  chan struct{}
	ended chan struct{}
}

// Onward returns a context for a call on behalf of c's guest. The caller must End it.
func (c *Caller) Onward() *Onward {
	ctx := c.CallContext()
	if !c.Store().Concurrent {
		ctx = c.Context() // The other store may call back.
	}
	return &Onward{Context: ctx, caller: c}
}

// Err implements context.Context.
func (o *Onward) Err() error { return o.caller.Err() }

// Done implements context.Context. Only a call that blocks or runs long asks for it.
func (o *Onward) Done() <-chan struct{} {
	o.watch.Do(func() {
		o.done, o.ended = make(chan struct{}), make(chan struct{})
		go o.closeWhenDone()
	})
	return o.done
}

func (o *Onward) closeWhenDone() {
	select {
	case <-o.caller.Done():
	case <-o.caller.Closed():
	case <-o.ended:
		return
	}
	close(o.done)
}

// End follows the call. Done is never closed after that.
func (o *Onward) End() {
	o.watch.Do(func() {})
	if o.ended != nil {
		close(o.ended)
	}
}

// given returns the context that the user knows, for that of an entry.
func given(ctx context.Context) context.Context {
	if onward, ok := ctx.(*Onward); ok {
		return onward.Context
	}
	return ctx
}
