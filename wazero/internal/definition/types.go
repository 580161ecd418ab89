package definition

import (
	"fmt"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"

	"github.com/tetratelabs/wazero/api"
)

// The value types that guests may use, but package api has no name for.
const (
	V128    api.ValueType = 0x7b
	Funcref api.ValueType = 0x70
	Exnref  api.ValueType = 0x69
)

var valTypes = map[api.ValueType]tamarack.ValType{
	api.ValueTypeI32:       tamarack.I32,
	api.ValueTypeI64:       tamarack.I64,
	api.ValueTypeF32:       tamarack.F32,
	api.ValueTypeF64:       tamarack.F64,
	api.ValueTypeExternref: tamarack.ExternRef,
	V128:                   tamarack.V128,
	Funcref:                tamarack.FuncRef,
	Exnref:                 tamarack.ExnRef,
}

// ValueType returns the code of t in the binary format. A reference has that of the
// nullable reference to its abstract type, so a typed function reference is a Funcref.
func ValueType(t tamarack.ValType) api.ValueType {
	abstract := t.Abstract()
	switch {
	case !abstract.IsRef():
		return api.ValueType(abstract)
	case abstract.Heap() == wasm.HeapNoExn:
		return Exnref
	}
	const codeBits = 0x7f // An abstract type is a negative number, whose code is its one byte of LEB128.
	return api.ValueType(abstract.Heap() & codeBits)
}

// ValueTypes is ValueType for each of a list. It returns nil for an empty one.
func ValueTypes(types []tamarack.ValType) []api.ValueType {
	if len(types) == 0 {
		return nil
	}
	converted := make([]api.ValueType, len(types))
	for i, t := range types {
		converted[i] = ValueType(t)
	}
	return converted
}

// FuncType returns the type of functions with a signature. It fails if a code is not that of a value type.
func FuncType(params, results []api.ValueType) (tamarack.DefType, error) {
	var lists [2][]tamarack.ValType
	for i, codes := range [...][]api.ValueType{params, results} {
		lists[i] = make([]tamarack.ValType, len(codes))
		for j, code := range codes {
			t, ok := valTypes[code]
			if !ok {
				return tamarack.DefType{}, fmt.Errorf("invalid value type: %#x", code)
			}
			lists[i][j] = t
		}
	}
	return tamarack.FuncType(lists[0], lists[1]), nil
}
