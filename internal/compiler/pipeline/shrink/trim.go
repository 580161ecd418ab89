package shrink

import (
	"errors"
	"slices"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/parallel"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A trimming is how a function that is only ever called directly loses parameters
// and its result. It and all its callers must then be rewritten.
type trimming struct {
	params     []paramFate
	dropResult bool
}

// A paramFate says whether a parameter goes. It does if nothing reads it, or if
// all callers pass the same constant.
type paramFate struct {
	value   literal // what the function uses in its place
	removed bool
}

// planTrimming fills in u.trimmings. Each trimming starts from the first call of its function, and
// every other call takes away from it.
func (u *unit) planTrimming(c *census, plan *inlinePlan) error {
	eligible := make([]bool, len(u.FuncTypes))
	for _, index := range c.reached {
		eligible[index] = !c.escapes[index] && !plan.chosen[index] && u.defined(index).canBeInlined()
	}
	usages, err := u.trackCalls(c.reached, eligible)
	if err != nil {
		return err
	}
	for i, use := range usages {
		callerKeepsItsBody := u.defined(c.reached[i]).traits&handlers != 0
		for _, call := range use.calls {
			if callerKeepsItsBody {
				eligible[call.callee] = false
			}
			if u.trimmings[call.callee] == nil {
				u.trimmings[call.callee] = firstTrimming(call, u.Signature(call.callee))
			}
			u.trimmings[call.callee].allow(call)
		}
	}
	for i, index := range c.reached {
		t := u.trimmings[index]
		if t == nil {
			continue
		}
		t.removeUnread(usages[i].reads)
		if !eligible[index] || !t.removesAnything() {
			u.trimmings[index] = nil
		}
	}
	return nil
}

// trackCalls returns the usage of each of some functions, with its calls of the wanted ones.
func (u *unit) trackCalls(functions []uint32, wanted []bool) ([]usage, error) {
	usages := make([]usage, len(functions))
	account := budget.NewAccount(0, 0, u.options.Memory)
	err := parallel.Each(u.ctx, len(usages), func(t *argumentTracker, i int) (err error) {
		usages[i], err = t.meteredTrack(u, account, functions[i], wanted)
		return err
	})
	if _, tooMany := errors.AsType[*budget.Error](err); tooMany {
		return nil, errKeepSignatures
	}
	return usages, err
}

func firstTrimming(call callSite, signature *wasm.FuncType) *trimming {
	t := &trimming{dropResult: len(signature.Results) == 1}
	for _, argument := range call.arguments {
		t.params = append(t.params, paramFate{value: argument, removed: argument.op != 0})
	}
	return t
}

// dropsResult is false for a nil trimming.
func (t *trimming) dropsResult() bool { return t != nil && t.dropResult }

// allow keeps what a call needs.
func (t *trimming) allow(call callSite) {
	t.dropResult = t.dropResult && call.dropped
	for i, argument := range call.arguments {
		t.params[i].removed = t.params[i].removed && argument == t.params[i].value
	}
}

// removeUnread removes the parameters that the function does not read.
func (t *trimming) removeUnread(reads []bool) {
	for i, read := range reads {
		if !read {
			t.params[i] = paramFate{removed: true}
		}
	}
}

func (t *trimming) removesAnything() bool {
	return t.dropResult || slices.ContainsFunc(t.params, func(p paramFate) bool { return p.removed })
}

// remaining takes a list with an item for each parameter, and deletes those of the removed ones in place.
func remaining[T any](t *trimming, list []T) []T {
	kept := list[:0]
	for i, item := range list {
		if !t.params[i].removed {
			kept = append(kept, item)
		}
	}
	return kept
}

// trimmedModule returns the module's declarations with the new signatures.
func (u *unit) trimmedModule() (*validate.Module, error) {
	m := *u.Module.Module
	m.Types = slices.Clone(m.Types)
	m.Funcs = slices.Clone(m.Funcs)
	added := map[string]uint32{} // the new types, by their text
	for index, t := range u.trimmings {
		if t == nil {
			continue
		}
		signature := *u.Signature(uint32(index))
		signature.Params = remaining(t, slices.Clone(signature.Params))
		if t.dropResult {
			signature.Results = nil
		}
		key := signature.String()
		if _, ok := added[key]; !ok {
			added[key] = uint32(len(m.Types))
			m.Types = append(m.Types, wasm.DefType{Final: true, Func: signature})
		}
		m.Funcs[uint32(index)-u.imported].Type = added[key]
	}
	return validate.Declarations(&m)
}

// needsTrimming reports whether a function's body is no longer valid as it is.
func (u *unit) needsTrimming(index uint32) bool {
	return u.trimmings[index] != nil || slices.ContainsFunc(u.defined(index).references, func(r reference) bool {
		return r.op == wasm.OpCall && u.trimmings[u.standIn[r.index]] != nil
	})
}

// adjustCalls makes the function and its calls fit the stand-ins and the new signatures.
func (w *worker) adjustCalls() {
	f := &w.Func
	own := w.trimmings[w.FuncIndex]
	keptParams := uint64(0)
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			switch inst := f.Inst(v); inst.Op {
			case ssa.Call, ssa.ReturnCall:
				inst.Aux = ssa.IndexAux(w.standIn[inst.Index()])
				if t := w.trimmings[inst.Index()]; t != nil {
					f.SetArgs(v, remaining(t, f.Args(v)))
				}
			case ssa.Result:
				if call := f.Inst(inst.Args[0]); call.Op == ssa.Call && w.trimmings[call.Index()].dropsResult() {
					f.Replace(v, f.Zero(inst.Type))
				}
			case ssa.Param:
				if own != nil && own.params[inst.Imm].removed {
					f.Replace(v, f.Const(inst.Type, own.params[inst.Imm].value.bits))
				} else {
					inst.Imm = keptParams
					keptParams++
				}
			case ssa.Return:
				if own.dropsResult() {
					f.SetArgs(v, nil)
				}
			}
		}
	}
	if own != nil {
		f.Signature.Params = remaining(own, f.Signature.Params)
		if own.dropResult {
			f.Signature.Results = f.Signature.Results[:0]
		}
	}
	f.DropAliases()
}
