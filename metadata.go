package tamarack

import (
	"sync"

	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/wasm"
)

// NumFuncs returns how many functions the module has. Those that it imports have the
// first indices, and those that it defines follow.
func (m *Module) NumFuncs() int { return len(m.inner.FuncTypes) }

// NumImportedFuncs returns how many of its functions the module imports.
func (m *Module) NumImportedFuncs() int { return int(m.inner.Imported[wasm.ExternFunc]) }

// FuncType returns the type of the function with an index, or the zero DefType if there is none.
func (m *Module) FuncType(function uint32) DefType {
	if uint64(function) >= uint64(m.NumFuncs()) {
		return DefType{}
	}
	return DefType{m.inner.Canon[m.inner.FuncTypes[function]]}
}

// MemoryTypes lists the types of the module's memories by index, the imported ones first.
func (m *Module) MemoryTypes() []wasm.MemoryType {
	return append([]wasm.MemoryType(nil), m.inner.MemoryTypes...)
}

// StartFunc returns the index of the module's start function, if it has one.
func (m *Module) StartFunc() (function uint32, ok bool) { return m.inner.Start, m.inner.HasStart }

// ExportIndex returns what the module exports under a name, as a kind and an index
// among the module's items of that kind.
func (m *Module) ExportIndex(name string) (kind wasm.ExternKind, index uint32, ok bool) {
	export := m.exports[name]
	if export == nil {
		return 0, 0, false
	}
	return export.Kind, export.Index, true
}

// Names returns the names that the module's name section gives.
func (m *Module) Names() *Names { return &m.names }

// Names are the names in a module's name section, exactly as they stand there. They come
// from the guest, so unlike [Module.Name] and [Frame.Name] they are not safe to print.
// A name that is missing, or in a damaged part of the section, is empty.
//
// Each part of the section is read on first use. Names is safe for concurrent use.
type Names struct {
	module *validate.Module

	readFuncs, readLocals sync.Once
	funcs                 map[uint32]string
	locals                map[uint32]map[uint32]string // by function
}

// Module returns the name of the module itself.
func (n *Names) Module() string { return binary.ModuleName(n.module.Module) }

// Func returns the name of the function with an index.
func (n *Names) Func(function uint32) string {
	n.readFuncs.Do(func() { n.funcs = binary.FuncNames(n.module.Module) })
	return n.funcs[function]
}

// Local returns the name of a function's local. Its parameters are its first locals.
func (n *Names) Local(function, local uint32) string {
	n.readLocals.Do(func() { n.locals = binary.LocalNames(n.module.Module) })
	return n.locals[function][local]
}

// CodeOffset returns the frame's Offset counted from the start of the code section's
// content, which is how DWARF gives addresses.
func (f Frame) CodeOffset() uint32 { return f.Offset - f.Module.symbols.CodeStart() }
