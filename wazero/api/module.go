package api

import (
	"context"
	"fmt"

	"github.com/tetratelabs/wazero/internal/sealed"
)

// Closer is something that holds resources until it is closed.
type Closer interface {
	// Close releases the resources. It reads only values from the context, so it works
	// with one that is done.
	Close(context.Context) error
}

// Module is an instance of a compiled module. It is closed with its runtime at the latest.
type Module interface {
	fmt.Stringer

	// Name returns the name by which other modules import from this one.
	Name() string

	// Memory returns the module's memory, exported or not, or nil if it has none.
	Memory() Memory

	// ExportedFunction returns the function exported as name, or nil. On a host module it
	// panics, since a host function needs a guest as its caller.
	ExportedFunction(name string) Function

	// ExportedFunctionDefinitions describes the exported functions, by export name.
	ExportedFunctionDefinitions() map[string]FunctionDefinition

	// ExportedMemory returns the memory exported as name, or nil.
	ExportedMemory(name string) Memory

	// ExportedMemoryDefinitions describes the exported memories, by export name.
	ExportedMemoryDefinitions() map[string]MemoryDefinition

	// ExportedGlobal returns the global exported as name, or nil.
	ExportedGlobal(name string) Global

	// CloseWithExitCode closes the module and frees its name, even if it returns an error,
	// such as one from closing a file. Calls into the module then fail with a
	// *sys.ExitError that holds exitCode. A host function may close its caller.
	CloseWithExitCode(ctx context.Context, exitCode uint32) error

	// Closer's Close is CloseWithExitCode with the code 0.
	Closer

	// IsClosed reports whether the module is closed. Besides the host, a guest that exits
	// closes it, and so does a done context if the runtime has WithCloseOnContextDone.
	IsClosed() bool

	sealed.Interface
}

// Global is a global variable of a [Module]. One that can change is also a [MutableGlobal].
type Global interface {
	fmt.Stringer

	// Type returns the type of the value.
	Type() ValueType

	// Get returns the value, encoded as [ValueType] says.
	Get() uint64
}

// MutableGlobal is a [Global] that can change.
type MutableGlobal interface {
	Global

	// Set stores v, which is encoded as [ValueType] says.
	Set(v uint64)

	sealed.Interface
}
