package tamarack

import (
	"sync"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/runtime/store"
)

// An Extern is something that can be imported: a [*HostFunc], [*Func], [*Table],
// [*Memory], [*Global] or [*Tag]. Any store can import it, unless it is a table, a
// mutable global that holds a reference, or an unshared memory from an [Allocator] or in Go's heap.
// A call to a function of another store goes through Go, and is a call into that store.
type Extern interface {
	// Type returns the type with which the extern was made.
	Type() ExternType
	// resolve is called inside s. It fails with errOtherStore if s cannot use the extern as it is.
	resolve(s *store.Store) (store.Extern, error)
}

// Imports is a set of named externs, from which any number of modules can take
// what they import. Its zero value is empty. It is safe for concurrent use.
type Imports struct {
	mu      sync.RWMutex
	externs map[importName]Extern
	version atomic.Uint64 // zero while empty; else no other set ever has it
	data    attachments
	options instanceOptions
}

// instanceOptions apply to the instances that are made with a set of imports.
type instanceOptions struct {
	memory    atomic.Pointer[MemoryOptions]
	listening atomic.Pointer[listening]
}

var importVersions atomic.Uint64

func (im *Imports) currentVersion() uint64 {
	if im == nil {
		return 0
	}
	return im.version.Load()
}

type importName struct{ module, name string }

// Define gives an extern a name, in place of any that has it.
func (im *Imports) Define(module, name string, extern Extern) {
	im.mu.Lock()
	defer im.mu.Unlock()
	if im.externs == nil {
		im.externs = map[importName]Extern{}
	}
	im.externs[importName{module, name}] = extern
	im.version.Store(importVersions.Add(1))
}

// DefineInstance defines all exports of an instance under one module name.
func (im *Imports) DefineInstance(module string, in *Instance) {
	for _, export := range in.inner.Module.Exports {
		im.Define(module, export.Name, in.Export(export.Name))
	}
}

// Lookup returns the extern that has a name, or nil. A nil set is empty.
func (im *Imports) Lookup(module, name string) Extern {
	if im == nil {
		return nil
	}
	im.mu.RLock()
	defer im.mu.RUnlock()
	return im.externs[importName{module, name}]
}
