package shrink

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
)

// The limits of inlining. Sizes are bytes of code.
const (
	// A tiny function is no longer than a call that passes locals.
	callSize, argumentSize, maxTinySize = 4, 2, 12
	// Engines take long over large functions, and allocate their registers badly. A limit
	// of 16 KiB makes Ruby 5% slower on Wasmtime and no smaller.
	maxInlinedSize = 512
	maxGrownSize   = 48 << 10
	maxInlineDepth = 32
)

// An inlinePlan says which functions are to be inlined at every call.
type inlinePlan struct {
	chosen []bool // by function
	// replaces is the size of a function with all the bodies that inlining in it
	// makes needless.
	replaces []int
	depth    []uint8 // of the inlined calls in a function
}

// planInlining chooses the functions that have one caller, and the tiny ones that
// call nothing. It decides on callees before their callers, and never on one that
// is still being visited, which keeps recursion out.
func (u *unit) planInlining(c *census) *inlinePlan {
	n := len(u.FuncTypes)
	plan := &inlinePlan{make([]bool, n), make([]int, n), make([]uint8, n)}
	for _, index := range u.calleesFirst(c.reached) {
		f := u.defined(index)
		size, calls := f.size(), false
		for _, r := range f.references {
			if calls = calls || spaceOf(r.op) != globals; r.op != wasm.OpCall || f.traits&(catches|legacyTry) != 0 {
				continue
			}
			callee := u.standIn[r.index]
			more, onlyCall := plan.replaces[callee], c.counts[funcs][callee] == 1 && !c.escapes[callee]
			fits := more > 0 && more <= maxInlinedSize && size+more <= maxGrownSize && plan.depth[callee] < maxInlineDepth
			if onlyCall && fits && u.defined(callee).canBeInlined() {
				plan.chosen[callee], plan.depth[index] = true, max(plan.depth[index], plan.depth[callee]+1)
				size += more + 1
			}
		}
		plan.replaces[index] = size
		plan.chosen[index] = !calls && f.canBeInlined() && size <= min(callSize+argumentSize*len(u.Signature(index).Params), maxTinySize)
	}
	return plan
}

// calleesFirst lists the defined functions that some lead to by direct calls, in postorder.
func (u *unit) calleesFirst(starts []uint32) (order []uint32) {
	type visit struct {
		index uint32
		rest  []reference
	}
	var stack []visit
	seen := make([]bool, len(u.FuncTypes))
	enter := func(index uint32) {
		if f := u.defined(index); f != nil && !seen[index] {
			seen[index], stack = true, append(stack, visit{index, f.references})
		}
	}
	for _, start := range starts {
		for enter(start); len(stack) > 0; {
			top := &stack[len(stack)-1]
			if len(top.rest) == 0 {
				order = append(order, container.Pop(&stack).index)
				continue
			}
			r := top.rest[0]
			if top.rest = top.rest[1:]; r.op == wasm.OpCall {
				enter(u.standIn[r.index])
			}
		}
	}
	return order
}

// canBeInlined is false where a tail call would leave the caller too, where the
// body as it is will be shorter than what the back end makes of it, and where its
// size says too little about the work that its locals make.
func (f *function) canBeInlined() bool {
	locals := 0
	for _, run := range f.Locals {
		locals += int(run.Count)
	}
	return f.traits&(tailCalls|catches|legacyTry) == 0 && locals <= f.size()
}
