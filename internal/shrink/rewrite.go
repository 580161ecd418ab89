package shrink

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	backend "github.com/tamarack/tamarack/internal/backend/wasm"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/ir/verify"
	"github.com/tamarack/tamarack/internal/opt"
	"github.com/tamarack/tamarack/internal/translate"
	"github.com/tamarack/tamarack/internal/wasm"
)

// A rewriting is what the workers share while they rewrite functions.
type rewriting struct {
	*unit
	plan     *inlinePlan
	source   *translate.Module
	target   *backend.Module
	switches opt.Switches
}

// A worker rewrites one function after another, reusing its buffers.
type worker struct {
	*rewriting
	index      uint32
	f          ir.Func
	translator translate.Translator
	optimizer  opt.Optimizer
	backend    backend.Backend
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
		Inlines:     func(callee uint32) bool { return r.plan.chosen[u.standIn[callee]] },
	})
	var err error
	if u.trimmings = make([]*trimming, len(u.FuncTypes)); !u.options.keepSignatures {
		if u.trimmings, err = u.planTrimming(c, r.plan); err != nil {
			return err
		}
	}
	r.target = &backend.Module{Features: u.features}
	if r.target.Module, err = u.trimmedModule(u.trimmings); err != nil {
		return errKeepSignatures // there are too many types
	}
	done := make([]bool, len(u.FuncTypes))
	queue := slices.DeleteFunc(c.reached, func(index uint32) bool { return r.plan.chosen[index] && !c.escapes[index] })
	for len(queue) > 0 {
		// The largest go first, so that no worker is left with one at the end.
		slices.SortFunc(queue, func(x, y uint32) int { return cmp.Compare(r.plan.replaces[y], r.plan.replaces[x]) })
		err := inParallel(u, len(queue), func(w *worker, i int) error {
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

func (w *worker) rewriteFunction() (err error) {
	f, pass := w.defined(w.index), ""
	if f.traits&legacyTry != 0 {
		return nil
	}
	var stopped error
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v\n%s", cause, debug.Stack())
		}
		if err != nil && err != stopped {
			err = fmt.Errorf("internal error in function %d, pass %s: %w", w.index, pass, err)
		}
	}()
	stopped = w.source.Metered(w.ctx, w.index, &w.f, func() {
		for i := 0; i < len(pipeline) && err == nil; i++ {
			p := &pipeline[i]
			pass = p.name
			if p.run(w); w.options.Check && !p.untidy {
				err = verify.Func(&w.f)
			}
		}
	})
	if err = cmp.Or(stopped, err); err != nil {
		return err
	}
	pass = "back end"
	code, err := w.backend.Function(w.target, w.index, &w.f)
	forced := w.needsTrimming(w.index)
	switch {
	case err != nil && w.options.Always:
		return err
	case err != nil && forced:
		return errKeepSignatures
	case err != nil:
		return nil
	}
	made := w.scanner.scan(wasm.Func{Type: w.target.FuncTypes[w.index], Locals: code.Locals, Body: wasm.Expr{Code: code.Body}})
	if made.rewritten = true; made.size() <= w.plan.replaces[w.index] || forced || w.options.Always {
		*f = made
	}
	return nil
}
