package shrink

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
)

// A literal is a constant instruction, or with op 0 any other value.
type literal struct {
	op   wasm.Op
	bits uint64
}

// A callSite is what the bytes around a call tell about it.
type callSite struct {
	callee    uint32
	arguments []literal
	dropped   bool // its one result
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

// The bytes that these take.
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
	use, in := usage{reads: make([]bool, len(u.Signature(index).Params))}, &t.in
	t.meter.Keep(len(use.reads))
	afterCall := false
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
			if t.apply(0, 1); in.Op == wasm.OpLocalGet && int(in.X) < len(use.reads) {
				use.reads[in.X] = true
			}
		case in.Op == wasm.OpLocalTee:
		case in.Op == wasm.OpSelect:
			t.apply(3, 1)
		case in.Op == wasm.OpCall:
			signature, callee := u.Signature(in.X), u.standIn[in.X]
			if afterCall = wanted[callee]; afterCall {
				t.meter.Keep(callSiteBytes + literalBytes*len(signature.Params))
				arguments := make([]literal, len(signature.Params))
				known := min(len(arguments), len(t.stack))
				copy(arguments[len(arguments)-known:], t.stack[len(t.stack)-known:])
				use.calls = append(use.calls, callSite{callee: callee, arguments: arguments})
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

func (t *argumentTracker) apply(pops, pushes int) {
	kept := max(len(t.stack)-pops, 0)
	t.stack = slices.Grow(t.stack[:kept], pushes)[:kept+pushes]
	clear(t.stack[kept:])
}
