package portable

import (
	"context"
	"fmt"
	"slices"

	wasmbackend "github.com/tamarack/tamarack/internal/compiler/backend/wasm"
	"github.com/tamarack/tamarack/internal/compiler/legalize"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// WasmOptions choose the kind of wasm.
type WasmOptions struct {
	Ptr       ssa.Type // I32 or I64
	StackSize uint64   // of a linked module
	Verify    bool     // check the IR after every pass
}

// The names that clang's objects and wasm-ld agree on.
const (
	defaultOrigin    = "env"
	stackPointerName = "__stack_pointer"
	tableName        = "__indirect_function_table"
)

const pageSize = 1 << 16

// A wasmUnit is a module on its way to a linked module or an object.
type wasmUnit struct {
	legalize.Wasm
	options WasmOptions
	usage
	data *dataLayout

	out     wasm.Module
	types   map[string]uint32     // the indices in out.Types, by signatureKey
	defined []uint32              // the symbols of out.Funcs
	relocs  [][]wasmbackend.Reloc // of each of those, in an object
}

func newWasmUnit(m *ssa.Module, options WasmOptions) (*wasmUnit, error) {
	if err := legalize.CheckWasm(m, options.Ptr); err != nil {
		return nil, err
	}
	u := &wasmUnit{options: options, types: map[string]uint32{}}
	u.Wasm = legalize.Wasm{Module: extensible(m), Ptr: options.Ptr, TypeIndex: u.typeIndex}
	return u, checkReserved(m, stackPointerName, tableName)
}

func (u *wasmUnit) limits(least uint64) wasm.Limits {
	return wasm.Limits{Min: least, Is64: u.Ptr == ssa.I64}
}

// typeIndex declares a type if it is new. The workers call it too, but by then declare has
// seen every signature, so they only read.
func (u *wasmUnit) typeIndex(signature ssa.Signature) uint32 {
	key := u.signatureKey(signature)
	if index, known := u.types[key]; known {
		return index
	}
	index := uint32(len(u.out.Types))
	t := wasm.FuncType{Params: u.valTypes(signature.Params), Results: u.valTypes(signature.Results)}
	u.out.Types = append(u.out.Types, wasm.DefType{Kind: wasm.FuncKind, Final: true, Func: t})
	u.types[key] = index
	return index
}

// signatureKey is equal for signatures that are the same wasm type.
func (u *wasmUnit) signatureKey(signature ssa.Signature) string {
	var key []byte
	for _, types := range [...][]ssa.Type{signature.Params, signature.Results} {
		for _, t := range types {
			if t == ssa.Ptr {
				t = u.Ptr
			}
			key = append(key, byte(t))
		}
		key = append(key, byte(ssa.Void))
	}
	return string(key)
}

func (u *wasmUnit) valTypes(types []ssa.Type) []wasm.ValType {
	converted := make([]wasm.ValType, len(types))
	for i, t := range types {
		converted[i] = u.ValType(t)
	}
	return converted
}

var externKinds = [...]wasm.ExternKind{
	ssa.FuncSymbol: wasm.ExternFunc, ssa.GlobalSymbol: wasm.ExternGlobal, ssa.TagSymbol: wasm.ExternTag,
}

// declare gives each function, global and tag that is in use its index. The stack
// pointer is a global like any other.
func (u *wasmUnit) declare(stackPointer *ssa.Symbol) {
	if u.stack {
		u.used = append(u.used, true)
		u.Module.Add(stackPointer)
	}
	u.Index = make([]uint32, len(u.Module.Symbols))
	var counts [len(externKinds)]uint32
	for _, imports := range [...]bool{true, false} { // wasm numbers the imports first
		for i, s := range u.Module.Symbols {
			hasIndex := u.used[i] && s.Kind != ssa.DataSymbol
			isImport := s.Linkage == ssa.Imported
			if hasIndex && isImport == imports {
				u.Index[i] = counts[s.Kind]
				counts[s.Kind]++
				u.declareSymbol(uint32(i), s)
			}
		}
	}
	if u.stack {
		u.StackPointer = u.Index[len(u.Index)-1]
	}
	for _, signature := range u.indirect {
		u.typeIndex(signature)
	}
}

func (u *wasmUnit) declareSymbol(symbol uint32, s *ssa.Symbol) {
	entry := wasm.Import{Module: defaultOrigin, Name: s.Name, Kind: externKinds[s.Kind]}
	if s.Origin != nil {
		entry.Module, entry.Name = s.Origin[0], s.Origin[1]
	}
	if s.Kind == ssa.GlobalSymbol {
		entry.Global = wasm.GlobalType{Type: u.ValType(s.Type), Mutable: !s.ReadOnly}
	} else {
		signature := s.Signature
		if s.Variadic { // it takes the address of the extra arguments
			signature.Params = append(slices.Clip(signature.Params), ssa.Ptr)
		}
		entry.Type = u.typeIndex(signature)
	}
	switch {
	case s.Linkage == ssa.Imported:
		u.out.Imports = append(u.out.Imports, entry)
	case s.Kind == ssa.FuncSymbol:
		u.out.Funcs = append(u.out.Funcs, wasm.Func{Type: entry.Type})
		u.defined = append(u.defined, symbol)
	case s.Kind == ssa.GlobalSymbol:
		u.out.Globals = append(u.out.Globals, wasm.Global{Type: entry.Global, Init: u.constant(s.Type, s.Bits)})
	default:
		u.out.Tags = append(u.out.Tags, entry.Type)
	}
}

var constantOps = map[wasm.ValType]wasm.Op{
	wasm.I32: wasm.OpI32Const, wasm.I64: wasm.OpI64Const, wasm.F32: wasm.OpF32Const, wasm.F64: wasm.OpF64Const,
	wasm.V128: wasm.OpV128Const, wasm.ExternRef: wasm.OpRefNull,
}

func (u *wasmUnit) constant(t ssa.Type, bits [2]uint64) wasm.Expr {
	in := wasm.Instr{Op: constantOps[u.ValType(t)], Type: u.ValType(t), Value: bits[0], High: bits[1]}
	if in.Op == wasm.OpI32Const {
		in.Value = uint64(uint32(in.Value))
	}
	return wasm.Expr{Code: append(binary.AppendInstr(nil, &in), byte(wasm.OpEnd))}
}

// pointer returns the constant expression for an address.
func (u *wasmUnit) pointer(address uint64) wasm.Expr { return u.constant(ssa.Ptr, [2]uint64{address}) }

// memoryUpTo returns the type of a memory that holds the addresses below end.
func (u *wasmUnit) memoryUpTo(end uint64) wasm.MemoryType {
	return wasm.MemoryType{Limits: u.limits(alignUp(end, pageSize) / pageSize)}
}

// encode returns the module in the binary format, and decoded again.
func (u *wasmUnit) encode(ctx context.Context) ([]byte, *wasm.Module, error) {
	encoded := binary.Encode(&u.out)
	decoded, err := binary.Decode(encoded)
	if err == nil {
		_, err = validate.Validate(ctx, decoded)
	}
	if err != nil && ctx.Err() == nil {
		err = beyondWasm(err)
	}
	return encoded, decoded, err
}

// beyondWasm explains why our own output is not valid: it exceeds a limit that engines set,
// such as that on the number of functions.
func beyondWasm(err error) error {
	return &verify.Error{Message: fmt.Sprintf("engines would refuse the wasm module: %v", err)}
}
