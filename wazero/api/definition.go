package api

import (
	"fmt"

	"github.com/tetratelabs/wazero/internal/sealed"
)

// ExternType is the kind of an import or export, as the binary format writes it.
type ExternType = byte

// The kinds of imports and exports.
const (
	ExternTypeFunc ExternType = iota
	ExternTypeTable
	ExternTypeMemory
	ExternTypeGlobal
)

// The text format's keywords for those kinds.
const (
	ExternTypeFuncName   = "func"
	ExternTypeTableName  = "table"
	ExternTypeMemoryName = "memory"
	ExternTypeGlobalName = "global"
)

var externTypeNames = [...]string{
	ExternTypeFunc:   ExternTypeFuncName,
	ExternTypeTable:  ExternTypeTableName,
	ExternTypeMemory: ExternTypeMemoryName,
	ExternTypeGlobal: ExternTypeGlobalName,
}

// ExternTypeName returns the keyword for et, or its number in hexadecimal if it has none here.
func ExternTypeName(et ExternType) string {
	if int(et) >= len(externTypeNames) {
		return fmt.Sprintf("%#x", et)
	}
	return externTypeNames[et]
}

// ExportDefinition is what the definitions of functions and memories have in common.
// A definition belongs to a compiled module, so all its instances share it.
type ExportDefinition interface {
	// ModuleName returns the compiled module's own name, which may be empty and need not
	// be the name of any instance.
	ModuleName() string

	// Index returns the position among the module's items of this kind. Imports come first.
	Index() uint32

	// Import reports whether the item is imported, and if so from where. Either name may be empty.
	Import() (moduleName, name string, isImport bool)

	// ExportNames returns every name under which the module exports the item.
	ExportNames() []string

	sealed.Interface
}

// MemoryDefinition describes a memory. Sizes are in pages of 65,536 bytes.
type MemoryDefinition interface {
	ExportDefinition

	// Min returns the size at which the memory starts.
	Min() uint32

	// Max returns the size to which the memory may grow, and whether the module declares one.
	Max() (uint32, bool)

	sealed.Interface
}

// FunctionDefinition describes a function of a guest or of the host.
type FunctionDefinition interface {
	ExportDefinition

	// Name returns the function's name inside its module, which may be empty and may
	// differ from its export names.
	Name() string

	// DebugName returns the name that traces show: the module's name, a dot and the
	// function's name, as in "env.abort". A function without a name has "$" and its index.
	DebugName() string

	// GoFunction returns a host function's [GoFunction] or [GoModuleFunction], and nil for a guest's.
	GoFunction() any

	// ParamTypes returns the types of the parameters.
	ParamTypes() []ValueType

	// ParamNames returns a name for each parameter, or nil unless all have one.
	ParamNames() []string

	// ResultTypes returns the types of the results.
	ResultTypes() []ValueType

	// ResultNames returns a name for each result, or nil unless all have one.
	ResultNames() []string

	sealed.Interface
}

// CustomSection is a section of a module that has no meaning to its execution.
type CustomSection interface {
	// Name returns the section's name.
	Name() string

	// Data returns the bytes after the name.
	Data() []byte

	sealed.Interface
}
