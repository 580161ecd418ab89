package validate

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
)

// A Module is a valid module with its index spaces spelled out, imports first.
// It is not changed after validation.
type Module struct {
	*wasm.Module
	Canon       []*canon.Type // by type index
	FuncTypes   []uint32      // type indices
	TableTypes  []wasm.TableType
	MemoryTypes []wasm.MemoryType
	GlobalTypes []wasm.GlobalType
	TagTypes    []uint32 // type indices
	// Imported counts the imports of each wasm.ExternKind.
	Imported [wasm.ExternTag + 1]uint32
	Usage
}

// Usage is what a module's function bodies do, taken together.
type Usage struct {
	Summaries []Summary // by defined function
	// TableAccessed marks the tables that an instruction other than an
	// indirect call names.
	TableAccessed []bool
	// RefFuncs lists, in order, the functions that a body names in ref.func.
	RefFuncs []uint32
	// RuntimeTypes lists, in order, the types that a body allocates, casts to
	// or expects in an indirect call.
	RuntimeTypes []uint32
	// CallSites counts the direct calls of each function, up to 255.
	CallSites []uint8
}

// A Summary is what one function body does.
type Summary uint8

// The facts in a Summary.
const (
	Calls     Summary = 1 << iota // any call, tail calls too
	TailCalls                     // any return_call form
	HasLoop
	HasTry // try_table or try
)

// Signature returns the type of the function with the given index.
func (m *Module) Signature(function uint32) *wasm.FuncType {
	return &m.Types[m.FuncTypes[function]].Func
}
