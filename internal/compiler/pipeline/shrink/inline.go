package shrink

import (
	"slices"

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
	// replaces has, by function, the size that its new body must not exceed: its own, and that of
	// the functions which disappear by being inlined into it. It is zero until the function is planned.
	replaces []int
	depth    []uint8 // of the inlined calls in a function
}

// planInlining chooses the functions that have one caller, and the tiny ones that
// call nothing. It decides on callees before their callers, and never on one that
// is still being visited, which keeps recursion out.
func (u *unit) planInlining(c *census) *inlinePlan {
	n := len(u.FuncTypes)
	plan := &inlinePlan{chosen: make([]bool, n), replaces: make([]int, n), depth: make([]uint8, n)}
	for _, index := range u.calleesFirst(c.reached) {
		plan.replaces[index] = u.chooseCallees(plan, c, index)
		plan.chosen[index] = u.isTinyLeaf(index)
	}
	return plan
}

// chooseCallees chooses those that only this function calls, and returns its size with them.
func (u *unit) chooseCallees(plan *inlinePlan, c *census, caller uint32) (size int) {
	f := u.defined(caller)
	size = f.size()
	if f.traits&handlers != 0 {
		return size
	}
	for _, r := range f.references {
		if r.op != wasm.OpCall {
			continue
		}
		callee := u.standIn[r.index]
		more := plan.replaces[callee]
		isOnlyUse := c.counts[funcs][callee] == 1 && !c.escapes[callee]
		isPlanned := more > 0 // an import is not, nor a function that is still being visited
		if !isOnlyUse || !isPlanned {
			continue
		}
		fits := more <= maxInlinedSize && size+more <= maxGrownSize && plan.depth[callee] < maxInlineDepth
		if fits && u.defined(callee).canBeInlined() {
			plan.chosen[callee] = true
			plan.depth[caller] = max(plan.depth[caller], plan.depth[callee]+1)
			size += more + 1 // with the byte that gives the callee's length
		}
	}
	return size
}

// isTinyLeaf reports whether a function is no longer than a call of it, and refers only to globals.
func (u *unit) isTinyLeaf(index uint32) bool {
	f := u.defined(index)
	limit := min(callSize+argumentSize*len(u.Signature(index).Params), maxTinySize)
	if f.size() > limit || !f.canBeInlined() {
		return false
	}
	return !slices.ContainsFunc(f.references, func(r reference) bool { return spaceOf(r.op) != globals })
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
			seen[index] = true
			stack = append(stack, visit{index, f.references})
		}
	}
	for _, start := range starts {
		enter(start)
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			if len(top.rest) == 0 {
				order = append(order, container.Pop(&stack).index)
				continue
			}
			r := top.rest[0]
			top.rest = top.rest[1:]
			if r.op == wasm.OpCall {
				enter(u.standIn[r.index])
			}
		}
	}
	return order
}

// canBeInlined is false in three cases. A tail call would leave the caller too. A body with
// handlers is shorter as it is than what the back end makes of it. And a function with more locals
// than bytes makes more work than its size says.
func (f *function) canBeInlined() bool {
	locals := 0
	for _, run := range f.Locals {
		locals += int(run.Count)
	}
	return f.traits&(tailCalls|handlers) == 0 && locals <= f.size()
}
