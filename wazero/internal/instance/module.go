package instance

import (
	"container/list"
	"context"
	"errors"
	"sync/atomic"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/sealed"
	"github.com/tetratelabs/wazero/internal/system"
	"github.com/tetratelabs/wazero/sys"
)

// A Module implements api.Module and experimental.InternalModule.
type Module struct {
	sealed.Type
	template *Template
	registry *Registry
	name     string
	exit     atomic.Pointer[sys.ExitError] // nil while it is open

	// These are nil for a host module. The instance is set before any other code can see m.
	instance *tamarack.Instance
	link     *link
	system   *system.Context

	memory atomic.Pointer[memory] // nil until it is asked for

	// The registry's lock guards these.
	listing  *list.Element
	farewell farewell
}

// Of returns the module that has imported the host function of a call.
func Of(c *tamarack.Caller) *Module {
	m := moduleKey.Get(c)
	if m.instance == nil { // Its start section is running.
		m.instance = c.Instance()
	}
	return m
}

// Name implements api.Module.
func (m *Module) Name() string { return m.name }

func (m *Module) String() string { return "Module[" + m.name + "]" }

// System returns the module's view of the outside world.
func (m *Module) System() *system.Context { return m.system }

// IsClosed implements api.Module.
func (m *Module) IsClosed() bool { return m.exit.Load() != nil }

// Close implements api.Module.
func (m *Module) Close(ctx context.Context) error { return m.close(ctx, 0) }

// CloseWithExitCode implements api.Module. This is how a guest exits, after which its host may
// want to read what it has left in its memory.
func (m *Module) CloseWithExitCode(ctx context.Context, exitCode uint32) error {
	if !m.IsClosed() {
		m.Memory()
	}
	return m.close(ctx, exitCode)
}

func (m *Module) close(ctx context.Context, exitCode uint32) error {
	if !m.exit.CompareAndSwap(nil, sys.NewExitError(exitCode)) {
		return nil
	}
	onClose := m.registry.remove(m)
	if onClose.notifier != nil {
		onClose.notifier.CloseNotify(ctx, exitCode)
	}
	var errs [3]error
	if m.instance != nil {
		errs[0] = m.instance.Close()
	}
	if m.system != nil {
		errs[1] = m.system.Close()
	}
	if onClose.owned != nil {
		errs[2] = onClose.owned.Close(ctx)
	}
	return errors.Join(errs[:]...)
}

// Memory implements api.Module.
func (m *Module) Memory() api.Memory {
	if known := m.memory.Load(); known != nil {
		return known
	}
	if m.instance == nil {
		return nil
	}
	inner := m.instance.MainMemory()
	if inner == nil {
		return nil
	}
	// A view keeps the content for the user. A memory that nobody has asked for goes straight to the next instance.
	wrapped := &memory{inner: inner, definition: m.memoryDefinition()}
	if _, err := inner.View(); err != nil {
		return wrapped // It is empty, until another call finds room for a view.
	}
	m.memory.CompareAndSwap(nil, wrapped)
	return m.memory.Load()
}

func (m *Module) memoryDefinition() api.MemoryDefinition {
	if m.link != nil && m.link.memory != nil {
		return m.link.memory
	}
	return m.template.Definitions.Memory()
}

// exports reports whether m is a guest that exports something of a kind under a name.
func (m *Module) exports(name string, want wasm.ExternKind) bool {
	if m.template.isHost() {
		return false
	}
	kind, _, ok := m.template.code.Module.ExportIndex(name)
	return ok && kind == want
}

// ExportedMemory implements api.Module.
func (m *Module) ExportedMemory(name string) api.Memory {
	if !m.exports(name, wasm.ExternMemory) {
		return nil
	}
	return m.Memory()
}

// ExportedMemoryDefinitions implements api.Module.
func (m *Module) ExportedMemoryDefinitions() map[string]api.MemoryDefinition {
	definitions := m.template.Definitions.ExportedMemories()
	for name := range definitions {
		definitions[name] = m.memoryDefinition()
	}
	return definitions
}

// ExportedFunction implements api.Module.
func (m *Module) ExportedFunction(name string) api.Function {
	if m.template.isHost() {
		panic("calling ExportedFunction is forbidden on host modules. See the note on ExportedFunction interface")
	}
	inner, ok := m.instance.Export(name).(*tamarack.Func)
	if !ok {
		return nil
	}
	return m.newFunction(inner)
}

// ExportedFunctionDefinitions implements api.Module.
func (m *Module) ExportedFunctionDefinitions() map[string]api.FunctionDefinition {
	return m.template.Definitions.ExportedFunctions()
}

// ExportedGlobal implements api.Module.
func (m *Module) ExportedGlobal(name string) api.Global {
	if !m.exports(name, wasm.ExternGlobal) {
		return nil
	}
	g := global{m.instance.Export(name).(*tamarack.Global)}
	if g.inner.Type().Mutable {
		return mutableGlobal{global: g}
	}
	return g
}

// NumGlobal implements experimental.InternalModule.
func (m *Module) NumGlobal() int {
	if m.instance == nil {
		return 0
	}
	return m.instance.NumGlobals()
}

// Global implements experimental.InternalModule.
func (m *Module) Global(index int) api.Global {
	if index < 0 || index >= m.NumGlobal() {
		panic("global index out of range")
	}
	return global{m.instance.InspectGlobal(index)}
}
