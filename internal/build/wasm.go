package build

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	backend "github.com/tamarack/tamarack/internal/backend/wasm"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/opt"
	"github.com/tamarack/tamarack/internal/target"
	"github.com/tamarack/tamarack/internal/wasm"
	"github.com/tamarack/tamarack/internal/wasm/binary"
	"github.com/tamarack/tamarack/internal/wasm/validate"
)

// WasmOptions choose the kind of wasm.
type WasmOptions struct {
	Ptr       ir.Type // I32 or I64
	StackSize uint64  // of a linked module
	Check     bool    // verify the IR after every pass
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
	target.Wasm
	options WasmOptions
	usage
	images []image

	out     wasm.Module
	types   map[string]uint32
	defined []uint32          // the symbols of out.Funcs
	relocs  [][]backend.Reloc // of each of those, in an object
}

func newWasmUnit(m *ir.Module, options WasmOptions) (*wasmUnit, error) {
	if err := target.CheckWasm(m, options.Ptr); err != nil {
		return nil, err
	}
	u := &wasmUnit{options: options, types: map[string]uint32{}}
	u.Wasm = target.Wasm{Module: extensible(m), Ptr: options.Ptr, TypeIndex: u.typeIndex}
	return u, checkReserved(m, stackPointerName, tableName)
}

func (u *wasmUnit) limits(least uint64) wasm.Limits {
	return wasm.Limits{Min: least, Is64: u.Ptr == ir.I64}
}

// typeIndex declares a type if it is new, which by the time of compile none is.
func (u *wasmUnit) typeIndex(signature ir.Signature) uint32 {
	var t wasm.FuncType
	for _, param := range signature.Params {
		t.Params = append(t.Params, u.ValType(param))
	}
	for _, result := range signature.Results {
		t.Results = append(t.Results, u.ValType(result))
	}
	index, known := u.types[t.String()]
	if !known {
		index = uint32(len(u.out.Types))
		u.types[t.String()], u.out.Types = index, append(u.out.Types, wasm.DefType{Kind: wasm.FuncKind, Final: true, Func: t})
	}
	return index
}

var externKinds = [...]wasm.ExternKind{
	ir.FuncSymbol: wasm.ExternFunc, ir.GlobalSymbol: wasm.ExternGlobal, ir.TagSymbol: wasm.ExternTag,
}

