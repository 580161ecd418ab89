package validate

import (
	"errors"
	"fmt"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// MemoryType holds a host's memory to the rules for a module's.
func MemoryType(t wasm.MemoryType) error {
	return hostDeclared(&wasm.Module{Memories: []wasm.MemoryType{t}})
}

// TableLimits holds the limits of a host's table to the rules for a module's.
func TableLimits(l wasm.Limits) error {
	return hostDeclared(&wasm.Module{Tables: []wasm.Table{{Type: wasm.TableType{Limits: l, Elem: wasm.FuncRef}}}})
}

func hostDeclared(m *wasm.Module) error {
	_, err := Declarations(m)
	if fault, ok := errors.AsType[*Error](err); ok {
		return fmt.Errorf("invalid type: %s", fault.Message)
	}
	return err
}
