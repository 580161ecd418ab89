package portable

import (
	"bytes"
	"context"
	"slices"

	"github.com/tamarack/tamarack/internal/base/parallel"
	wasmbackend "github.com/tamarack/tamarack/internal/compiler/backend/wasm"
	"github.com/tamarack/tamarack/internal/compiler/legalize"
	"github.com/tamarack/tamarack/internal/compiler/pass"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// towardsWasm is the level of a function that is partly legalized.
const towardsWasm = ssa.Portable | ssa.Wasm

// wasmPipeline compiles a portable function to wasm. The optimizer runs before the stack frame
// is laid out, so that unused slots take no room, and again for the code that the frame adds.
var wasmPipeline = pass.Pipeline[*wasmWorker]{
	{Name: "legalize", Passes: []pass.Pass[*wasmWorker]{
		{Name: "copy", Run: (*wasmWorker).copySource, Leaves: towardsWasm, Unfinished: true},
		{Name: "pointers", Run: (*wasmWorker).resolvePointers, Leaves: towardsWasm, Unfinished: true},
		{Name: "resolve", Run: (*wasmWorker).resolve, Leaves: towardsWasm},
	}},
	{Name: "optimize", OptimizeFor: pass.Speed},
	{Name: "frame", Passes: []pass.Pass[*wasmWorker]{
		{Name: "shadow stack", Run: (*wasmWorker).addShadowStack, Leaves: ssa.Wasm},
	}},
	{Name: "optimize frame", OptimizeFor: pass.Speed},
	{Name: "prepare", Passes: []pass.Pass[*wasmWorker]{
		{Name: "offsets", Run: (*wasmWorker).foldOffsets, Leaves: ssa.Wasm},
		{Name: "overflows", Run: (*wasmWorker).nameOverflows, Leaves: ssa.Wasm},
		{Name: "dead code", Run: (*wasmWorker).removeDeadCode, Leaves: ssa.Wasm},
	}},
	{Name: pass.BackEnd, Passes: []pass.Pass[*wasmWorker]{
		{Name: "emit wasm", Run: (*wasmWorker).emit},
	}},
}

type wasmWorker struct {
	worker
	*wasmUnit
	declared *wasmbackend.Module
	backend  wasmbackend.Backend

	// The back end gives one of these.
	code    *wasmbackend.Code
	refusal error
}

func (w *wasmWorker) resolvePointers() { legalize.ResolvePointers(&w.Func, w.Ptr) }
func (w *wasmWorker) resolve()         { w.Resolve(&w.Func) }
func (w *wasmWorker) addShadowStack()  { w.ShadowStack(&w.Func) }
func (w *wasmWorker) foldOffsets()     { legalize.FoldOffsets(&w.Func, legalize.UnusedMemory) }
func (w *wasmWorker) nameOverflows()   { w.NameOverflows(&w.Func) }

func (w *wasmWorker) emit() {
	w.code, w.refusal = w.backend.Function(w.declared, w.Index[w.FuncIndex], &w.Func)
}

// compileBodies fills in the bodies of the functions, once all else is declared.
func (u *wasmUnit) compileBodies(ctx context.Context) error {
	wasmbackend.DeclareBlockTypes(&u.out)
	declarations, err := validate.Declarations(&u.out)
	if err != nil {
		return beyondWasm(err)
	}
	declared := &wasmbackend.Module{
		Module:      declarations,
		Features:    wasmbackend.SignExtension,
		Relocatable: u.Address == nil,
		NoWrap:      u.isData,
	}
	batch := newBatch(ctx, u.Module, u.defined, u.options.Verify, "reads of exceptions with long payloads")
	u.relocs = make([][]wasmbackend.Reloc, len(u.defined))
	return parallel.Each(ctx, len(u.defined), func(w *wasmWorker, i int) error {
		w.wasmUnit = u
		w.declared = declared
		symbol := u.defined[i]
		if err := w.compile(batch, symbol, func() error { return wasmPipeline.Run(w) }); err != nil {
			return err
		}
		if w.refusal != nil {
			return verify.InSymbol(u.Module, u.Module.Symbols[symbol], "%v", w.refusal)
		}
		u.out.Funcs[i].Locals = slices.Clone(w.code.Locals)
		u.out.Funcs[i].Body.Code = bytes.Clone(w.code.Body)
		u.relocs[i] = slices.Clone(w.code.Relocs)
		return nil
	})
}

// isData reports whether base is the address of data, to which an offset adds without wrapping.
func (u *wasmUnit) isData(f *ssa.Func, base ssa.Value) bool {
	inst := f.Inst(base)
	return inst.Op == ssa.SymbolAddress && u.Module.Symbols[inst.Index()].Kind == ssa.DataSymbol
}
