package wasm

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A two-way branch is a br_if or an if, either way round.

// writeBranch writes the shortest form of a two-way branch. If there is a join,
// it must be an if, and the end of that is already a task.
func (b *Backend) writeBranch(block *ssa.Block, start int, follow, join *ssa.Block) {
	yes, no := block.Succs[0].Block, block.Succs[1].Block
	if last := len(b.body) - 1; b.body[last].op == wasm.OpI32Eqz {
		b.body, yes, no = b.body[:last], no, yes
		if b.body[last-1].op == wasm.OpI32Eqz {
			b.body, yes, no = b.body[:last-1], no, yes
		}
	}
	switch {
	case join != nil:
	case b.writeValueBranch(start, yes, follow, false):
		b.later(stepEdge, no, follow)
		return
	case b.writeValueBranch(start, no, follow, true):
		b.later(stepEdge, yes, follow)
		return
	}
	form, cost := b.branchForm(yes, no, follow, join)
	swapped, swappedCost := b.branchForm(no, yes, follow, join)
	if swappedCost += b.negationCost(b.body); swappedCost < cost || swappedCost == cost && b.node(no).size < b.node(yes).size {
		b.body, form, yes, no = b.negate(b.body), swapped, no, yes
	}
	if form == wasm.OpBrIf {
		b.writeJump(form, yes)
		b.later(stepEdge, no, follow)
		return
	}
	label := b.openScope(wasm.OpIf, follow)
	switch oneArm := b.fallsTo(no, follow); {
	case join != nil:
		if b.node(join).label = label; !oneArm {
			b.later(stepElse, no, follow)
		}
	case oneArm:
		b.innermost().reached = true
		b.later(stepEnd, nil, nil)
	default:
		b.later(stepMaybeElse, no, follow)
	}
	b.later(stepEdge, yes, follow)
}

// branchForm returns how to go to yes if the condition holds, and about what it costs.
func (b *Backend) branchForm(yes, no, follow, join *ssa.Block) (form wasm.Op, cost int) {
	const brIf, ifEnd, br = 2, 3, 2
	if b.isLabel(no) && !b.fallsTo(no, follow) {
		cost = br
	}
	if join == nil && b.isLabel(yes) {
		return wasm.OpBrIf, cost + brIf
	}
	if !b.fallsTo(no, follow) && (join != nil || b.node(yes).escapes < yes.ID) {
		cost++ // an else
	}
	if b.fallsTo(yes, follow) {
		cost++ // an empty first arm needs its else too
	}
	return wasm.OpIf, cost + ifEnd
}
