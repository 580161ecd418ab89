package wasi

import (
	"context"
	"runtime"
	"sync"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/system/preview1"
)

// A System is the outside world of one guest: its arguments, environment,
// descriptors and threads. It is safe for concurrent use. One that is never closed
// is released some time after it and its instances become unreachable.
type System struct {
	process        *preview1.Process
	maxThreads     int
	maxDescriptors int

	mu      sync.Mutex
	closed  bool
	threads *threadGroup    // nil until a module needs one
	spawned *sync.WaitGroup // likewise
	cleanup runtime.Cleanup // ends the threads; the process has its own for descriptors
}

// closedError is [tamarack.ErrClosed] with a message that names a system.
type closedError struct{}

func (closedError) Error() string { return "use of a closed WASI system" }
func (closedError) Unwrap() error { return tamarack.ErrClosed }

// New opens what config grants. If that alone is more than its MaxDescriptors, the
// error is a [*tamarack.LimitError].
func New(config Config) (*System, error) {
	config = config.withDefaults()
	process, err := config.newProcess()
	if err != nil {
		config.closeListeners()
		return nil, err
	}
	return &System{process: process, maxThreads: config.MaxThreads, maxDescriptors: config.MaxDescriptors}, nil
}

// Instantiate is [tamarack.Store.Instantiate] with the system's functions
// beneath the given imports. It supplies any shared memory that they lack, and
// calls _initialize if the module exports it. It does not call _start.
//
// Threads that the guest spawns see the values of ctx. They run until [System.Close],
// or until the stores of all of the system's instances are closed. If one traps or
// exits, all end and store is closed; see [System.Err].
func (s *System) Instantiate(ctx context.Context, store *tamarack.Store, module *tamarack.Module, imports ...*tamarack.Imports) (*tamarack.Instance, error) {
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

// InstantiateUninitialized is [System.Instantiate] without the call of _initialize,
// for a host that has something to set up first, or makes that call itself. The
// module's start function still runs.
func (s *System) InstantiateUninitialized(ctx context.Context, store *tamarack.Store, module *tamarack.Module, imports ...*tamarack.Imports) (*tamarack.Instance, error) {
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

// Close ends the guest's spawned threads and closes its descriptors. Calls of the guest
// into the system fail with [tamarack.ErrClosed], those that are waiting included.
//
// Close waits for the threads and for those calls. Once it has returned, no Write to
// the guest's output is under way, and none will begin. The host's own code may call it
// from within a spawned thread or a granted stream; it then does not wait for those.
func (s *System) Close() error { return s.close(false) }

// close is Close. If it is called from outside, the guest is known not to be its caller.
func (s *System) close(fromOutside bool) error {
	s.mu.Lock()
	s.closed = true
	threads := s.threads
	s.cleanup.Stop()
	s.mu.Unlock()
	if threads == nil {
		return s.process.Close()
	}
	threads.end(nil)
	if fromOutside || !inThread() && !preview1.InCall() {
		defer threads.done.Wait()
	}
	return s.process.Close()
}
