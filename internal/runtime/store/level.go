package store

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/runtime/native/goabi"
	"github.com/tamarack/tamarack/internal/runtime/raw"
)

// MaxScalars is the number of arguments that CallScalars takes.
const MaxScalars = 6

// A Level is the state of one entry into a store. A host function that calls back in opens
// the next one. A fiber keeps a level for each depth, so an entry need not allocate one.
type Level struct {
	store        *Store
	outer, inner *Level
	depth        int
	slots        [MaxScalars]uint64
	*listening   // nil until it is needed

	ctx context.Context
	via *Instance // as given to Enter
	// Callee refers to the host function that a guest is waiting for, and else is zero or stale.
	Callee uint32

	// caller is what the host functions that importer imports are given during this entry.
	// Until the first is called, importer is nil.
	importer     *Instance
	caller       *Caller
	entries      uint64        // counts those that have called a host function
	checkpointed uint64        // the last of those that has made a checkpoint, or zero
	recent       *callerPool   // the pool that was used last
	others       []*callerPool // more pools with the same context

	// What follows tells a Caller whether its host function is running; see caller.go.
	running   atomic.Uintptr // the address of the Caller, or zero
	goroutine atomic.Uintptr // that runs this entry's host functions
	lent      *lease         // by the running host function, on its own goroutine
	lending   lending        // taken by whoever uses the store on that function's behalf
	// shared says that some other goroutine has used a Caller of this level. From then on
	// Finish always takes the locks, and so waits for those who hold visiting.
	shared   atomic.Bool
	share    sync.Once
	visiting sync.RWMutex
	// displaced is the level's fiber if another call has parked it. That call holds lending on its behalf.
	displaced atomic.Pointer[fiber]
}

// Level returns the innermost entry.
func (s *Store) Level() *Level { return s.level }

// OutermostLevel returns that of a call which is not nested, on the fiber that has the store.
func (s *Store) OutermostLevel() *Level { return &s.fiber.outermost }

// Open starts an entry, as Enter describes it.
func (l *Level) Open(ctx context.Context, via *Instance) {
	l.ctx = ctx
	l.via = via
	l.importer = nil
}

// Slots returns room for the values of a call or a host function at this level.
func (l *Level) Slots() *[MaxScalars]uint64 { return &l.slots }

// Context returns the context whose end stops the entry.
func (l *Level) Context() context.Context { return l.store.Heeded(l.ctx) }

// ContextErr is Context().Err().
func (l *Level) ContextErr() error { return l.store.ContextErr(l.ctx) }

// Prepare must precede Begin. It takes the function's Instance, and the current goroutine.
func (l *Level) Prepare(importer *Instance, g goabi.Goroutine) {
	if l.importer != importer {
		l.issue(importer, g)
	}
}

// Begin hands the store to the host function that was prepared, until Finish.
func (l *Level) Begin() *Caller {
	l.markRunning(l.caller)
	return l.caller
}

func (l *Level) markRunning(c *Caller) { raw.StoreRelease(&l.running, uintptr(raw.Address(c))) }

// InHost reports whether a host function has begun and not finished. In what a call
// has deferred, it means that the function has panicked or ended its goroutine.
func (l *Level) InHost() bool { return l.running.Load() != 0 }

// Finish takes the store back from a host function. CallHost does it when the
// function returns; one that goes on to use the store itself must do it first.
func (l *Level) Finish() {
	if l.End() {
		l.Revoke()
	}
}

// End is the first half of Finish, and reports whether Revoke must follow. It is small
// enough to be inlined.
func (l *Level) End() (mustRevoke bool) {
	raw.StoreRelease(&l.running, 0)
	return l.lent != nil || l.shared.Load()
}

// Revoke waits for all that other goroutines are doing on behalf of a host function that
// has returned, and makes the contexts that it has lent ordinary ones.
func (l *Level) Revoke() {
	l.lent = nil
	if l.reclaim() {
		l.lending.giveBack()
	}
	l.lending.revoke()
}

// issue finds the Caller of this entry for the host functions that importer imports.
func (l *Level) issue(importer *Instance, g goabi.Goroutine) {
	pool := l.recent
	isFirst := l.importer == nil
	if !isFirst || pool == nil || !pool.suits(l, importer) || pool.latest+1 >= len(pool.batch) {
		l.issueSlowly(importer, g)
		return
	}
	// This is the first host call of an entry that is like the last.
	l.entries++
	raw.StoreRelease(&l.goroutine, uintptr(g))
	pool.entry = l.entries
	next := pool.latest + 1
	pool.latest = next
	l.importer, l.caller = importer, &pool.batch[next]
}

// suits reports whether the pool's Callers describe l's current entry.
func (c *callerPool) suits(l *Level, importer *Instance) bool {
	return c.importer == importer && c.via == l.via && raw.SameContext(c.ctx, l.ctx)
}

func (l *Level) issueSlowly(importer *Instance, g goabi.Goroutine) {
	if l.importer == nil {
		l.entries++
		raw.StoreRelease(&l.goroutine, uintptr(g))
	}
	c := l.recent
	if c == nil || !c.suits(l, importer) {
		c = l.changePool(importer)
	}
	if c.entry != l.entries {
		c.entry = l.entries
		c.latest++
		if c.latest == len(c.batch) {
			c.nextBatch()
		}
	}
	l.importer, l.caller = importer, &c.batch[c.latest]
}

// maxOthers bounds Level.others. Few entries reach the host through more instances than this.
const maxOthers = 8

// changePool sets l.recent to a pool that fits the entry, and returns that.
func (l *Level) changePool(importer *Instance) *callerPool {
	previous := l.recent
	if previous == nil || !raw.SameContext(previous.ctx, l.ctx) {
		l.recent = newCallerPool(l, importer)
		l.others = nil
		return l.recent
	}
	for i, other := range l.others {
		if other.suits(l, importer) {
			l.recent, l.others[i] = other, previous
			return other
		}
	}
	if len(l.others) == maxOthers {
		l.others = nil
	}
	l.recent = newCallerPool(l, importer)
	l.others = append(l.others, previous)
	return l.recent
}

// forget drops all that the level still has of earlier entries.
func (l *Level) forget() {
	l.ctx = nil
	l.via = nil
	l.importer = nil
	l.caller = nil
	l.recent = nil
	l.others = nil
}
