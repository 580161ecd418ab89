package wasi

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/tamarack/tamarack"
)

// maxThreadID is the largest that wasi-threads allows.
const maxThreadID = 1<<29 - 1

// errEnded refuses a thread to a group that has ended.
var errEnded = errors.New("the guest's threads have ended")

// A threadGroup is the spawned threads of a system, which end together.
type threadGroup struct {
	ctx    context.Context
	cancel context.CancelFunc
	done   *sync.WaitGroup // counts the threads of all of the system's groups

	mu      sync.Mutex
	limit   int
	running map[int32]bool
	lastID  int32
	cause   error // why the group ended, if a thread trapped or exited
	// spareFuel is what ended threads have left; see fuel.go.
	spareFuel uint64

	// The stores in which the host calls the guest; see mainstore.go.
	mains    []mainStore
	deserted bool          // all of them have been closed
	watching bool          // watchMains is running
	idle     chan struct{} // tells watchMains that the last thread has left
}

func newThreadGroup(lifetime context.Context, limit int, done *sync.WaitGroup, main *tamarack.Store) *threadGroup {
	t := &threadGroup{
		done:    done,
		limit:   min(limit, maxThreadID),
		running: map[int32]bool{},
		mains:   []mainStore{newMainStore(main)},
		idle:    make(chan struct{}, 1),
	}
	t.ctx, t.cancel = context.WithCancel(lifetime)
	return t
}

// admit makes room for a thread, and gives it an id that no running one has.
func (t *threadGroup) admit() (id int32, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx.Err() != nil {
		return 0, errEnded
	}
	if len(t.running) >= t.limit {
		return 0, limitError(tamarack.ResourceThreads, t.limit, t.limit+1)
	}
	for id == 0 || t.running[id] {
		t.lastID = t.lastID%maxThreadID + 1
		id = t.lastID
	}
	t.running[id] = true
	t.done.Add(1)
	if !t.watching {
		t.watching = true
		go t.watchMains()
	}
	return id, nil
}

func (t *threadGroup) leave(id int32) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.running, id)
	t.done.Done()
	if len(t.running) == 0 {
		select {
		case t.idle <- struct{}{}:
		default:
		}
	}
}

// end stops the spawned threads. Only the first cause counts: later ones follow from it.
func (t *threadGroup) end(cause error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx.Err() == nil {
		t.cause = cause
		t.cancel()
	}
}

// fail ends the group because a spawned thread has failed. If that is the first cause,
// it stops the main thread as well, by closing its store.
func (t *threadGroup) fail(cause error) {
	t.end(cause)
	t.mu.Lock()
	mains := slices.Clone(t.mains)
	isFirst := t.cause == cause
	t.mu.Unlock()
	if isFirst {
		for _, main := range mains {
			main.close()
		}
	}
}

// err returns the cause of the end. A nil group has none.
func (t *threadGroup) err() error {
	if t == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.cause
}
