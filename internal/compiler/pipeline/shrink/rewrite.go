package shrink

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tamarack/tamarack/internal/base/parallel"
	wasmbackend "github.com/tamarack/tamarack/internal/compiler/backend/wasm"
	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/compiler/pass"
	"github.com/tamarack/tamarack/internal/compiler/translate"
	"github.com/tamarack/tamarack/internal/format/wasm"
)

// A rewriting is what the workers share while they rewrite functions.
type rewriting struct {
	*unit
	plan     *inlinePlan
	source   *translate.Module
	target   *wasmbackend.Module
	settings pass.Settings
}

// rewrite takes the needed functions through the IR, and keeps what comes out
// where that is shorter. A function that was to be inlined into one that stays as
// it is has its turn in the next round.
func (u *unit) rewrite() error {
	c := u.takeCensus()
	r := &rewriting{unit: u, plan: u.planInlining(c)}
	r.settings = pass.Settings{Verify: u.options.Verify, Observer: pass.ObserverOf(u.ctx)}
	if slices.ContainsFunc(u.MemoryTypes, func(t wasm.MemoryType) bool { return t.Shared }) {
		r.settings.Without = opt.Forward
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
			w.rewriting = r
			w.FuncIndex = queue[i]
			done[queue[i]] = true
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
	f := w.defined(w.FuncIndex)
	if f.traits&legacyTry != 0 {
		return nil
	}
	made, err := w.compile()
	forced := w.needsTrimming(w.FuncIndex)
	if _, unsupported := errors.AsType[wasmbackend.Unsupported](err); unsupported && !w.options.Always {
		if forced {
			return errKeepSignatures
		}
		return nil
	} else if err != nil {
		return err
	}
	if made.size() <= w.plan.replaces[w.FuncIndex] || forced || w.options.Always {
		*f = made
	}
	return nil
}
