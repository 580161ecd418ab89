package store

import (
	"sync"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
)

// A Module is a compiled module. Stores share it.
type Module struct {
	*validate.Module
	Layout *layout.Context
	Code   Code
	// MainMemory is the memory exported as "memory", or else zero.
	MainMemory uint32
	// HidesTable says that Code never looks at table 0 and nothing else can, so
	// that instances leave it empty.
	HidesTable bool
	Owner      any // the module as the public API shows it

	template template
}

// NewModule joins a module to its code.
func NewModule(m *validate.Module, code Code) *Module {
	module := &Module{Module: m, Layout: layout.ContextOf(m), Code: code}
	for _, export := range m.Exports {
		if export.Kind == wasm.ExternMemory && export.Name == "memory" {
			module.MainMemory = export.Index
		}
	}
	return module
}

func (m *Module) hides(table uint32) bool { return m.HidesTable && table == 0 }

var emptyModule = sync.OnceValue(func() *Module {
	return NewModule(&validate.Module{Module: &wasm.Module{}}, nil)
})
