package tamarack

import (
	"context"

	"github.com/tamarack/tamarack/internal/store"
)

// A Caller tells a host function who called it. It is valid until the function
// returns, and is not safe for concurrent use.
type Caller store.Caller

func (c *Caller) inner() *store.Caller { return (*store.Caller)(c) }

// Context returns the context of the call. Until the host function returns, this
// context and those derived from it can call into the caller's store, one at a
// time and on any goroutine. If such a call is still running when the function
// returns, the guest waits for it.
func (c *Caller) Context() context.Context { return c.inner().Context() }

// Done is Context().Done(), without allocating. A host function that blocks
// should give up when this or [Store.Closed] is closed, and return Err.
func (c *Caller) Done() <-chan struct{} { return c.inner().CallContext().Done() }

// Err returns why the guest must stop, if it must: [ErrClosed], or the error of
// the call's context.
func (c *Caller) Err() error { return c.inner().Store().Poll(c.inner().CallContext()) }

// Store returns the caller's store.
func (c *Caller) Store() *Store { return c.inner().Store().Owner.(*Store) }

// Instance returns the instance that imported the host function, or nil if the
// function comes from [Store.NewFunc].
func (c *Caller) Instance() *Instance {
	if inner := c.inner().Instance(); inner != nil {
		in, _ := inner.Owner.(*Instance)
		return in
	}
	return nil
}

// Memory returns the bytes of that instance's memory: the one exported as
// "memory", or else its first. It is nil if there is none. The slice must not be
// used after the host function has returned. Growth does not move it.
func (c *Caller) Memory() []byte {
	in := c.inner().Instance()
	if in == nil || len(in.Memories) == 0 {
		return nil
	}
	return in.Memories[in.Module.MainMemory].Bytes()
}
