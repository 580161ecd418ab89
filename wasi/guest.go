package wasi

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"
	"weak"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/system/preview1"
)

// A guest is a module linked to a system: all that it takes to make the
// instance of a further thread.
type guest struct {
	// system is nil in spawned threads, so that they do not keep a forgotten one alive.
	system         *System
	process        *preview1.Process
	maxDescriptors int
	module         *tamarack.Module
	imports        []*tamarack.Imports
	threads        *threadGroup    // nil unless the module can spawn
	limits         tamarack.Limits // of each thread's store
	sharesMemory   bool
}

var guestKey tamarack.Key[*guest]

// newGuest prepares the imports of module, whose main thread will live in store. The
// threads that it spawns end with ctx, unless they are detached.
func (s *System) newGuest(ctx context.Context, detached bool, store *tamarack.Store, module *tamarack.Module,
	imports []*tamarack.Imports) (*guest, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, closedError{}
	}
	g := &guest{
		system:         s,
		process:        s.process,
		maxDescriptors: s.maxDescriptors,
		module:         module,
		imports:        append([]*tamarack.Imports{functions()}, imports...),
		limits:         store.Limits(),
	}
	for _, needed := range threadImports(module) {
		if isSpawn(needed) {
			g.threads = s.threadGroup(ctx, detached, store)
			continue
		}
		g.sharesMemory = true
		if err := g.supplyMemory(ctx, store, needed); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// threadGroup returns the group for a main thread in store. There is a new one at
// first, and after the stores of all earlier main threads have been closed. The caller
// holds mu.
func (s *System) threadGroup(ctx context.Context, detached bool, store *tamarack.Store) *threadGroup {
	if s.threads != nil && s.threads.addMain(store) {
		return s.threads
	}
	if s.threads == nil {
		s.spawned = new(sync.WaitGroup)
	}
	s.cleanup.Stop()
	if detached {
		ctx = context.WithoutCancel(ctx)
	}
	s.threads = newThreadGroup(ctx, s.maxThreads, s.spawned, store)
	// The group holds ctx, whose values may lead back to s.
	s.cleanup = runtime.AddCleanup(s, endForgotten, weak.Make(s.threads))
	return s.threads
}

// endForgotten ends the threads of a system that nobody can close any more. A group
// that has none may be gone already.
func endForgotten(group weak.Pointer[threadGroup]) {
	if threads := group.Value(); threads != nil {
		threads.end(nil)
	}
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
		return fmt.Errorf("shared memory: %w", err)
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

// explain returns the error of a spawned thread, if one has ended the guest, and otherwise
// err, the main thread's own.
func (g *guest) explain(err error) error { return cmp.Or(g.threads.err(), err) }
