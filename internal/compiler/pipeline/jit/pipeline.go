package jit

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/regalloc/check"
	"github.com/tamarack/tamarack/internal/compiler/machine/sandbox"
	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/compiler/pass"
	"github.com/tamarack/tamarack/internal/compiler/vectorize"
	"github.com/tamarack/tamarack/internal/ssa"
)

const stageOptimize = "optimize"

// pipeline compiles a wasm function to machine code.
var pipeline = pass.Pipeline[*worker]{
	{Name: "front end", Passes: []pass.Pass[*worker]{
		{Name: "translate", Run: (*worker).translate, Leaves: ssa.Wasm},
		{Name: "lower", Run: (*worker).lower, Leaves: ssa.Native},
	}},
	{Name: stageOptimize, OptimizeFor: pass.Speed},
	{Name: "loops", Passes: []pass.Pass[*worker]{
		{Name: "vectorize", Run: (*worker).vectorize, Leaves: ssa.Native, When: (*worker).mayVectorize},
	}},
	// No later pass may add an access to memory or a loop, since it would have no check.
	{Name: "checks", Passes: []pass.Pass[*worker]{
		{Name: "add checks", Run: (*worker).addChecks, Leaves: ssa.Native, When: (*worker).needsChecks},
	}},
	{Name: pass.BackEnd, Passes: []pass.Pass[*worker]{
		{Name: "select", Run: (*worker).selectInstructions, Verify: (*worker).verifySandbox},
		{Name: "allocate", Run: (*worker).allocate, Verify: (*worker).verifyAllocation},
		{Name: "emit", Run: (*worker).emit},
	}},
}

func (w *worker) translate() {
	w.translator.Function(w.translated, w.FuncIndex, &w.Func)
	if w.names != nil {
		w.Func.Name = w.names.of(w.FuncIndex)
	}
}

func (w *worker) lower() { w.lowerer.Function(w.lowered, &w.Func) }

func (w *worker) mayVectorize() bool {
	return !w.isHelper() && w.lowered.HasPlainMemory() && w.options.Without&opt.Vectorize == 0
}

func (w *worker) vectorize() {
	options := vectorize.Options{Vector: w.target.Vector, Length: w.lowered.EmitLength, MinLength: w.lowered.MinLength()}
	w.vectorizer.Function(&w.Func, options)
}

func (w *worker) needsChecks() bool { return w.options.Checked || w.options.Unguarded }

func (w *worker) isHelper() bool { return w.lowered == nil }

// addChecks adds the bounds checks and the polls of checked code. It then simplifies again,
// which keeps the values that the checks read in registers between calls.
func (w *worker) addChecks() {
	if !w.isHelper() { // A helper's callers have checked its bounds.
		w.lowerer.CheckBounds(w.lowered, &w.Func)
	}
	if w.options.Checked {
		w.lowerer.AddPolls(&w.Func, w.options.SelfPolling)
	}
	w.Optimizer.Simplify(&w.Func, (opt.Number|opt.Forward|opt.Hoist)&^w.options.Without)
	w.Optimizer.RemoveDeadCode(&w.Func)
}

func (w *worker) selectInstructions() {
	w.machine.Checked = w.options.Checked
	w.backend.Select(&w.machine, &w.Func, w.leavesInstance)
}

func (w *worker) allocate() { w.allocator.Allocate(&w.machine) }

func (w *worker) emit() { w.backend.Emit(&w.piece) }

func (w *worker) verifySandbox() error {
	if w.isHelper() {
		return nil // It is given addresses that its callers have checked.
	}
	module := sandbox.Module{Target: w.target, Memories: w.MemoryTypes, Context: w.context}
	return sandbox.Check(module, &w.machine)
}

func (w *worker) verifyAllocation() error { return check.Allocation(&w.machine) }
