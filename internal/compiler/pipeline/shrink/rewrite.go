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
	r, err := u.planRewriting(c)
	if err != nil {
		return err
	}
	done := make([]bool, len(u.FuncTypes))
	isOnlyInlined := func(index uint32) bool { return r.plan.chosen[index] && !c.escapes[index] }
	queue := slices.DeleteFunc(c.reached, isOnlyInlined)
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

// planRewriting decides what to inline and what to trim.
func (u *unit) planRewriting(c *census) (*rewriting, error) {
	r := &rewriting{unit: u, plan: u.planInlining(c)}
	r.settings = pass.Settings{Verify: u.options.Verify, Observer: pass.ObserverOf(u.ctx)}
	if slices.ContainsFunc(u.MemoryTypes, func(t wasm.MemoryType) bool { return t.Shared }) {
		r.settings.Without = opt.Forward // another thread may write between two accesses
	}
	r.source = translate.NewModule(u.Module, translate.Options{
		ThreadJumps: true,
		Memory:      u.options.Memory,
		Inlines:     func(callee uint32) bool { return r.plan.chosen[u.standIn[callee]] },
	})

	u.trimmings = make([]*trimming, len(u.FuncTypes))
	if !u.options.keepSignatures {
		if err := u.planTrimming(c, r.plan); err != nil {
			return nil, err
		}
	}
	trimmed, err := u.trimmedModule()
	if err != nil {
		return nil, errKeepSignatures // there are too many types
	}
	r.target = &wasmbackend.Module{Module: trimmed, Features: u.features}
	return r, nil
}

// errKeepSignatures says that the planned trimming cannot be done, so that the work must start
// again without any.
var errKeepSignatures = errors.New("the signatures cannot be changed")

// stillCalled lists the functions that some callers call and that are not done, and marks them as done.
func (r *rewriting) stillCalled(callers []uint32, done []bool) (callees []uint32) {
	for _, caller := range callers {
		for _, ref := range r.defined(caller).references {
			if ref.op != wasm.OpCall || ref.index < r.imported {
				continue
			}
			if callee := r.standIn[ref.index]; !done[callee] {
				done[callee] = true
				callees = append(callees, callee)
			}
		}
	}
	return callees
}

// rewriteFunction replaces the current function's body if the new one is no longer, or if the old
// one does not fit the new signatures.
func (w *worker) rewriteFunction() error {
	f := w.defined(w.FuncIndex)
	if f.traits&legacyTry != 0 {
		return nil
	}
	forced := w.needsTrimming(w.FuncIndex)
	made, err := w.compile()
	if _, unsupported := errors.AsType[wasmbackend.Unsupported](err); unsupported && !w.options.Always {
		if forced {
			return errKeepSignatures
		}
		return nil
	}
	if err != nil {
		return err
	}
	isNoLonger := made.size() <= w.plan.replaces[w.FuncIndex]
	if isNoLonger || forced || w.options.Always {
		*f = made
	}
	return nil
}
