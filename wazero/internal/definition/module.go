// Package definition describes the functions and the memory of a compiled module in the
// terms of package api, and converts types and features between that and Tamarack.
package definition

import (
	"sync"
	"sync/atomic"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/host"
)

// A Module has the definitions of one guest or host module. Each is worked out when it is
// first asked for. A Module is safe for concurrent use.
type Module struct {
	name             string
	serial           uint32
	guest            *tamarack.Module // nil for a host module
	hostFuncs        []*host.Func
	memoryLimitPages uint32

	funcs   func() []function // by index
	linking func() *linking
	memory  func() *memory // nil if there is none
}

// linking holds the names under which a module imports and exports its items.
type linking struct {
	imports map[item]tamarack.Import
	exports map[item][]string
}

// An item is an entry of one of a module's index spaces.
type item struct {
	kind  wasm.ExternKind
	index uint32
}

// OfGuest returns the definitions of m, in a runtime that limits memories to so many pages.
func OfGuest(m *tamarack.Module, memoryLimitPages uint32) *Module {
	module := newModule(m.Names().Module())
	module.guest = m
	module.memoryLimitPages = memoryLimitPages
	register(module)
	return module
}

// OfHost returns the definitions of a host module, whose functions are indexed as in funcs.
func OfHost(name string, funcs []*host.Func) *Module {
	module := newModule(name)
	module.hostFuncs = funcs
	return module
}

var serials atomic.Uint32

func newModule(name string) *Module {
	m := &Module{name: name, serial: serials.Add(1)}
	m.funcs = sync.OnceValue(m.listFuncs)
	m.linking = sync.OnceValue(m.readLinking)
	m.memory = sync.OnceValue(m.findMemory)
	return m
}

func (m *Module) listFuncs() []function {
	funcs := make([]function, m.NumFuncs())
	for i := range funcs {
		funcs[i].entry = entry{module: m, item: item{wasm.ExternFunc, uint32(i)}}
	}
	return funcs
}

func (m *Module) readLinking() *linking {
	l := &linking{imports: map[item]tamarack.Import{}, exports: map[item][]string{}}
	for i, f := range m.hostFuncs {
		l.exports[item{wasm.ExternFunc, uint32(i)}] = []string{f.ExportName}
	}
	if m.guest == nil {
		return l
	}
	var counts [wasm.ExternTag + 1]uint32
	for _, imported := range m.guest.Imports() {
		kind := imported.Type.Kind
		l.imports[item{kind, counts[kind]}] = imported
		counts[kind]++
	}
	for _, export := range m.guest.Exports() {
		kind, index, _ := m.guest.ExportIndex(export.Name)
		exported := item{kind, index}
		l.exports[exported] = append(l.exports[exported], export.Name)
	}
	return l
}

// Name returns the name of a host module, or the one in a guest's name section.
func (m *Module) Name() string { return m.name }

// Serial returns a number that tells m from the other modules of the process.
func (m *Module) Serial() uint32 { return m.serial }

// Guest returns the module that m describes, or nil if that is a host module.
func (m *Module) Guest() *tamarack.Module { return m.guest }

// NumFuncs returns how many functions the module has, with those that it imports.
func (m *Module) NumFuncs() int {
	if m.guest == nil {
		return len(m.hostFuncs)
	}
	return m.guest.NumFuncs()
}

// NumImportedFuncs returns the index of the first function that the module defines.
func (m *Module) NumImportedFuncs() int {
	if m.guest == nil {
		return 0
	}
	return m.guest.NumImportedFuncs()
}

// Func returns the function with an index below NumFuncs. It is the same value each time.
func (m *Module) Func(index uint32) api.FunctionDefinition { return &m.funcs()[index] }

// ImportedFunctions lists the imported functions in order.
func (m *Module) ImportedFunctions() []api.FunctionDefinition {
	var imported []api.FunctionDefinition
	for index := range uint32(m.NumImportedFuncs()) {
		imported = append(imported, m.Func(index))
	}
	return imported
}

// ExportedFunctions returns the exported functions by name, in a new map.
func (m *Module) ExportedFunctions() map[string]api.FunctionDefinition {
	exported := map[string]api.FunctionDefinition{}
	for item, names := range m.linking().exports {
		if item.kind != wasm.ExternFunc {
			continue
		}
		for _, name := range names {
			exported[name] = m.Func(item.index)
		}
	}
	return exported
}

// Memory returns the module's memory, imported or its own, or nil if it has none.
func (m *Module) Memory() api.MemoryDefinition {
	if memory := m.memory(); memory != nil {
		return memory
	}
	return nil
}

// ImportedMemories lists the module's memory if that is imported.
func (m *Module) ImportedMemories() []api.MemoryDefinition {
	if _, imported := m.linking().imports[firstMemory]; imported {
		return []api.MemoryDefinition{m.Memory()}
	}
	return nil
}

// ExportedMemories returns the module's memory under each name that it is exported by, in a new map.
func (m *Module) ExportedMemories() map[string]api.MemoryDefinition {
	exported := map[string]api.MemoryDefinition{}
	for _, name := range m.linking().exports[firstMemory] {
		exported[name] = m.Memory()
	}
	return exported
}
