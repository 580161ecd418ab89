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
	value   literal
	removed bool
}

// planTrimming returns a trimming, or nil, for each function.
func (u *unit) planTrimming(c *census, plan *inlinePlan) ([]*trimming, error) {
	open := make([]bool, len(u.FuncTypes))
	for _, index := range c.reached {
		open[index] = !c.escapes[index] && !plan.chosen[index] && u.defined(index).canBeInlined()
	}
	usages := make([]usage, len(c.reached))
	account := budget.NewAccount(0, 0, u.options.Memory)
	err := parallel.Each(u.ctx, len(usages), func(t *argumentTracker, i int) (err error) {
		usages[i], err = t.meteredTrack(u, account, c.reached[i], open)
		return err
	})
	if _, tooMany := errors.AsType[*budget.Error](err); tooMany {
		return nil, errKeepSignatures
	}
	if err != nil {
		return nil, err
	}
	trimmings := make([]*trimming, len(open))
	for i, use := range usages {
		staysAsItIs := u.defined(c.reached[i]).traits&(catches|legacyTry) != 0
		for _, call := range use.calls {
			if open[call.callee] = open[call.callee] && !staysAsItIs; trimmings[call.callee] == nil {
				trimmings[call.callee] = firstTrimming(call, u.Signature(call.callee))
			}
			trimmings[call.callee].allow(call)
		}
	}
	for i, index := range c.reached {
		if t := trimmings[index]; t != nil && (!t.finish(usages[i].reads) || !open[index]) {
			trimmings[index] = nil
		}
	}
	return trimmings, nil
}

func firstTrimming(call callSite, signature *wasm.FuncType) *trimming {
	t := &trimming{dropResult: len(signature.Results) == 1}
	for _, argument := range call.arguments {
		t.params = append(t.params, paramFate{argument, argument.op != 0})
	}
	return t
}

// allow keeps what a call needs.
func (t *trimming) allow(call callSite) {
	t.dropResult = t.dropResult && call.dropped
	for i, argument := range call.arguments {
		t.params[i].removed = t.params[i].removed && argument == t.params[i].value
	}
}

// finish removes the parameters that are not read, and reports whether anything goes.
func (t *trimming) finish(reads []bool) bool {
	for i, read := range reads {
		if !read {
			t.params[i] = paramFate{removed: true}
		}
	}
	return t.dropResult || slices.ContainsFunc(t.params, func(p paramFate) bool { return p.removed })
}

// remaining deletes from a list by parameter those that go.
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
func (u *unit) trimmedModule(trimmings []*trimming) (*validate.Module, error) {
	m, added := *u.Module.Module, map[string]uint32{}
	m.Types, m.Funcs = slices.Clone(m.Types), slices.Clone(m.Funcs)
	for index, t := range trimmings {
		if t == nil {
			continue
		}
		signature := *u.Signature(uint32(index))
		if signature.Params = remaining(t, slices.Clone(signature.Params)); t.dropResult {
			signature.Results = nil
		}
		key := signature.String()
		if _, ok := added[key]; !ok {
			added[key], m.Types = uint32(len(m.Types)), append(m.Types, wasm.DefType{Final: true, Func: signature})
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
	f, own := &w.Func, w.trimmings[w.FuncIndex]
	params := uint64(0)
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			switch inst := f.Inst(v); inst.Op {
			case ssa.Call, ssa.ReturnCall:
				inst.Aux = ssa.IndexAux(w.standIn[inst.Index()])
				if t := w.trimmings[inst.Index()]; t != nil {
					f.SetArgs(v, remaining(t, f.Args(v)))
				}
			case ssa.Result:
				if call := f.Inst(inst.Args[0]); call.Op == ssa.Call && w.trimmings[call.Index()] != nil && w.trimmings[call.Index()].dropResult {
					f.Replace(v, f.Zero(inst.Type))
				}
			case ssa.Param:
				if own != nil && own.params[inst.Imm].removed {
					f.Replace(v, f.Const(inst.Type, own.params[inst.Imm].value.bits))
				} else {
					inst.Imm, params = params, params+1
				}
			case ssa.Return:
				if own != nil && own.dropResult {
					f.SetArgs(v, nil)
				}
			}
		}
	}
	if own != nil {
		if f.Signature.Params = remaining(own, f.Signature.Params); own.dropResult {
			f.Signature.Results = f.Signature.Results[:0]
		}
	}
	f.DropAliases()
}
