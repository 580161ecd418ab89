package wasi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/callstack"
)

// The names and numbers of wasi-threads.
const (
	spawnModule = "wasi"
	spawnName   = "thread-spawn"
	threadEntry = "wasi_thread_start"
	spawnFailed = -int32(abi.EAGAIN)
)

// spawn is thread-spawn. It returns the new thread's id, or a negative number if
// there is no room for one.
func (g *guest) spawn(spawner *tamarack.Caller, argument uint32) (int32, error) {
	id, err := g.startThread(spawner, argument)
	if err == nil {
		return id, nil
	}
	noRoom := err == errEnded || errors.Is(err, tamarack.ErrOutOfMemory)
	if _, limited := errors.AsType[*tamarack.LimitError](err); limited {
		noRoom = !g.limits.StopAtLimit
	}
	if noRoom {
		return spawnFailed, nil
	}
	return 0, fmt.Errorf("cannot spawn a thread: %w", err)
}

// A thread is an instance of the guest's module, in a store of its own.
type thread struct {
	guest
	id    int32
	store *tamarack.Store
	entry func(ctx context.Context, id int32, argument uint32) error
}

func (g *guest) startThread(spawner *tamarack.Caller, argument uint32) (int32, error) {
	if !g.sharesMemory {
		return 0, errors.New("the module imports no shared memory")
	}
	id, err := g.threads.admit()
	if err != nil {
		return 0, err
	}
	store, _ := g.module.Engine().NewStoreWith(g.limits) // the limits come from a store, so they are valid
	if err := g.threads.shareFuel(spawner, store); err != nil {
		g.threads.leave(id)
		return 0, errors.Join(err, store.Close())
	}
	t := &thread{guest: *g, id: id, store: store}
	t.system = nil
	defer func() {
		if t.entry == nil { // also after a panic under the start function
			t.finish()
		}
	}()
	if err := t.prepare(spawner); err != nil {
		return 0, err
	}
	go t.run(argument)
	return id, nil
}

// prepare makes the instance and finds its entry. The spawner waits for the module's
// start function, so whatever stops the spawner must stop that too.
func (t *thread) prepare(spawner *tamarack.Caller) error {
	ctx, cancel := context.WithCancel(t.threads.ctx)
	defer cancel()
	done := spawner.Done()
	closed := spawner.Closed()
	go func() {
		defer cancel()
		select {
		case <-done:
		case <-closed:
		case <-ctx.Done():
		}
	}()
	instance, err := t.store.Instantiate(ctx, t.module, t.allImports()...)
	if err != nil {
		return cmp.Or(spawner.Err(), err)
	}
	t.entry, err = tamarack.Proc2[int32, uint32](instance, threadEntry)
	return err
}

// errGoexit reports a runtime.Goexit in a spawned thread, which has no caller to pass it to.
var errGoexit = errors.New("the host's code called runtime.Goexit in a spawned thread")

func (t *thread) run(argument uint32) {
	defer t.finish()
	err := errGoexit // unless the entry returns or panics
	defer func() {
		// No caller is above this goroutine to recover a host function's panic.
		switch value := recover().(type) {
		case nil:
		case *tamarack.PanicError:
			err = value
		default:
			err = &tamarack.PanicError{Value: value, GoStack: debug.Stack()}
		}
		if err != nil {
			t.threads.fail(err)
		}
	}()
	err = t.entry(t.threads.ctx, t.id, argument)
}

// inThread reports whether the code that asks was called, on this goroutine, by a
// spawned thread or its start function.
func inThread() bool { return callstack.Contains((*thread).run, (*thread).prepare) }

func (t *thread) finish() {
	t.threads.keepFuel(t.store)
	_ = t.store.Close() // it cannot fail
	t.threads.leave(t.id)
}
