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
	IsNative   bool   // Code is machine code, rather than the interpreter's
	Listened   string // stands for the set of functions that report their calls
	// HiddenTable, if set, lists the function at each index of table 0, or a number beyond them all
	// for null. Code never looks at that table and nothing else can, so instances leave it empty.
	HiddenTable []uint32
	Owner       any // the module as the public API shows it

	template template
}

// NewModule joins a module to its code.
func NewModule(m *validate.Module, context *layout.Context, code Code) *Module {
	module := &Module{Module: m, Layout: context, Code: code}
	for _, export := range m.Exports {
		if export.Kind == wasm.ExternMemory && export.Name == "memory" {
			module.MainMemory = export.Index
		}
	}
	return module
}

func (m *Module) hides(table uint32) bool { return m.HiddenTable != nil && table == 0 }

var emptyModule = sync.OnceValue(func() *Module {
	empty := &validate.Module{Module: &wasm.Module{}}
	return NewModule(empty, layout.ContextOf(empty), nil)
})
