package wasi

import (
	"cmp"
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
	process    *preview1.Process
	maxThreads int
	cleanup    runtime.Cleanup
	closed     atomic.Bool

	mu      sync.Mutex
	threads *threadGroup // nil until a module needs one
}

// New opens what config grants.
func New(config Config) (*System, error) {
	process, err := config.newProcess()
	if err != nil {
		return nil, err
	}
	s := &System{process: process, maxThreads: cmp.Or(config.MaxThreads, DefaultMaxThreads)}
	if config.Deterministic {
		s.maxThreads = 0
	}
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
		if _, err := initialize.Call(ctx); err != nil {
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

// A guest is a module linked to a system: all that it takes to make the
// instance of a further thread.
type guest struct {
	system       *System
	module       *tamarack.Module
	imports      []*tamarack.Imports
	threads      *threadGroup    // nil unless the module can spawn
	limits       tamarack.Limits // of each thread's store
	sharesMemory bool
}

var guestKey tamarack.Key[*guest]

// newGuest prepares the imports of module, whose main thread will live in
// store. Its other threads end with ctx, unless they are detached.
func (s *System) newGuest(ctx context.Context, detached bool, store *tamarack.Store, module *tamarack.Module, imports []*tamarack.Imports) (*guest, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed.Load() {
		return nil, tamarack.ErrClosed
	}
	g := &guest{system: s, module: module, limits: store.Limits(), imports: append([]*tamarack.Imports{functions()}, imports...)}
	for _, needed := range threadImports(module) {
		switch {
		case isSpawn(needed):
			if s.threads == nil {
				lifetime := ctx
				if detached {
					lifetime = context.WithoutCancel(ctx)
				}
				s.threads = newThreadGroup(lifetime, s.maxThreads)
			}
			g.threads = s.threads
			g.threads.addMain(store)
		default:
			g.sharesMemory = true
			if err := g.supplyMemory(ctx, store, needed); err != nil {
				return nil, err
			}
		}
	}
	return g, nil
}

// supplyMemory defines a shared memory, unless the host has. It counts against the
// limit of the main thread's store.
func (g *guest) supplyMemory(ctx context.Context, store *tamarack.Store, needed tamarack.Import) error {
	for _, set := range g.imports {
		if set.Lookup(needed.Module, needed.Name) != nil {
			return nil
		}
	}
	memory, err := store.NewMemory(ctx, needed.Type.Memory)
	if err != nil {
		return err
	}
	set := new(tamarack.Imports)
	set.Define(needed.Module, needed.Name, memory)
	g.imports = append(g.imports, set)
	return nil
}

func (g *guest) instantiate(ctx context.Context, store *tamarack.Store) (*tamarack.Instance, error) {
	// The store stands in for the instance while the start function runs.
	guestKey.Set(store, g)
	instance, err := store.Instantiate(ctx, g.module, g.imports...)
	if err == nil {
		guestKey.Set(instance, g)
	}
	return instance, err
}

// explain replaces the outcome of the main thread if another ended it.
func (g *guest) explain(err error) error { return cmp.Or(g.threads.err(), err) }
