package jit

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/regalloc/check"
	"github.com/tamarack/tamarack/internal/compiler/machine/sandbox"
	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// A pass is one step in the compilation of a function.
type pass struct {
	name  string
	run   func(*worker)
	check func(*worker) error // what must hold afterwards
}

// pipeline is the compiler.
var pipeline = []pass{
	{"translate", func(w *worker) { w.translator.Function(w.translated, w.index, &w.f) }, verifyIR},
	{"lower", func(w *worker) { w.lowerer.Function(w.lowered, &w.f) }, verifyIR},
	{"simplify", func(w *worker) { w.optimizer.Simplify(&w.f, opt.All&^w.options.Without) }, nil},
	{"merge blocks", func(w *worker) { w.optimizer.MergeBlocks(&w.f) }, verifyIR},
	{"dead code", func(w *worker) { w.optimizer.RemoveDeadCode(&w.f) }, verifyIR},
	{"thread jumps", func(w *worker) { w.optimizer.ThreadJumps(&w.f) }, verifyIR},
	{"add checks", addChecks, verifyIR},
	{"select", func(w *worker) { w.backend.Select(&w.m, &w.f, w.leavesInstance) }, checkSandbox},
	{"allocate", func(w *worker) { w.allocator.Allocate(&w.m) }, checkAllocation},
	{"emit", func(w *worker) { w.backend.Emit(&w.piece) }, nil},
}

// The parts of the pipeline that are also used alone.
const (
	firstAfterLowering = 2
	addingChecks       = 6
	firstOfBackEnd     = 7
)

// addChecks does nothing unless code is checked. The optimizer's second walk keeps what
// the checks read in registers between calls. No later pass may add an access or a cycle.
func addChecks(w *worker) {
	if w.m.Checked = w.options.Checked; !w.options.Checked {
		return
	}
	if w.lowered != nil { // a helper's callers have checked its bounds
		w.lowerer.CheckBounds(w.lowered, &w.f)
	}
	w.lowerer.AddPolls(&w.f, w.options.SelfPolling)
	w.optimizer.Simplify(&w.f, (opt.Number|opt.Forward|opt.Hoist)&^w.options.Without)
	w.optimizer.RemoveDeadCode(&w.f)
}

func verifyIR(w *worker) error { return verify.Func(&w.f) }

func checkSandbox(w *worker) error {
	return sandbox.Check(sandbox.Module{Target: w.target, Memories: w.MemoryTypes, Context: w.context}, &w.m)
}

func checkAllocation(w *worker) error { return check.Allocation(&w.m) }
