package build

import (
	"bytes"
	"context"
	"slices"

	backend "github.com/tamarack/tamarack/internal/backend/wasm"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/ir/verify"
	"github.com/tamarack/tamarack/internal/opt"
	"github.com/tamarack/tamarack/internal/parallel"
	"github.com/tamarack/tamarack/internal/target"
	"github.com/tamarack/tamarack/internal/wasm/validate"
)

type wasmWorker struct {
	worker
	*wasmUnit
	declared *backend.Module
	backend  backend.Backend
	code     *backend.Code
	err      error
}

// wasmPipeline compiles a portable function to wasm.
var wasmPipeline = pipeline[*wasmWorker]{costly: "reads of exceptions with long payloads", passes: []pass[*wasmWorker]{
	{"pointers", func(w *wasmWorker) { target.ResolvePointers(&w.f, w.Ptr) }, nil},
	{"resolve", func(w *wasmWorker) { w.Resolve(&w.f) }, (*wasmWorker).verifyIR},
	{"optimize", (*wasmWorker).optimizeForWasm, (*wasmWorker).verifyIR},
	{"shadow stack", func(w *wasmWorker) { w.ShadowStack(&w.f) }, (*wasmWorker).verifyIR},
	{"optimize frame", (*wasmWorker).optimizeForWasm, (*wasmWorker).verifyIR},
	{"offsets", func(w *wasmWorker) { target.FoldOffsets(&w.f, target.UnusedMemory) }, nil},
	{"overflows", func(w *wasmWorker) { w.NameOverflows(&w.f) }, nil},
	{"dead code", func(w *wasmWorker) { w.optimizer.RemoveDeadCode(&w.f) }, (*wasmWorker).verifyIR},
	{"back end", func(w *wasmWorker) { w.code, w.err = w.backend.Function(w.declared, w.Index[w.symbol], &w.f) }, nil},
}}

func (w *wasmWorker) optimizeForWasm() { w.optimize(opt.All&^opt.Expand | opt.Size) }

// compile fills in the bodies, once all else is declared.
func (u *wasmUnit) compile(ctx context.Context) error {
	backend.DeclareBlockTypes(&u.out)
	declared, err := validate.Declarations(&u.out)
	if err != nil {
		return beyondWasm(err)
	}
	shared := &backend.Module{Module: declared, Features: backend.SignExtension, Relocatable: u.Address == nil, NoWrap: u.isData}
	batch := newBatch(ctx, u.Module, u.defined, u.options.Check)
	u.relocs = make([][]backend.Reloc, len(u.defined))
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

func (u *wasmUnit) isData(f *ir.Func, base ir.Value) bool {
	return f.Inst(base).Op == ir.SymbolAddress && u.Module.Symbols[f.Inst(base).Index()].Kind == ir.DataSymbol
}
