// Package wazerotest has stand-ins for a module and its parts, made of plain Go values, for
// testing host functions and listeners without a guest.
package wazerotest

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/sealed"
	"github.com/tetratelabs/wazero/sys"
)

// Module is an api.Module and an experimental.InternalModule. It takes note of its functions,
// globals and memory the first time that one of them is asked for.
type Module struct {
	sealed.Type

	// ModuleName is the name of the module, and that in its definitions.
	ModuleName string
	// Functions are the functions, by index.
	Functions []*Function
	// Globals are the globals, by index.
	Globals []*Global
	// ExportMemory, unless nil, is the memory. It is exported as "memory".
	ExportMemory *Memory

	exit atomic.Pointer[sys.ExitError] // nil until the module is closed

	adoption sync.Once
	exports  exports
}

const memoryName = "memory"

// exports holds a module's parts by export name.
type exports struct {
	functions           map[string]api.Function
	functionDefinitions map[string]api.FunctionDefinition
	memoryDefinitions   map[string]api.MemoryDefinition
	globals             map[string]api.Global
}

// NewModule returns a module with the given memory, which may be nil, and functions.
func NewModule(memory *Memory, functions ...*Function) *Module {
	return &Module{ExportMemory: memory, Functions: functions}
}

// adopt tells the module's parts, once, that they belong to it. It returns the exported ones.
func (m *Module) adopt() *exports {
	e := &m.exports
	m.adoption.Do(func() {
		e.functions = map[string]api.Function{}
		e.functionDefinitions = map[string]api.FunctionDefinition{}
		for i, f := range m.Functions {
			f.owner = m
			f.index = uint32(i)
			for _, name := range f.ExportNames {
				e.functions[name] = f
				e.functionDefinitions[name] = f.Definition()
			}
		}
		e.memoryDefinitions = map[string]api.MemoryDefinition{}
		if m.ExportMemory != nil {
			m.ExportMemory.owner = m
			e.memoryDefinitions[memoryName] = m.ExportMemory.Definition()
		}
		e.globals = map[string]api.Global{}
		for _, g := range m.Globals {
			for _, name := range g.ExportNames {
				e.globals[name] = g
			}
		}
	})
	return e
}

// nameOf returns the name of a part's owner, which may be nil.
func nameOf(owner *Module) string {
	if owner == nil {
		return ""
	}
	return owner.ModuleName
}

// Name returns m.ModuleName.
func (m *Module) Name() string { return m.ModuleName }

// String returns the name as "module[name]".
func (m *Module) String() string { return "module[" + m.Name() + "]" }

// Memory returns m.ExportMemory, or nil.
func (m *Module) Memory() api.Memory {
	if m.ExportMemory == nil {
		return nil
	}
	m.adopt()
	return m.ExportMemory
}

// ExportedMemory returns the memory if name is "memory", and otherwise nil.
func (m *Module) ExportedMemory(name string) api.Memory {
	if name != memoryName {
		return nil
	}
	return m.Memory()
}

// ExportedMemoryDefinitions describes the memory, if there is one.
func (m *Module) ExportedMemoryDefinitions() map[string]api.MemoryDefinition {
	return m.adopt().memoryDefinitions
}

// NumFunction returns the number of functions.
func (m *Module) NumFunction() int { return len(m.Functions) }

// Function returns the function with index i.
func (m *Module) Function(i int) api.Function {
	m.adopt()
	return m.Functions[i]
}

// ExportedFunction returns the function that has name among its ExportNames, or nil.
func (m *Module) ExportedFunction(name string) api.Function { return m.adopt().functions[name] }

// ExportedFunctionDefinitions describes the exported functions, by export name.
func (m *Module) ExportedFunctionDefinitions() map[string]api.FunctionDefinition {
	return m.adopt().functionDefinitions
}

// NumGlobal returns the number of globals.
func (m *Module) NumGlobal() int { return len(m.Globals) }

// Global returns the global with index i.
func (m *Module) Global(i int) api.Global {
	m.adopt()
	return m.Globals[i]
}

// ExportedGlobal returns the global that has name among its ExportNames, or nil.
func (m *Module) ExportedGlobal(name string) api.Global { return m.adopt().globals[name] }

// Close is CloseWithExitCode with the code 0.
func (m *Module) Close(ctx context.Context) error { return m.CloseWithExitCode(ctx, 0) }

// CloseWithExitCode makes later calls fail. Only the first code counts.
func (m *Module) CloseWithExitCode(ctx context.Context, exitCode uint32) error {
	m.exit.CompareAndSwap(nil, sys.NewExitError(exitCode))
	return nil
}

// IsClosed reports whether the module has been closed.
func (m *Module) IsClosed() bool { return m.exit.Load() != nil }

// ExitStatus reports whether the module has been closed, and with which code.
func (m *Module) ExitStatus() (exitCode uint32, exited bool) {
	exit := m.exit.Load()
	if exit == nil {
		return 0, false
	}
	return exit.ExitCode(), true
}
