package wasi

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/wasi/preview1"
)

// A System is the outside world of one guest: its arguments, environment,
// descriptors and threads. It is safe for concurrent use.
type System struct {
	process        *preview1.Process
	maxThreads     int
	maxDescriptors int
	cleanup        runtime.Cleanup
	closed         atomic.Bool

	mu      sync.Mutex
	threads *threadGroup // nil until a module needs one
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
	s := &System{process: process, maxThreads: config.MaxThreads, maxDescriptors: config.MaxDescriptors}
	s.cleanup = runtime.AddCleanup(s, func(p *preview1.Process) { _ = p.Close() }, process)
	return s, nil
}

// Instantiate is [tamarack.Store.Instantiate] with the system's functions
// beneath the given imports. It supplies any shared memory that they lack, and
// calls _initialize if the module exports it. It does not call _start.
//
// Threads that the guest spawns see the values of ctx, and run until
// [System.Close]. If one traps or exits, all end and store is closed; see
// [System.Err].
func (s *System) Instantiate(ctx context.Context, store *tamarack.Store, module *tamarack.Module, imports ...*tamarack.Imports) (*tamarack.Instance, error) {
	g, err := s.newGuest(ctx, true, store, module, imports)
	if err != nil {
		return nil, err
	}
	instance, err := g.instantiate(ctx, store)
	if err != nil {
		return nil, g.explain(err)
	}
	if initialize, ok := instance.Export("_initialize").(*tamarack.Func); ok {
		if err := callEntry(ctx, "_initialize", initialize); err != nil {
			return nil, g.explain(err)
		}
	}
	return instance, nil
}

// Err returns the trap or exit that ended the guest's threads, or nil.
func (s *System) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.threads.err()
}

// Close ends the guest's spawned threads, waits for them, and closes its
// descriptors. Later calls of the guest into the system fail with
// [tamarack.ErrClosed]. A spawned thread must not call Close.
func (s *System) Close() error {
	if s.closed.Swap(true) {
		return nil
	}
	s.cleanup.Stop()
	s.mu.Lock()
	threads := s.threads
	s.mu.Unlock()
	if threads != nil {
		threads.close()
	}
	return s.process.Close()
}
