package tamarack

import (
	"context"

	"github.com/tamarack/tamarack/internal/runtime/store"
)

// A Caller tells a host function who called it. It belongs to one call from Go into a
// store, may be kept, and is safe for concurrent use.
//
// It describes that call for good. But it reaches the guest only while that is waiting for a
// host function. At other times reading or writing memory through it fails with [ErrReturned].
type Caller store.Caller

func (c *Caller) inner() *store.Caller { return (*store.Caller)(c) }

// Context returns the context of the call. Until the host function returns, this
// context and those derived from it can call into the caller's store, one at a
// time and on any goroutine. If such a call is still running when the function
// returns, the guest waits for it.
func (c *Caller) Context() context.Context { return c.inner().Context() }

// CallContext returns the very context that the call was made with. Unlike [Caller.Context] it
// allocates nothing, and gives no right to call into the store.
func (c *Caller) CallContext() context.Context { return c.inner().CallContext() }

// Done is Context().Done(), without allocating, or nil under [Config.IgnoreCancel]. A host function that blocks
// should give up when this or [Caller.Closed] is closed, and return Err.
func (c *Caller) Done() <-chan struct{} { return c.inner().Done() }

// Closed returns a channel that is closed with the store, or with the instance whose
// export was called.
func (c *Caller) Closed() <-chan struct{} { return c.inner().Closed() }

// Err returns why the guest must stop, if it must: [ErrClosed], or the error of
// the call's context.
func (c *Caller) Err() error { return c.inner().Err() }

// Store returns the caller's store.
func (c *Caller) Store() *Store { return c.inner().Store().Owner.(*Store) }

// Instance returns the instance that imported the host function, or nil if the
// function comes from [Store.NewFunc].
func (c *Caller) Instance() *Instance {
	in, _ := c.inner().Instance().Owner.(*Instance)
	return in
}

// Memory returns that instance's memory: the one exported as "memory", or else its
// first. It is nil if there is none, or the host function has returned. [ReadBytes] and
// its like take the Caller itself, which is faster.
func (c *Caller) Memory() *Memory {
	inner := c.inner().Memory()
	if inner == nil || !c.inner().IsRunning() {
		return nil
	}
	return &Memory{inner: inner}
}

// UnsafeMemory returns the very bytes of [Caller.Memory], or nil if there is none or the host
// function has returned. They are valid until it does, even if the memory grows without moving.
//
// Nothing checks that. Touching them later can crash the process, or reach another guest's data.
// The memory's pages are not reused for a later instance, which makes that one slower to create.
func (c *Caller) UnsafeMemory() []byte {
	memory := c.inner().Memory()
	if memory == nil || !c.inner().IsRunning() {
		return nil
	}
	memory.Expose()
	return memory.Bytes()
}