// declare gives each function, global and tag that is in use its index. The stack
// pointer is a global like any other.
func (u *wasmUnit) declare(stackPointer *ir.Symbol) {
	if u.stack {
		u.used = append(u.used, true)
		u.Module.Add(stackPointer)
	}
	u.Index = make([]uint32, len(u.Module.Symbols))
	var counts [len(externKinds)]uint32
	for _, imports := range [...]bool{true, false} {
		for i, s := range u.Module.Symbols {
			if u.used[i] && s.Kind != ir.DataSymbol && (s.Linkage == ir.Imported) == imports {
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

func (u *wasmUnit) declareSymbol(symbol uint32, s *ir.Symbol) {
	entry := wasm.Import{Module: defaultOrigin, Name: s.Name, Kind: externKinds[s.Kind]}
	if s.Origin != nil {
		entry.Module, entry.Name = s.Origin[0], s.Origin[1]
	}
	switch signature := s.Signature; {
	case s.Kind == ir.GlobalSymbol:
		entry.Global = wasm.GlobalType{Type: u.ValType(s.Type), Mutable: !s.ReadOnly}
	case s.Variadic:
		signature.Params = append(slices.Clip(signature.Params), ir.Ptr)
		fallthrough
	default:
		entry.Type = u.typeIndex(signature)
	}
	switch {
	case s.Linkage == ir.Imported:
		u.out.Imports = append(u.out.Imports, entry)
	case s.Kind == ir.FuncSymbol:
		u.out.Funcs, u.defined = append(u.out.Funcs, wasm.Func{Type: entry.Type}), append(u.defined, symbol)
	case s.Kind == ir.GlobalSymbol:
		u.out.Globals = append(u.out.Globals, wasm.Global{Type: entry.Global, Init: u.constant(s.Type, s.Bits)})
	default:
		u.out.Tags = append(u.out.Tags, entry.Type)
	}
}

var constantOps = map[wasm.ValType]wasm.Op{
	wasm.I32: wasm.OpI32Const, wasm.I64: wasm.OpI64Const, wasm.F32: wasm.OpF32Const, wasm.F64: wasm.OpF64Const,
	wasm.V128: wasm.OpV128Const, wasm.ExternRef: wasm.OpRefNull,
}

func (u *wasmUnit) constant(t ir.Type, bits [2]uint64) wasm.Expr {
	in := wasm.Instr{Op: constantOps[u.ValType(t)], Type: u.ValType(t), Value: bits[0], High: bits[1]}
	if in.Op == wasm.OpI32Const {
		in.Value = uint64(uint32(in.Value))
	}
	return wasm.Expr{Code: append(binary.AppendInstr(nil, &in), byte(wasm.OpEnd))}
}

type wasmWorker struct {
	worker
	*wasmUnit
	declared *backend.Module
	backend  backend.Backend
	code     *backend.Code
	err      error
}

// wasmPipeline compiles a portable function to wasm.
var wasmPipeline = []pass[*wasmWorker]{
	{"pointers", func(w *wasmWorker) { target.ResolvePointers(&w.f, w.Ptr) }, nil},
	{"resolve", func(w *wasmWorker) { w.Resolve(&w.f) }, (*wasmWorker).verifyIR},
	{"optimize", (*wasmWorker).optimizeForWasm, (*wasmWorker).verifyIR},
	{"shadow stack", func(w *wasmWorker) { w.ShadowStack(&w.f) }, (*wasmWorker).verifyIR},
	{"optimize frame", (*wasmWorker).optimizeForWasm, (*wasmWorker).verifyIR},
	{"offsets", func(w *wasmWorker) { target.FoldOffsets(&w.f, target.UnusedMemory) }, nil},
	{"overflows", func(w *wasmWorker) { w.NameOverflows(&w.f) }, nil},
	{"dead code", func(w *wasmWorker) { w.optimizer.RemoveDeadCode(&w.f) }, (*wasmWorker).verifyIR},
	{"back end", func(w *wasmWorker) { w.code, w.err = w.backend.Function(w.declared, w.Index[w.symbol], &w.f) }, nil},
}

func (w *wasmWorker) optimizeForWasm() { w.optimize(opt.All&^opt.Expand | opt.Size) }

// compile fills in the bodies, once all else is declared.
func (u *wasmUnit) compile(ctx context.Context) error {
	backend.DeclareBlockTypes(&u.out)
	declared, err := validate.Declarations(&u.out)
	if err != nil {
		return beyondWasm(err)
	}
	shared := &backend.Module{Module: declared, Features: backend.SignExtension, Relocatable: u.Address == nil, NoWrap: u.isData}
	codes := make([]backend.Code, len(u.defined))
	err = inParallel(ctx, len(u.defined), func() func(int) error {
		w := &wasmWorker{wasmUnit: u, declared: shared}
		return func(i int) error {
			w.begin(u.Module, u.defined[i])
			if err := run(w, w.f.Name, wasmPipeline, u.options.Check); err != nil {
				return err
			} else if w.err != nil {
				return fmt.Errorf("function %q: %w", w.f.Name, w.err)
			}
			codes[i] = backend.Code{Locals: slices.Clone(w.code.Locals), Body: bytes.Clone(w.code.Body), Relocs: slices.Clone(w.code.Relocs)}
			return nil
		}
	})
	for i, code := range codes {
		u.out.Funcs[i].Locals, u.out.Funcs[i].Body.Code, u.relocs = code.Locals, code.Body, append(u.relocs, code.Relocs)
	}
	return err
}

func (u *wasmUnit) isData(f *ir.Func, base ir.Value) bool {
	return f.Inst(base).Op == ir.SymbolAddress && u.Module.Symbols[f.Inst(base).Aux].Kind == ir.DataSymbol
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

// beyondWasm explains a fault in our own output, which has passed a limit of
// engines, such as that on locals.
func beyondWasm(err error) error { return fmt.Errorf("engines would refuse the wasm module: %w", err) }
