package store

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/goabi"
	"github.com/tamarack/tamarack/internal/sys"
)

// MaxScalars is the number of arguments that CallScalars takes.
const MaxScalars = 6

// A Level is the state of one entry into a store. A host function that calls back in opens
// the next one. A fiber keeps a level for each depth, so calls allocate nothing.
type Level struct {
	store        *Store
	outer, inner *Level
	depth        int
	slots        [MaxScalars]uint64

	ctx context.Context
	via *Instance // as given to Enter

	// caller is what the host functions that importer imports are given during this entry.
	// Until the first is called, importer is nil.
	importer *Instance
	caller   *Caller
	entries  uint64  // counts those that have called a host function
	calls    []*call // recent ones, all with the same context

	// What follows tells a Caller whether its host function is running; see caller.go.
	running   atomic.Uintptr // the address of the Caller, or zero
	goroutine atomic.Uintptr // that runs this entry's host functions
	lent      *lease         // by the running host function, on its own goroutine
	// borrowed is held by whoever uses the store on that function's behalf.
	borrowed sync.Mutex
	// generation counts the times that all leases were revoked. It changes under borrowed.
	generation atomic.Uint64
	// shared says that some other goroutine has used a Caller of this level. From then on
	// Finish always takes the locks, and so waits for those who hold visiting.
	shared   atomic.Bool
	share    sync.Once
	visiting sync.RWMutex
}

// Level returns the innermost entry.
func (s *Store) Level() *Level { return s.level }

// Open starts an entry, as Enter describes it.
func (l *Level) Open(ctx context.Context, via *Instance) {
	l.ctx, l.via, l.importer = ctx, via, nil
}

// Context returns the context of the entry.
func (l *Level) Context() context.Context { return l.ctx }

// Prepare must precede Begin.
func (l *Level) Prepare(f *Func) {
	if l.importer != f.Instance {
		l.issue(f.Instance)
	}
}

// Begin hands the store to the host function that was prepared, until Finish.
func (l *Level) Begin() *Caller {
	l.markRunning(l.caller)
	return l.caller
}

func (l *Level) markRunning(c *Caller) { sys.StoreRelease(&l.running, uintptr(sys.Address(c))) }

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
	sys.StoreRelease(&l.running, 0)
	return l.lent != nil || l.shared.Load()
}

// Revoke waits for all that other goroutines are doing on behalf of a host function that
// has returned, and makes the contexts that it has lent ordinary ones.
func (l *Level) Revoke() {
	l.lent = nil
	l.borrowed.Lock()
	l.generation.Add(1)
	l.borrowed.Unlock()
	if l.shared.Load() {
		l.visiting.Lock()
		defer l.visiting.Unlock()
	}
}

// maxCalls bounds Level.calls. Few entries reach the host through more instances than this.
const maxCalls = 8

// issue finds the Caller of this entry for the host functions that importer imports.
func (l *Level) issue(importer *Instance) {
	if l.importer == nil {
		l.entries++
		sys.StoreRelease(&l.goroutine, uintptr(goabi.Current()))
	}
	call := l.findCall(importer)
	if call.entry != l.entries {
		call.entry = l.entries
		call.nextCaller()
	}
	l.importer, l.caller = importer, call.caller
}

func (l *Level) findCall(importer *Instance) *call {
	stale := len(l.calls) > 0 && !sys.SameContext(l.calls[0].ctx, l.ctx)
	if !stale {
		for _, known := range l.calls {
			if known.importer == importer && known.via == l.via {
				return known
			}
		}
	}
	if stale || len(l.calls) == maxCalls {
		clear(l.calls)
		l.calls = l.calls[:0]
	}
	made := &call{level: l, ctx: l.ctx, via: l.via, importer: importer}
	l.calls = append(l.calls, made)
	return made
}

// forget drops all that the level still has of earlier entries.
func (l *Level) forget() {
	l.ctx, l.via, l.importer, l.caller, l.calls = nil, nil, nil, nil, nil
}
