package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/ssa"
)

// Coalescing takes the function out of SSA form. A phi shares its local with each operand whose
// class is never live at the same time as its own. Every other operand needs a move.
//
// Merging is greedy, so the order matters. First come the phis that stem from one variable of
// the source, which a phi's Aux
// names. They are the likeliest to fit together. Then come the operands that are not phis, and
// last the other phis.

// A move gives a class a value on one edge: that from a block to its successor number succ.
type move struct {
	class       int32
	source      ssa.Value
	block, succ int32
}

type coalescer struct {
	moves     []move      // all that coalescing leaves; each ends up in one of the next two, or is free
	edgeMoves []move      // sorted by edge
	early     []earlyMove // sorted by position
}

func (b *Backend) coalesce() {
	b.uniteVariables()
	b.uniteOperands(false)
	b.uniteOperands(true)
	b.placeAllMoves()
}

// uniteVariables merges the phis of each source variable, and lists a move for every other
// operand of a phi.
func (b *Backend) uniteVariables() {
	f := b.f
	b.moves = b.moves[:0]
	for _, block := range f.Blocks {
		for _, phi := range f.Phis(block) {
			class := b.values[phi].class
			for i, arg := range f.Args(phi) {
				inst := f.Inst(arg)
				if sameVariable := inst.Op == ssa.Phi && inst.Aux == f.Inst(phi).Aux; sameVariable {
					if united := b.unite(class, b.values[arg].class); united {
						continue
					}
				}
				pred := block.Preds[i]
				b.moves = append(b.moves, move{class: class, source: arg, block: pred.Block.ID, succ: pred.Index})
			}
		}
	}
}

// uniteOperands removes the moves whose two sides can share a local. It looks either at those
// whose source is a phi, or at the others.
func (b *Backend) uniteOperands(phis bool) {
	b.moves = slices.DeleteFunc(b.moves, func(m move) bool {
		isPhi := b.f.Inst(m.source).Op == ssa.Phi
		if isPhi != phis || b.isLiteral(m.source) {
			return false
		}
		return b.unite(m.class, b.values[m.source].class)
	})
}

// find returns the class that id has been merged into, and halves the path to it.
func (b *Backend) find(id int32) int32 {
	for c := &b.classes[id]; c.parent != id; c = &b.classes[id] {
		c.parent = b.classes[c.parent].parent
		id = c.parent
	}
	return id
}

// unite merges two classes if they can share a local, and reports whether they now do. The
// class with the lower number stays, so a parameter's always does.
func (b *Backend) unite(x, y int32) bool {
	x, y = b.find(x), b.find(y)
	if x == y {
		return true
	}
	kept, merged := &b.classes[min(x, y)], &b.classes[max(x, y)]
	if kept.typ != merged.typ || kept.live.overlaps(merged.live) {
		return false
	}
	// It is cheaper to add the short range to the long one.
	if len(kept.live) < len(merged.live) {
		kept.live, merged.live = merged.live, kept.live
	}
	kept.live = b.union(kept.live, merged.live)
	merged.parent = kept.parent
	return true
}
