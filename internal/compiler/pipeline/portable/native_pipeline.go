package portable

import (
	"github.com/tamarack/tamarack/internal/compiler/legalize"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/regalloc"
	"github.com/tamarack/tamarack/internal/compiler/machine/regalloc/check"
	"github.com/tamarack/tamarack/internal/compiler/pass"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/ssa"
)

// towardsNative is the level of a function that is partly legalized.
const towardsNative = ssa.Portable | ssa.Native

// nativePipeline compiles a portable function to machine code with C's calling convention.
var nativePipeline = pass.Pipeline[*nativeWorker]{
	{Name: "legalize", Passes: []pass.Pass[*nativeWorker]{
		{Name: "copy", Run: (*nativeWorker).copySource, Leaves: towardsNative, Unfinished: true},
		{Name: "pointers", Run: (*nativeWorker).resolvePointers, Leaves: towardsNative, Unfinished: true},
		{Name: "exceptions", Run: (*nativeWorker).lowerExceptions, Leaves: towardsNative, Unfinished: true},
		{Name: "resolve", Run: (*nativeWorker).resolve, Leaves: ssa.Native},
	}},
	{Name: "optimize", OptimizeFor: pass.Speed},
	{Name: "prepare", Passes: []pass.Pass[*nativeWorker]{
		{Name: "offsets", Run: (*nativeWorker).foldOffsets, Leaves: ssa.Native},
		{Name: "stack maps", Run: (*nativeWorker).placeExtras, Leaves: ssa.Native},
		{Name: "dead code", Run: (*nativeWorker).removeDeadCode, Leaves: ssa.Native},
	}},
	{Name: pass.BackEnd, Passes: []pass.Pass[*nativeWorker]{
		{Name: "references", Run: (*nativeWorker).payForReferences},
		{Name: "select", Run: (*nativeWorker).selectInstructions},
		{Name: "allocate", Run: (*nativeWorker).allocate, Verify: (*nativeWorker).verifyAllocation},
		{Name: "emit", Run: (*nativeWorker).emit},
	}},
}

type nativeWorker struct {
	worker
	*nativeUnit
	backend   codegen.Backend
	allocator regalloc.Allocator
	machine   mach.Func
	extras    map[ssa.Value][]legalize.Extra // by StackMap instruction
	piece     machcode.Piece
}

// run takes the function of a symbol through some stages of the pipeline.
func (w *nativeWorker) run(b *batch, symbol uint32, stages pass.Pipeline[*nativeWorker]) error {
	if w.backend == nil {
		w.backend = w.Machine.NewBackend()
	}
	w.piece = machcode.Piece{}
	return w.compile(b, symbol, func() error { return stages.Run(w) })
}

func (w *nativeWorker) resolvePointers() { legalize.ResolvePointers(&w.Func, ssa.I64) }

func (w *nativeWorker) lowerExceptions() {
	isMain := w.Func.Name == "main" && w.Module.Symbols[w.FuncIndex].Linkage == ssa.Exported
	w.LowerExceptions(&w.Func, isMain)
}

func (w *nativeWorker) resolve()            { w.Resolve(&w.Func) }
func (w *nativeWorker) foldOffsets()        { legalize.FoldOffsets(&w.Func, legalize.MaxOffset) }
func (w *nativeWorker) placeExtras()        { w.extras = legalize.PlaceExtras(&w.Func) }
func (w *nativeWorker) payForReferences()   { legalize.PayForReferences(&w.Func) }
func (w *nativeWorker) selectInstructions() { w.backend.SelectC(&w.machine, &w.Func) }
func (w *nativeWorker) allocate()           { w.allocator.Allocate(&w.machine) }
func (w *nativeWorker) emit()               { w.backend.Emit(&w.piece) }

func (w *nativeWorker) verifyAllocation() error { return check.Allocation(&w.machine) }
