// Package instance implements api.Module, and what one gives access to, on Tamarack's instances.
//
// A Code is a compiled guest, which runtimes may share. A Template adds one runtime's settings to
// that, or describes a host module. A Registry makes a Module from a Template, and keeps the open ones.
//
// A host module is no instance of Tamarack's, only a set of host functions. A guest is an instance
// in a store whose calls take turns. It has that store to itself unless it imports from another
// guest, so modules that have nothing to do with each other run in parallel.
//
// Read template.go, registry.go and link.go for the making of a module, and module.go for its life.
// function.go makes calls into a guest, and hostfunc.go those out of it.
package instance

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/tamarack/tamarack"

	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/internal/ctxkey"
	"github.com/tetratelabs/wazero/internal/definition"
	"github.com/tetratelabs/wazero/internal/host"
	"github.com/tetratelabs/wazero/internal/listen"
)

// Settings are those of a runtime that its modules need.
type Settings struct {
	MemoryLimitPages   uint32
	CapacityFromMax    bool
	DebugInfo          bool
	CloseOnContextDone bool
}

// MemoryOptions returns those for a module that is instantiated with ctx.
func (s Settings) MemoryOptions(ctx context.Context) tamarack.MemoryOptions {
	options := tamarack.MemoryOptions{Views: true, Unmoving: s.CapacityFromMax}
	options.MaxSize = max(uint64(s.MemoryLimitPages)*pageSize, 1) // Zero would mean no limit.
	if given, ok := ctx.Value(ctxkey.Allocator{}).(experimental.MemoryAllocator); ok {
		options.Allocator = allocator{given, s.CapacityFromMax}
	}
	return options
}

// A Code is a compiled guest, with what is worked out once for all of its instances.
type Code struct {
	Module  *tamarack.Module
	imports []tamarack.Import
	sources []string // the modules that it imports from, each once
	shapes  sync.Map // from tamarack.DefType to shape
}

// NewCode prepares m for instantiating.
func NewCode(m *tamarack.Module) *Code {
	code := &Code{Module: m, imports: m.Imports()}
	seen := map[string]bool{}
	for _, imported := range code.imports {
		if !seen[imported.Module] {
			seen[imported.Module] = true
			code.sources = append(code.sources, imported.Module)
		}
	}
	return code
}

// A Template is all that instances of one compiled module have in common.
type Template struct {
	Definitions *definition.Module
	listeners   *listen.Set // nil if no function has one

	// A guest has these.
	code     *Code
	settings Settings
	lastLink atomic.Pointer[hostLink]

	hostFuncs map[string]*hostFunc // of a host module, by export name
}

// OfGuest returns the template of a guest. The factory may be nil.
func OfGuest(code *Code, settings Settings, listeners experimental.FunctionListenerFactory) *Template {
	t := &Template{Definitions: definition.OfGuest(code.Module, settings.MemoryLimitPages), code: code, settings: settings}
	t.listeners = listen.New(t.Definitions, listeners, listenerView{})
	return t
}

// OfHost returns the template of a host module. The factory may be nil.
func OfHost(name string, funcs []*host.Func, listeners experimental.FunctionListenerFactory) *Template {
	t := &Template{Definitions: definition.OfHost(name, funcs), hostFuncs: make(map[string]*hostFunc, len(funcs))}
	t.listeners = listen.New(t.Definitions, listeners, listenerView{})
	all := make([]hostFunc, len(funcs))
	for i, f := range funcs {
		all[i] = hostFunc{Func: f, template: t, index: uint32(i)}
		t.hostFuncs[f.ExportName] = &all[i]
	}
	return t
}

func (t *Template) isHost() bool { return t.code == nil }
