package store

import (
	"context"
	"errors"

	"github.com/tamarack/tamarack/internal/goabi"
	"github.com/tamarack/tamarack/internal/sys"
)

// ErrReturned is the error of using a store through a Caller when its host function has returned.
var ErrReturned = errors.New("the host function has returned, so its Caller no longer reaches the guest")

// A Caller is an entry into a store, as the host functions called under it see it. It may
// be kept, and used by any goroutine.
//
// No two entries share a Caller, and its address is its identity: it reaches the store
// only while Level.running holds that. The host function's own goroutine can rely on what
// it reads there. Any other must hold the function's return back; see visit.
type Caller struct{ call *call }

// A call is what Callers say of their entry. Consecutive entries that agree on all of it
// share one, so that each costs only the word of its Caller.
type call struct {
	// These never change.
	level         *Level
	ctx           context.Context
	via, importer *Instance

	entry  uint64   // the latest, by Level.entries
	caller *Caller  // of that entry
	unused []Caller // for those to come
	batch  int      // the number that unused had at first
	first  Caller
}

// maxBatch bounds the Callers that are allocated together.
const maxBatch = 512

// nextCaller replaces c.caller with one that nobody has seen.
func (c *call) nextCaller() {
	if c.caller == nil {
		c.first.call = c
		c.caller = &c.first
		return
	}
	if len(c.unused) == 0 {
		c.batch = min(max(4*c.batch, 8), maxBatch)
		c.unused = make([]Caller, c.batch)
	}
	c.caller = &c.unused[0]
	c.caller.call = c
	c.unused = c.unused[1:]
}

// Store returns the store that was entered.
func (c *Caller) Store() *Store { return c.call.level.store }

// Instance returns the instance that imported the host function.
func (c *Caller) Instance() *Instance { return c.call.importer }

// CallContext is Context without the right to enter, and without allocating.
func (c *Caller) CallContext() context.Context { return c.call.ctx }

// Closed returns a channel that is closed with the store, or with the instance that was called.
func (c *Caller) Closed() <-chan struct{} { return c.Store().Closed(c.call.via) }

// Err returns why the call must stop, if it must.
func (c *Caller) Err() error {
	if c.Store().Closing() || c.call.via.Closed() {
		return ErrClosed
	}
	return c.call.ctx.Err()
}

// Memory returns the importer's main memory, or nil.
func (c *Caller) Memory() *Memory {
	in := c.call.importer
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

// Finish is Level.Finish.
func (c *Caller) Finish() { c.call.level.Finish() }

// IsRunning reports whether c's host function is. Only on its goroutine does the answer last.
func (c *Caller) IsRunning() bool { return c.call.level.running.Load() == uintptr(sys.Address(c)) }

// isRunningHere reports whether the current goroutine is inside c's host function.
func (c *Caller) isRunningHere() bool {
	if !c.IsRunning() {
		return false
	}
	here := goabi.Current()
	return here != 0 && uintptr(here) == c.call.level.goroutine.Load()
}

// A Visit keeps a host function from handing the store back to its guest.
type Visit struct{ level *Level } // nil on the function's own goroutine, where nothing need be done

// Visit starts a visit, which End must follow. It fails with ErrReturned unless c's host
// function is running.
func (c *Caller) Visit() (Visit, error) {
	if c.isRunningHere() {
		return Visit{}, nil
	}
	return c.visitFromElsewhere()
}

func (c *Caller) visitFromElsewhere() (Visit, error) {
	if !c.IsRunning() {
		return Visit{}, ErrReturned
	}
	level := c.call.level
	// Finish clears running and then loads shared. After the barrier, either it will see
	// shared and wait for us, or we see that it has begun.
	level.share.Do(func() {
		level.shared.Store(true)
		sys.Barrier()
	})
	level.visiting.RLock()
	if !c.IsRunning() {
		level.visiting.RUnlock()
		return Visit{}, ErrReturned
	}
	return Visit{level}, nil
}

// End ends the visit.
func (v Visit) End() {
	if v.level != nil {
		v.level.visiting.RUnlock()
	}
}

// Use runs work with the store to itself. It fails with ErrReturned unless c's host function
// is running, and with ErrBusy while that has lent the store to a call.
func (c *Caller) Use(work func() error) error {
	if c.isRunningHere() && c.call.level.lent == nil && !c.call.level.shared.Load() {
		return work()
	}
	lent := c.lend()
	if lent == nil {
		return ErrReturned
	}
	if !lent.borrow() {
		return ErrBusy
	}
	defer lent.level.borrowed.Unlock()
	return work()
}

// Context returns the context of the call. Until the host function returns, it
// and those derived from it let their holder enter the store.
func (c *Caller) Context() context.Context {
	if lent := c.lend(); lent != nil {
		return lent
	}
	return c.call.ctx
}

// lend returns nil unless c's host function is running.
func (c *Caller) lend() *lease {
	level := c.call.level
	if c.isRunningHere() {
		if level.lent == nil {
			level.lent = &lease{c.call.ctx, level, level.generation.Load()}
		}
		return level.lent
	}
	// Read first, this is no later than the generation of the function that is found running.
	generation := level.generation.Load()
	visit, err := c.visitFromElsewhere()
	if err != nil {
		return nil
	}
	defer visit.End()
	return &lease{c.call.ctx, level, generation}
}

// A lease is a context that carries the right to enter a store under a level, for as long
// as that level's generation lasts.
type lease struct {
	context.Context
	level      *Level
	generation uint64
}

func (l *lease) Value(key any) any {
	if key == l.level.store {
		return l
	}
	return l.Context.Value(key)
}

// borrow locks Level.borrowed, unless somebody has, or the lease has been revoked.
func (l *lease) borrow() bool {
	level := l.level
	if level.generation.Load() != l.generation || !level.borrowed.TryLock() {
		return false
	}
	if level.generation.Load() != l.generation {
		level.borrowed.Unlock()
		return false
	}
	return true
}
