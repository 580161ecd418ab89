package interp

import (
	"context"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A target is what a function reference stands for, once it has been called.
type target struct {
	typ      *canon.Type
	instance *store.Instance
	fn       *function   // of a guest, or else
	host     *store.Func // of the host
}

func (m *machine) target(ctx context.Context, ref uint32) (*target, error) {
	index := int(ref / layout.RecordSize)
	if missing := index + 1 - len(m.targets); missing > 0 {
		m.targets = append(m.targets, make([]target, missing)...)
	}
	t := &m.targets[index]
	if t.typ == nil {
		f := m.store.Func(ref)
		var err error
		if f.Host != nil {
			t.host = f
		} else if t.fn, err = f.Instance.Module.Code.(*module).function(ctx, f.Index); err != nil {
			return nil, err
		}
		t.typ, t.instance = f.Type, f.Instance
	}
	return t, nil
}

// callee returns the target of a call whose last operand, if it is indirect, is x.
func (m *machine) callee(ctx context.Context, op ssa.Op, site *site, x uint64) (*target, error) {
	switch op {
	case ssa.Call, ssa.ReturnCall:
		return m.target(ctx, m.instance.FuncRef(site.aux))
	case ssa.CallRef, ssa.ReturnCallRef:
		if x == 0 {
			return nil, trap.NullFunction
		}
		return m.target(ctx, uint32(x))
	}
	ref, err := m.instance.Tables[site.imm].Get(x)
	switch {
	case err != nil:
		return nil, trap.UndefinedElement
	case ref == 0:
		return nil, trap.UninitializedElement
	}
	if t, err := m.target(ctx, ref); err != nil || t.typ.IsSubtypeOf(site.callee) {
		return t, err
	}
	return nil, trap.IndirectCallType
}

// call makes any kind of call.
func (m *machine) call(ctx context.Context, in *instr, x uint64) error {
	caller := *m.top
	site, tail := &caller.fn.sites[in.c], in.op.Has(ssa.Terminator)
	t, err := m.callee(ctx, in.op, site, x)
	if err != nil {
		return err
	}
	if err := m.store.Poll(ctx); err != nil {
		return err
	}
	caller.fn.gather(m.stack[caller.base:], site)
	out := caller.base + caller.fn.out
	switch {
	case t.host != nil:
		return m.callHost(t.host, out+firstArg, tail)
	case tail && m.reserve(caller.base+t.fn.size):
		copy(m.stack[caller.base+firstArg:], m.stack[out+firstArg:][:len(site.args)])
		*m.top = frame{fn: t.fn, instance: t.instance, base: caller.base}
	case tail || !m.push(t.fn, t.instance, out):
		return trap.StackExhausted
	}
	return nil
}

// callHost runs f on the arguments at a place in the stack. If f calls back in,
// that may overwrite slots beyond the frame, or move the stack away from under
// f's slice. So f writes results that the frame has no room for to a copy.
func (m *machine) callHost(f *store.Func, args uint32, tail bool) error {
	n := max(f.ParamSlots, f.ResultSlots)
	slots := m.stack[args : m.top.base+m.top.fn.size]
	if len(slots) < n {
		slots = append(make([]uint64, 0, n), slots...)
	}
	err := m.store.CallHost(f, slots[:n:n])
	if err != nil {
		if exception, ok := m.store.Thrown(err); ok {
			return m.throw(exception)
		}
		return err
	}
	if tail {
		m.leave(slots[:f.ResultSlots])
	} else {
		m.deliver(slots[:f.ResultSlots])
	}
	return nil
}

// leave returns from the top frame.
func (m *machine) leave(results []uint64) {
	m.pop()
	m.deliver(results)
}

// deliver gives the top frame the results of the call that it is in.
func (m *machine) deliver(results []uint64) {
	if r := m.stack[m.top.base:]; len(results) == 1 {
		r[m.top.current().d] = results[0]
	} else {
		copy(r[m.top.fn.out+firstArg:], results)
	}
}
