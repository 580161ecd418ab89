package wasi

import (
	"context"
	"runtime"
	"sync"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/system/preview1"
)

// A System holds what one guest sees of the outside world: its arguments, environment,
// open files and threads. It is safe for concurrent use.
//
// Close a System when you are done with it. Otherwise its files stay open until the
// garbage collector finds that it and its instances are unreachable.
type System struct {
	process        *preview1.Process
	maxThreads     int
	maxDescriptors int

	mu      sync.Mutex
	closed  bool
	threads *threadGroup    // nil until a module needs one
	spawned *sync.WaitGroup // counts the running threads; nil until a module needs a group
	cleanup runtime.Cleanup // ends the threads; the process has its own for descriptors
}

// closedError is [tamarack.ErrClosed] with a message that names a system.
type closedError struct{}

func (closedError) Error() string { return "use of a closed WASI system" }
func (closedError) Unwrap() error { return tamarack.ErrClosed }

// New returns a System with what config grants, and opens its mounts. If the standard
// streams, mounts and listeners alone exceed config.MaxDescriptors, the error is a
// [*tamarack.LimitError].
func New(config Config) (*System, error) {
	config = config.withDefaults()
	process, err := config.newProcess()
	if err != nil {
		config.closeListeners()
		return nil, err
	}
	return &System{process: process, maxThreads: config.MaxThreads, maxDescriptors: config.MaxDescriptors}, nil
}

// Instantiate makes an instance of module in store, as [tamarack.Store.Instantiate] does,
// and gives it the WASI functions of s. The given imports are added to those, and replace
// any of the same name. If the module imports a shared memory that they lack, Instantiate
// creates one. It then calls _initialize if the module exports it. It does not call _start.
//
// Threads that the guest spawns see the values of ctx, but do not end with it. They run
// until [System.Close] is called, or until the stores of all of the system's instances are
// closed. If one thread traps or exits, all of them end and store is closed; [System.Err]
// then returns the reason.
func (s *System) Instantiate(ctx context.Context, store *tamarack.Store, module *tamarack.Module,
	imports ...*tamarack.Imports) (*tamarack.Instance, error) {
	instance, err := s.InstantiateUninitialized(ctx, store, module, imports...)
	if err != nil {
		return nil, err
	}
	initialize, ok := instance.Export("_initialize").(*tamarack.Func)
	if !ok {
		return instance, nil
	}
	if err := callEntry(ctx, "_initialize", initialize); err != nil {
		g, _ := guestKey.Lookup(instance)
		return nil, g.explain(err)
	}
	return instance, nil
}

// InstantiateUninitialized is like [System.Instantiate], but does not call _initialize.
// Use it to set something up first, or to make that call yourself. The module's start
// function still runs.
func (s *System) InstantiateUninitialized(ctx context.Context, store *tamarack.Store, module *tamarack.Module,
	imports ...*tamarack.Imports) (*tamarack.Instance, error) {
	g, err := s.newGuest(ctx, true, store, module, imports)
	if err != nil {
		return nil, err
	}
	instance, err := g.instantiate(ctx, store)
	if err != nil {
		return nil, g.explain(err)
	}
	return instance, nil
}

// Err returns the trap or exit that ended the guest's threads, or nil.
func (s *System) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.threads.err()
}

// Close ends the guest's spawned threads and closes its descriptors. The guest's WASI calls
// then fail with [tamarack.ErrClosed], including those that are blocked.
//
// Close waits for the threads and for those calls. Once it has returned, no Write to the
// guest's output is under way, and none will begin. Close may also be called by a host
// function in a spawned thread, or by the Write method of the guest's Stdout or Stderr.
// It then does not wait for the threads, nor, in the second case, for the calls.
func (s *System) Close() error { return s.close(false) }

// Abandon is like [System.Close], but waits for nothing. A call that cannot be interrupted, such
// as a Write to a writer without deadlines, goes on, and its descriptor is closed when it returns.
func (s *System) Abandon() error {
	if threads := s.markClosed(); threads != nil {
		threads.end(nil)
	}
	return s.process.Abandon()
}

// markClosed refuses further instances, and returns the threads, if there are any.
func (s *System) markClosed() *threadGroup {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.cleanup.Stop()
	return s.threads
}

// close implements Close. fromOutside says that the guest is not among the callers, which
// saves searching the stack.
func (s *System) close(fromOutside bool) error {
	threads := s.markClosed()
	if threads == nil {
		return s.process.Close()
	}
	threads.end(nil)
	wouldWaitForItself := !fromOutside && (inThread() || s.process.InCall())
	if !wouldWaitForItself {
		defer threads.done.Wait()
	}
	return s.process.Close()
}
