package portable

import (
	"bytes"
	"context"
	"slices"

	"github.com/tamarack/tamarack/internal/base/parallel"
	wasmbackend "github.com/tamarack/tamarack/internal/compiler/backend/wasm"
	"github.com/tamarack/tamarack/internal/compiler/legalize"
	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

type wasmWorker struct {
	worker
	*wasmUnit
	declared *wasmbackend.Module
	backend  wasmbackend.Backend
	code     *wasmbackend.Code
	err      error
}

// wasmPipeline compiles a portable function to wasm.
var wasmPipeline = pipeline[*wasmWorker]{costly: "reads of exceptions with long payloads", passes: []pass[*wasmWorker]{
	{"pointers", func(w *wasmWorker) { legalize.ResolvePointers(&w.f, w.Ptr) }, nil},
	{"resolve", func(w *wasmWorker) { w.Resolve(&w.f) }, (*wasmWorker).verifyIR},
	{"optimize", (*wasmWorker).optimizeForWasm, (*wasmWorker).verifyIR},
	{"shadow stack", func(w *wasmWorker) { w.ShadowStack(&w.f) }, (*wasmWorker).verifyIR},
	{"optimize frame", (*wasmWorker).optimizeForWasm, (*wasmWorker).verifyIR},
	{"offsets", func(w *wasmWorker) { legalize.FoldOffsets(&w.f, legalize.UnusedMemory) }, nil},
	{"overflows", func(w *wasmWorker) { w.NameOverflows(&w.f) }, nil},
	{"dead code", func(w *wasmWorker) { w.optimizer.RemoveDeadCode(&w.f) }, (*wasmWorker).verifyIR},
	{"back end", func(w *wasmWorker) { w.code, w.err = w.backend.Function(w.declared, w.Index[w.symbol], &w.f) }, nil},
}}

func (w *wasmWorker) optimizeForWasm() { w.optimize(opt.All&^opt.Expand | opt.Size) }

// compile fills in the bodies, once all else is declared.
func (u *wasmUnit) compile(ctx context.Context) error {
	wasmbackend.DeclareBlockTypes(&u.out)
	declared, err := validate.Declarations(&u.out)
	if err != nil {
		return beyondWasm(err)
	}
	shared := &wasmbackend.Module{Module: declared, Features: wasmbackend.SignExtension, Relocatable: u.Address == nil, NoWrap: u.isData}
	batch := newBatch(ctx, u.Module, u.defined, u.options.Check)
	u.relocs = make([][]wasmbackend.Reloc, len(u.defined))
	return parallel.Each(ctx, len(u.defined), func(w *wasmWorker, i int) error {
		w.wasmUnit, w.declared = u, shared
		if err := wasmPipeline.run(batch, w, u.defined[i]); err != nil {
			return err
		} else if w.err != nil {
			return verify.InSymbol(u.Module, u.Module.Symbols[w.symbol], "%v", w.err)
		}
		f := &u.out.Funcs[i]
		f.Locals, f.Body.Code, u.relocs[i] = slices.Clone(w.code.Locals), bytes.Clone(w.code.Body), slices.Clone(w.code.Relocs)
		return nil
	})
}

func (u *wasmUnit) isData(f *ssa.Func, base ssa.Value) bool {
	return f.Inst(base).Op == ssa.SymbolAddress && u.Module.Symbols[f.Inst(base).Index()].Kind == ssa.DataSymbol
}
