package wasi

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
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
	functions      *tamarack.Imports   // WASI's own
	imports        []*tamarack.Imports // the host's, and any supplied memory
	supplied       []*tamarack.Memory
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
		functions:      functions(),
		imports:        slices.Clone(imports),
		limits:         store.Limits(),
	}
	for _, needed := range threadImports(module) {
		if isSpawn(needed) {
			g.threads = s.threadGroup(ctx, detached, store)
			continue
		}
		g.sharesMemory = true
		if err := g.supplyMemory(ctx, store, needed); err != nil {
			g.disownMemories()
			return nil, err
		}
	}
	return g, nil
}

// threadGroup returns the group for a main thread in store. There is a new one at
// first, and after closing the stores of all earlier main threads has ended the last one. The caller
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
	g.supplied = append(g.supplied, memory)
	set := new(tamarack.Imports)
	set.Define(needed.Module, needed.Name, memory)
	g.imports = append(g.imports, set)
	return nil
}

// disownMemories follows the making of the main thread's instance, or a failure to. The
// supplied memories then last as long as the instances that use them.
func (g *guest) disownMemories() {
	for _, memory := range g.supplied {
		memory.Disown()
	}
}

// allImports returns the sets for a new instance, which also tell its WASI calls whose they are.
func (g *guest) allImports() []*tamarack.Imports {
	identity := new(tamarack.Imports)
	guestKey.Set(identity, g)
	sets := make([]*tamarack.Imports, 0, len(g.imports)+2)
	sets = append(sets, g.functions)
	sets = append(sets, g.imports...)
	return append(sets, identity)
}

// instantiate makes the main thread's instance.
func (g *guest) instantiate(ctx context.Context, store *tamarack.Store) (*tamarack.Instance, error) {
	defer g.disownMemories()
	return store.Instantiate(ctx, g.module, g.allImports()...)
}

// explain returns the error of a spawned thread, if one has ended the guest, and otherwise
// err, the main thread's own.
func (g *guest) explain(err error) error { return cmp.Or(g.threads.err(), err) }
