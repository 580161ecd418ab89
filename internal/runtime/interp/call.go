package interp

import (
	"context"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A target is what a function reference stands for. It is zero until the first call through it.
type target struct {
	typ      *canon.Type
	instance *store.Instance
	// Exactly one of these is set.
	fn   *function
	host *store.Func
}

// target resolves a function reference, and compiles the function if need be.
func (m *machine) target(ctx context.Context, ref uint32) (*target, error) {
	index := int(ref / layout.RecordSize)
	if missing := index + 1 - len(m.targets); missing > 0 {
		m.targets = append(m.targets, make([]target, missing)...)
	}
	t := &m.targets[index]
	if t.typ != nil {
		return t, nil
	}
	f := m.store.Func(ref)
	if f.Host != nil {
		*t = target{typ: f.Type, instance: f.Instance, host: f}
		return t, nil
	}
	fn, err := f.Instance.Module.Code.(*module).function(ctx, f.Index)
	if err != nil {
		return nil, err
	}
	*t = target{typ: f.Type, instance: f.Instance, fn: fn}
	return t, nil
}

// callee returns the target of a call. If the call is indirect, x is its reference or table index.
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
	t, err := m.target(ctx, ref)
	if err != nil {
		return nil, err
	}
	if !t.typ.IsSubtypeOf(site.callee) {
		return nil, trap.IndirectCallType
	}
	return t, nil
}

// call makes any kind of call. For a guest's function, it only sets up the frame.
func (m *machine) call(ctx context.Context, in *instr, x uint64) error {
	caller := *m.top
	site := &caller.fn.sites[in.c]
	tail := in.op.Has(ssa.Terminator)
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
	case tail: // The callee takes over the caller's frame.
		if reserved := m.reserve(caller.base + t.fn.size); !reserved {
			return trap.StackExhausted
		}
		copy(m.stack[caller.base+firstArg:], m.stack[out+firstArg:][:len(site.args)])
		*m.top = callFrame{fn: t.fn, instance: t.instance, base: caller.base}
	default:
		if pushed := m.push(t.fn, t.instance, out); !pushed {
			return trap.StackExhausted
		}
	}
	return nil
}

// callHost runs f on the arguments that start at the index args of the stack. If f calls back into
// the guest, that may overwrite the slots beyond this frame, so f gets a copy if the frame has no
// room for its results. It may also move the stack, so the results are always delivered from f's slice.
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
		if rewind, ok := m.store.Rewound(err); ok {
			return m.rewind(rewind)
		}
		return err
	}
	m.returnFromHost(slots[:f.ResultSlots], tail)
	return nil
}

func (m *machine) returnFromHost(results []uint64, tail bool) {
	if tail {
		m.leave(results)
	} else {
		m.deliver(results)
	}
}

// leave returns from the top frame.
func (m *machine) leave(results []uint64) {
	m.pop()
	m.deliver(results)
}

// deliver gives the top frame the results of the call that it is in.
func (m *machine) deliver(results []uint64) {
	r := m.stack[m.top.base:]
	if len(results) == 1 {
		r[m.top.current().d] = results[0]
	} else {
		copy(r[m.top.fn.out+firstArg:], results)
	}
}
