package wasi

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/wasi/abi"
)

// The names and numbers of wasi-threads.
const (
	spawnModule = "wasi"
	spawnName   = "thread-spawn"
	threadEntry = "wasi_thread_start"
	maxThreadID = 1<<29 - 1
	spawnFailed = -int32(abi.EAGAIN)
)

// spawn starts a thread and returns its id, or a negative number if there is
// no room for one. The thread is a new instance in a store of its own.
func (g *guest) spawn(spawner *tamarack.Caller, argument uint32) (int32, error) {
	if !g.sharesMemory {
		return 0, errors.New("cannot spawn a thread: the module imports no shared memory")
	}
	id, ok := g.threads.admit()
	if !ok {
		return spawnFailed, nil
	}
	store, _ := g.module.Engine().NewStoreWith(g.limits) // they are a store's already
	if err := g.threads.shareFuel(spawner, store); err != nil {
		g.threads.leave(id)
		return 0, errors.Join(err, store.Close())
	}
	finish := func() {
		g.threads.keepFuel(store)
		_ = store.Close() // it cannot fail
		g.threads.leave(id)
	}
	var entry *tamarack.Func
	defer func() {
		if entry == nil {
			finish()
		}
	}()

	instance, err := g.instantiate(g.threads.ctx, store)
	if errors.Is(err, tamarack.ErrOutOfMemory) {
		return spawnFailed, nil
	}
	if err == nil {
		entry, err = instance.Func(threadEntry)
	}
	if err != nil {
		return 0, fmt.Errorf("cannot spawn a thread: %w", err)
	}
	go func() {
		defer finish()
		defer func() {
			// No caller is above this goroutine to recover a host function's panic.
			if value := recover(); value != nil {
				g.threads.fail(fmt.Errorf("panic in thread %d: %v\n%s", id, value, debug.Stack()))
			}
		}()
		if _, err := entry.Call(g.threads.ctx, id, argument); err != nil {
			g.threads.fail(err)
		}
	}()
	return id, nil
}

// A threadGroup is the spawned threads of a system, which end together.
type threadGroup struct {
	ctx    context.Context
	cancel context.CancelFunc
	done   sync.WaitGroup

	mu      sync.Mutex
	limit   int
	running map[int32]bool
	lastID  int32
	mains   []*tamarack.Store
	cause   error
	// spareFuel is what ended threads have left; see fuel.go.
	spareFuel uint64
}

func newThreadGroup(lifetime context.Context, limit int) *threadGroup {
	t := &threadGroup{limit: min(limit, maxThreadID), running: map[int32]bool{}}
	t.ctx, t.cancel = context.WithCancel(lifetime)
	return t
}

// addMain names a store in which the host calls the guest.
func (t *threadGroup) addMain(store *tamarack.Store) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.mains = append(t.mains, store)
}

// admit makes room for a thread, and gives it an id that no running one has.
func (t *threadGroup) admit() (id int32, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.running) >= t.limit || t.ctx.Err() != nil {
		return 0, false
	}
	for id == 0 || t.running[id] {
		t.lastID = t.lastID%maxThreadID + 1
		id = t.lastID
	}
	t.running[id] = true
	t.done.Add(1)
	return id, true
}

func (t *threadGroup) leave(id int32) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.running, id)
	t.done.Done()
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

// fail is end for a spawned thread, which must stop the main thread as well.
func (t *threadGroup) fail(cause error) {
	t.end(cause)
	t.mu.Lock()
	mains, own := t.mains, t.cause == cause
	t.mu.Unlock()
	if own {
		for _, store := range mains {
			_ = store.Close() // it cannot fail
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

func (t *threadGroup) close() {
	t.end(nil)
	t.done.Wait()
}
