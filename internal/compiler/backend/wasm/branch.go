package wasm

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// writeBranch writes the shortest form of a two-way branch: a br_if or an if, on the condition
// or on its negation. The block's code is in the body from codeStart on.
//
// If join is not nil, the branch must be an if, since its end is the label of that join. The
// caller has then scheduled the end already.
func (b *Backend) writeBranch(block *ssa.Block, codeStart int, follow, join *ssa.Block) {
	yes, no := block.Succs[0].Block, block.Succs[1].Block
	// Exchanging the arms replaces a final eqz. The peephole optimizer leaves at most two.
	for range 2 {
		if last := len(b.body) - 1; b.body[last].op == wasm.OpI32Eqz {
			b.body = b.body[:last]
			yes, no = no, yes
		}
	}
	if join == nil {
		if written := b.writeValueBranch(codeStart, yes, follow, false); written {
			b.schedule(stepEdge, no, follow)
			return
		}
		if written := b.writeValueBranch(codeStart, no, follow, true); written {
			b.schedule(stepEdge, yes, follow)
			return
		}
	}

	form, cost := b.branchForm(yes, no, follow, join)
	negatedForm, negatedCost := b.branchForm(no, yes, follow, join)
	negatedCost += b.negationCost(b.body)
	// At equal cost the smaller arm goes first, which keeps the nest shallow.
	winsTie := negatedCost == cost && b.node(no).size < b.node(yes).size
	if negatedCost < cost || winsTie {
		b.body = b.negate(b.body)
		form = negatedForm
		yes, no = no, yes
	}
	if form == wasm.OpBrIf {
		b.writeJump(form, yes)
		b.schedule(stepEdge, no, follow)
		return
	}
	b.writeIf(yes, no, follow, join)
}

// writeIf opens an if, and schedules its arms.
func (b *Backend) writeIf(yes, no, follow, join *ssa.Block) {
	label := b.openScope(wasm.OpIf, follow)
	oneArm := b.fallsTo(no, follow)
	switch {
	case join != nil:
		b.node(join).label = label
		if !oneArm {
			b.schedule(stepElse, no, follow)
		}
	case oneArm:
		b.innermost().reached = true
		b.schedule(stepEnd, nil, nil)
	default:
		b.schedule(stepMaybeElse, no, follow)
	}
	b.schedule(stepEdge, yes, follow)
}

// branchForm returns the instruction with which to go to yes if the condition holds, and
// estimates the bytes that the branch then takes.
func (b *Backend) branchForm(yes, no, follow, join *ssa.Block) (form wasm.Op, bytes int) {
	const brIfBytes, brBytes, ifAndEndBytes, elseBytes = 2, 2, 3, 1
	noFallsThrough := b.fallsTo(no, follow)
	if b.hasLabel(no) && !noFallsThrough {
		bytes = brBytes
	}
	if join == nil && b.hasLabel(yes) {
		return wasm.OpBrIf, bytes + brIfBytes
	}
	yesMayReachEnd := join != nil || b.node(yes).escapes < yes.ID
	if !noFallsThrough && yesMayReachEnd {
		bytes += elseBytes
	}
	if b.fallsTo(yes, follow) {
		bytes += elseBytes // An empty first arm needs its else too.
	}
	return wasm.OpIf, bytes + ifAndEndBytes
}
