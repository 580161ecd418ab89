package validate

import (
	"errors"
	"fmt"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// MemoryType checks the type of a memory that a host creates, by the rules for a module's.
func MemoryType(t wasm.MemoryType) error {
	return hostDeclared(&wasm.Module{Memories: []wasm.MemoryType{t}})
}

// TableLimits checks the limits of a table that a host creates, by the rules for a module's.
func TableLimits(l wasm.Limits) error {
	return hostDeclared(&wasm.Module{Tables: []wasm.Table{{Type: wasm.TableType{Limits: l, Elem: wasm.FuncRef}}}})
}

// hostDeclared checks a module made to hold one host type, and leaves the module out of the error.
func hostDeclared(m *wasm.Module) error {
	_, err := Declarations(m)
	if fault, ok := errors.AsType[*Error](err); ok {
		return fmt.Errorf("invalid type: %s", fault.Message)
	}
	return err
}
