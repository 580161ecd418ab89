package store

import (
	"context"
	"sync"
)

// MaxScalars is the number of arguments that CallScalars takes.
const MaxScalars = 6

// A Caller is one entry into a store, as the host functions called under it see
// it. The store keeps one for each depth of nesting, so calls allocate nothing.
type Caller struct {
	store  *Store
	active bool // a host function is running
	ctx    context.Context
	f      *Func
	lent   *lease // by the host function, once it has asked for its context

	outer, inner *Caller
	depth        int
	borrowed     *lease // from outer, for this entry
	slots        [MaxScalars]uint64
}

// Instance returns the instance that imported the running host function, or nil
// if none is running.
func (c *Caller) Instance() *Instance {
	if !c.active {
		return nil
	}
	return c.f.Instance
}

// Context returns the context of the call. Until the host function returns, it
// and those derived from it let their holder enter the store.
func (c *Caller) Context() context.Context {
	if !c.active {
		return c.ctx
	}
	if c.lent == nil {
		c.lent = &lease{Context: c.ctx, store: c.store}
	}
	return c.lent
}

// CallContext is Context without the right to enter, and without allocating.
func (c *Caller) CallContext() context.Context { return c.ctx }

// Store returns the store that was entered.
func (c *Caller) Store() *Store { return c.store }

// Level returns the innermost entry.
func (s *Store) Level() *Caller { return s.level }

// SetContext sets the context for the host functions that are to be called.
func (c *Caller) SetContext(ctx context.Context) { c.ctx = ctx }

// Begin hands the store to the host function f, until Finish.
func (c *Caller) Begin(f *Func) { c.active, c.f = true, f }

// InHost reports whether a host function has begun and not finished. In what a call
// has deferred, it means that the function has panicked or ended its goroutine.
func (c *Caller) InHost() bool { return c.active }

// Repanic goes on with a host function's panic, which a Machine has recovered in
// order to add the guest's frames. For nil it returns.
func (s *Store) Repanic(value any, frames []Frame) {
	if value != nil {
		panic(s.wrapPanic(value, frames))
	}
}

// Finish takes the store back from a host function. CallHost does it when the
// function returns; one that goes on to use the store itself must do it first.
func (c *Caller) Finish() {
	c.active = false
	if c.lent != nil {
		c.revoke()
	}
}

// revoke waits for any goroutine that has entered with the lease, and leaves it
// locked for good.
//
//go:noinline
func (c *Caller) revoke() {
	c.lent.inUse.Lock()
	c.lent = nil
}

// A lease is a context that carries the right to enter a store.
type lease struct {
	context.Context
	store *Store
	inUse sync.Mutex
}

func (l *lease) Value(key any) any {
	if key == l.store {
		return l
	}
	return l.Context.Value(key)
}

func (l *lease) borrow() bool { return l.inUse.TryLock() }

func (l *lease) giveBack() { l.inUse.Unlock() }
