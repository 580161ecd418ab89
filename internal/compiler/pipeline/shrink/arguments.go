package shrink

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
)

// A literal is a constant instruction. The zero literal stands for any value that is not known.
type literal struct {
	op   wasm.Op
	bits uint64
}

// A callSite is what the bytes around a call tell about it.
type callSite struct {
	callee    uint32
	arguments []literal
	dropped   bool // the next instruction drops its result
}

// A usage is how a function uses its parameters and calls others.
type usage struct {
	reads []bool // by parameter
	calls []callSite
}

// An argumentTracker follows the operand stack through straight code. It forgets
// the stack at any instruction whose effect on it is not plain.
type argumentTracker struct {
	in    wasm.Instr
	stack []literal
	meter budget.Meter
}

// These are the sizes in memory of a literal and a callSite.
const literalBytes, callSiteBytes = 16, 48

// meteredTrack is track within an account, since a call of two bytes can have a thousand arguments.
func (t *argumentTracker) meteredTrack(u *unit, account *budget.Account, index uint32, wanted []bool) (use usage, err error) {
	err = t.meter.Run(u.ctx, account, budget.Job{
		Index:  index,
		Size:   len(u.defined(index).Body.Code),
		Do:     func() { use = t.track(u, index, wanted) },
		Forget: func() { t.stack, t.in = nil, wasm.Instr{} },
	})
	return use, err
}

// track returns the usage of a function, with the calls of the wanted functions.
func (t *argumentTracker) track(u *unit, index uint32, wanted []bool) usage {
	use := usage{reads: make([]bool, len(u.Signature(index).Params))}
	in := &t.in
	t.meter.Keep(len(use.reads))
	afterCall := false // the last instruction was the last of use.calls
	t.stack = t.stack[:0]
	for reader := binary.NewReader(u.defined(index).Body); !reader.Done(); {
		_ = reader.Next(in) // it is valid
		if afterCall && in.Op == wasm.OpDrop {
			use.calls[len(use.calls)-1].dropped = true
		}
		afterCall = false
		switch info := in.Op.Info(); {
		case in.Op >= wasm.OpI32Const && in.Op <= wasm.OpF64Const:
			t.stack = append(t.stack, literal{in.Op, in.Value})
		case in.Op == wasm.OpLocalGet, in.Op == wasm.OpGlobalGet:
			t.apply(0, 1)
			if in.Op == wasm.OpLocalGet && int(in.X) < len(use.reads) {
				use.reads[in.X] = true
			}
		case in.Op == wasm.OpLocalTee: // leaves the stack as it is
		case in.Op == wasm.OpSelect:
			t.apply(3, 1)
		case in.Op == wasm.OpCall:
			signature := u.Signature(in.X)
			callee := u.standIn[in.X]
			if wanted[callee] {
				use.calls = append(use.calls, t.callSite(callee, len(signature.Params)))
				afterCall = true
			}
			t.apply(len(signature.Params), len(signature.Results))
			t.meter.Hold(budget.Nesting, 2*literalBytes*int64(len(t.stack))) // twice while it grows
		case info.Regular:
			t.apply(len(info.Params), len(info.Results))
		default:
			t.stack = t.stack[:0]
		}
	}
	return use
}

// callSite describes a call whose arguments are on top of the stack, as far as that is known.
func (t *argumentTracker) callSite(callee uint32, params int) callSite {
	t.meter.Keep(callSiteBytes + literalBytes*params)
	arguments := make([]literal, params)
	known := min(params, len(t.stack))
	copy(arguments[params-known:], t.stack[len(t.stack)-known:])
	return callSite{callee: callee, arguments: arguments}
}

// apply pops some values, and pushes some that are not known.
func (t *argumentTracker) apply(pops, pushes int) {
	kept := max(len(t.stack)-pops, 0)
	t.stack = slices.Grow(t.stack[:kept], pushes)[:kept+pushes]
	clear(t.stack[kept:])
}
