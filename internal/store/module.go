package store

import (
	"sync"

	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/wasm/validate"
	"github.com/tamarack/tamarack/wasm"
)

// A Module is a compiled module. It never changes, and stores share it.
type Module struct {
	*validate.Module
	Layout *layout.Context
	Code   Code
	// MainMemory is the memory exported as "memory", or else zero.
	MainMemory uint32
	Owner      any // the module as the public API shows it
}

// NewModule joins a module to its code.
func NewModule(m *validate.Module, code Code) *Module {
	module := &Module{Module: m, Layout: NewLayout(m), Code: code}
	for _, export := range m.Exports {
		if export.Kind == wasm.ExternMemory && export.Name == "memory" {
			module.MainMemory = export.Index
		}
	}
	return module
}

// NewLayout lays out the contexts of m's instances.
func NewLayout(m *validate.Module) *layout.Context {
	return layout.NewContext(layout.Counts{
		Memories:      uint32(len(m.MemoryTypes)),
		Tables:        uint32(len(m.TableTypes)),
		Globals:       uint32(len(m.GlobalTypes)),
		Tags:          uint32(len(m.TagTypes)),
		ImportedFuncs: m.Imported[wasm.ExternFunc],
		RefFuncs:      m.RefFuncs,
		RuntimeTypes:  m.RuntimeTypes,
	})
}

var emptyModule = sync.OnceValue(func() *Module {
	return NewModule(&validate.Module{Module: &wasm.Module{}}, nil)
})
