package shrink

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/parallel"
	wasmbackend "github.com/tamarack/tamarack/internal/compiler/backend/wasm"
	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/compiler/translate"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// A rewriting is what the workers share while they rewrite functions.
type rewriting struct {
	*unit
	plan     *inlinePlan
	source   *translate.Module
	target   *wasmbackend.Module
	switches opt.Switches
}

// A worker rewrites one function after another, reusing its buffers.
type worker struct {
	*rewriting
	index      uint32
	f          ssa.Func
	translator translate.Translator
	optimizer  opt.Optimizer
	backend    wasmbackend.Backend
	scanner    scanner
}

// pipeline leads from a body to the IR that the back end gets.
var pipeline = []struct {
	name   string
	run    func(*worker)
	untidy bool // leaves blocks that nothing reaches
}{
	{name: "translate", run: func(w *worker) { w.translator.Function(w.source, w.index, &w.f) }},
	{name: "adjust calls", run: (*worker).adjustCalls},
	{name: "simplify", run: func(w *worker) { w.optimizer.Simplify(&w.f, w.switches) }, untidy: true},
	{name: "merge blocks", run: func(w *worker) { w.optimizer.MergeBlocks(&w.f) }},
	{name: "fold offsets", run: func(w *worker) { w.optimizer.FoldProvenOffsets(&w.f) }},
	{name: "overwritten globals", run: func(w *worker) { w.optimizer.DropOverwrittenGlobals(&w.f) }},
	{name: "dead code", run: func(w *worker) { w.optimizer.RemoveDeadCode(&w.f) }},
	{name: "sink", run: func(w *worker) { w.optimizer.Sink(&w.f) }},
}

// rewrite takes the needed functions through the IR, and keeps what comes out
// where that is shorter. A function that was to be inlined into one that stays as
// it is has its turn in the next round.
func (u *unit) rewrite() error {
	c := u.takeCensus()
	r := &rewriting{unit: u, plan: u.planInlining(c), switches: opt.Fold | opt.Number | opt.Forward | opt.Size}
	if slices.ContainsFunc(u.MemoryTypes, func(t wasm.MemoryType) bool { return t.Shared }) {
		r.switches &^= opt.Forward
	}
	r.source = translate.NewModule(u.Module, translate.Options{
		ThreadJumps: true,
		Memory:      u.options.Memory,
		Inlines:     func(callee uint32) bool { return r.plan.chosen[u.standIn[callee]] },
	})
	var err error
	if u.trimmings = make([]*trimming, len(u.FuncTypes)); !u.options.keepSignatures {
		if u.trimmings, err = u.planTrimming(c, r.plan); err != nil {
			return err
		}
	}
	r.target = &wasmbackend.Module{Features: u.features}
	if r.target.Module, err = u.trimmedModule(u.trimmings); err != nil {
		return errKeepSignatures // there are too many types
	}
	done := make([]bool, len(u.FuncTypes))
	queue := slices.DeleteFunc(c.reached, func(index uint32) bool { return r.plan.chosen[index] && !c.escapes[index] })
	for len(queue) > 0 {
		// The largest go first, so that no worker is left with one at the end.
		slices.SortFunc(queue, func(x, y uint32) int { return cmp.Compare(r.plan.replaces[y], r.plan.replaces[x]) })
		err := parallel.Each(u.ctx, len(queue), func(w *worker, i int) error {
			w.rewriting, w.index, done[queue[i]] = r, queue[i], true
			return w.rewriteFunction()
		})
		if err != nil {
			return err
		}
		queue = r.stillCalled(queue, done)
	}
	u.Module = r.target.Module
	return nil
}

// errKeepSignatures says that a function which must be rewritten cannot be.
var errKeepSignatures = errors.New("the signatures cannot be changed")

// stillCalled lists the callees of some functions that are not done.
func (r *rewriting) stillCalled(callers []uint32, done []bool) (callees []uint32) {
	for _, caller := range callers {
		for _, ref := range r.defined(caller).references {
			if ref.op == wasm.OpCall && ref.index >= r.imported && !done[r.standIn[ref.index]] {
				done[r.standIn[ref.index]], callees = true, append(callees, r.standIn[ref.index])
			}
		}
	}
	return callees
}

func (w *worker) rewriteFunction() error {
	f := w.defined(w.index)
	if f.traits&legacyTry != 0 {
		return nil
	}
	made, err := w.compile()
	forced := w.needsTrimming(w.index)
	if _, unsupported := errors.AsType[wasmbackend.Unsupported](err); unsupported && !w.options.Always {
		if forced {
			return errKeepSignatures
		}
		return nil
	} else if err != nil {
		return err
	}
	if made.size() <= w.plan.replaces[w.index] || forced || w.options.Always {
		*f = made
	}
	return nil
}

// backEndBytes is about what the back end takes for each instruction of the IR.
const backEndBytes = 256

// compile turns a fault of the optimizer into an error, so that it spares the host.
func (w *worker) compile() (made function, err error) {
	var pass string
	internal := func(fault any) error {
		return fmt.Errorf("internal error in function %d, pass %s: %v", w.index, pass, fault)
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = internal(fmt.Sprintf("%v\n%s", cause, debug.Stack()))
		}
	}()
	do := func() {
		for _, p := range pipeline {
			pass = p.name
			if p.run(w); w.options.Check && !p.untidy {
				if fault := verify.Func(&w.f); fault != nil {
					err = internal(fault)
					return
				}
			}
		}
		pass = "back end"
		w.f.Meter.Hold(budget.MachineInstructions, backEndBytes*int64(len(w.f.Insts)))
		var code *wasmbackend.Code
		code, err = w.backend.Function(w.target, w.index, &w.f)
		if err == nil {
			made = w.scanner.scan(wasm.Func{Type: w.target.FuncTypes[w.index], Locals: code.Locals, Body: wasm.Expr{Code: code.Body}})
			made.rewritten = true
			w.f.Meter.Keep(made.size())
		}
	}
	forget := func() { *w = worker{rewriting: w.rewriting, index: w.index} }
	stopped := w.source.Metered(w.ctx, w.source.Account, &w.f, budget.Job{Index: w.index, Do: do, Forget: forget})
	return made, cmp.Or(stopped, err)
}
