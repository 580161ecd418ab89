// Package table finds the functions in a guest's tables, which is how Go calls a function pointer.
package table

import (
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/instance"
)

// LookupFunction returns the function at an offset in one of a module's tables, exported or not. It
// panics where call_indirect would trap: if there is no such function, or it has other types.
func LookupFunction(
	module api.Module, tableIndex uint32, tableOffset uint32,
	expectedParamTypes, expectedResultTypes []api.ValueType,
) api.Function {
	return module.(*instance.Module).LookupFunction(tableIndex, tableOffset, expectedParamTypes, expectedResultTypes)
}
