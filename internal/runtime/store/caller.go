package store

import (
	"context"
	"errors"

	"github.com/tamarack/tamarack/internal/runtime/native/goabi"
	"github.com/tamarack/tamarack/internal/runtime/raw"
)

// ErrReturned is the error of using a store through a Caller when its host function has returned.
var ErrReturned = errors.New("the host function has returned, so its Caller no longer reaches the guest")

// A Caller is an entry into a store, as the host functions called under it see it. It may
// be kept, and used by any goroutine. All host functions that one instance calls during one
// entry get the same Caller, and "its host function" means whichever of them is running.
//
// No two entries share a Caller, and its address is its identity: it reaches the store
// only while Level.running holds that. The host function's own goroutine can rely on what
// it reads there. Any other must hold the function's return back; see Caller.Visit.
type Caller struct{ pool *callerPool }

// A callerPool hands out Callers to entries that have the same context and instances, and
// holds those for them. So a series of like entries costs only one word each, the Caller itself.
type callerPool struct {
	// These never change.
	level         *Level
	ctx           context.Context // of the entries
	given         context.Context // what host functions get of that
	via, importer *Instance

	entry  uint64   // the number of the last entry that took a Caller; see Level.entries
	batch  []Caller // those after latest have not been handed out
	latest int      // the index of that entry's Caller
	first  [1]Caller
}

func newCallerPool(l *Level, importer *Instance) *callerPool {
	c := &callerPool{level: l, ctx: l.ctx, given: given(l.ctx), via: l.via, importer: importer, entry: l.entries}
	c.first[0].pool = c
	c.batch = c.first[:]
	return c
}

// maxBatch bounds the Callers that are allocated together.
const maxBatch = 1024

// nextBatch starts over with Callers that nobody has seen.
func (c *callerPool) nextBatch() {
	c.batch = make([]Caller, min(8*len(c.batch), maxBatch))
	c.latest = 0
	for i := range c.batch {
		c.batch[i].pool = c
	}
}

// Store returns the store that was entered.
func (c *Caller) Store() *Store { return c.pool.level.store }

// Instance returns the instance that imported the host function.
func (c *Caller) Instance() *Instance { return c.pool.importer }

// CallContext is Context without the right to enter, and without allocating.
func (c *Caller) CallContext() context.Context { return c.pool.given }

// Closed returns a channel that is closed with the store, or with the instance that was called.
func (c *Caller) Closed() <-chan struct{} { return c.Store().Closed(c.pool.via) }

// Err returns why the call must stop, if it must.
func (c *Caller) Err() error {
	if c.Store().Closing() || c.pool.via.Closed() {
		return ErrClosed
	}
	return c.Store().ContextErr(c.pool.ctx)
}

// Done returns a channel that is closed when the call's context stops it.
func (c *Caller) Done() <-chan struct{} { return c.Store().Heeded(c.pool.ctx).Done() }

// Memory returns the importer's main memory, or nil.
func (c *Caller) Memory() *Memory {
	in := c.pool.importer
	if len(in.Memories) == 0 {
		return nil
	}
	return in.Memories[in.Module.MainMemory]
}

// MemoryBytes returns the bytes of Memory. It is for host functions of our own, which
// neither keep them nor map anything over them.
func (c *Caller) MemoryBytes() []byte {
	memory := c.Memory()
	if memory == nil {
		return nil
	}
	return memory.Bytes()
}

// Slots returns room for the host function's values. It is good until that returns.
func (c *Caller) Slots() *[MaxScalars]uint64 { return &c.pool.level.slots }

// Begin is Level.Begin.
func (c *Caller) Begin() { c.pool.level.markRunning(c) }

// Finish is Level.Finish.
func (c *Caller) Finish() { c.pool.level.Finish() }

// IsRunning reports whether c's host function is. Only on its goroutine does the answer last.
func (c *Caller) IsRunning() bool { return c.pool.level.running.Load() == uintptr(raw.Address(c)) }

// isRunningHere reports whether the current goroutine is inside c's host function.
func (c *Caller) isRunningHere() bool {
	here := goabi.Current()
	return c.IsRunning() && here != 0 && uintptr(here) == c.pool.level.goroutine.Load()
}

// Visit holds back the return of c's host function, until a call of Release on the result. On
// that function's own goroutine there is no need, and the result is nil. It fails with
// ErrReturned unless the function is running.
func (c *Caller) Visit() (*Visit, error) {
	if c.isRunningHere() {
		return nil, nil
	}
	return c.visitFromElsewhere()
}

// A Visit is a level whose host function may not hand the store back to its guest yet.
type Visit Level

func (c *Caller) visitFromElsewhere() (*Visit, error) {
	if !c.IsRunning() {
		return nil, ErrReturned
	}
	level := c.pool.level
	level.holdReturn()
	if !c.IsRunning() {
		level.visiting.RUnlock()
		return nil, ErrReturned
	}
	return (*Visit)(level), nil
}

// holdReturn read-locks visiting. If a host function is found running after that, it will wait for the lock.
func (l *Level) holdReturn() {
	// Finish clears running and then loads shared. After the barrier, either it will see
	// shared and wait for us, or we see that it has begun.
	l.share.Do(func() {
		l.shared.Store(true)
		raw.Barrier()
	})
	l.visiting.RLock()
}

// Release ends the visit.
func (v *Visit) Release() { v.visiting.RUnlock() }

// Use runs work with the store to itself. It fails with ErrReturned unless c's host function
// is running, and with ErrBusy while that has lent the store to a call.
func (c *Caller) Use(work func() error) error {
	level := c.pool.level
	if c.isRunningHere() && level.lent == nil && !level.shared.Load() && !level.store.Concurrent {
		return work()
	}
	lent := c.lend()
	if lent == nil {
		return ErrReturned
	}
	if !lent.borrow() {
		return ErrBusy
	}
	defer lent.level.lending.giveBack()
	return work()
}

// Context returns the context of the call. Until the host function returns, it
// and those derived from it let their holder enter the store.
func (c *Caller) Context() context.Context {
	if lent := c.lend(); lent != nil {
		return lent
	}
	return c.pool.given
}

// lend returns nil unless c's host function is running.
func (c *Caller) lend() *lease {
	level := c.pool.level
	if c.isRunningHere() {
		if level.lent == nil {
			level.lent = &lease{c.pool.given, level, level.lending.term()}
		}
		return level.lent
	}
	// Read first, this is no later than the term of the function that is found running.
	term := level.lending.term()
	visit, err := c.visitFromElsewhere()
	if err != nil {
		return nil
	}
	defer visit.Release()
	return &lease{c.pool.given, level, term}
}
