package wasm

import (
	"github.com/tamarack/tamarack/internal/base/container"
)

// An ancestry is a block's place in the dominator tree. Besides its parent it has a jump pointer
// to a farther ancestor. The jumps have the lengths of a skew-binary list (Myers, "An applicative
// random-access stack"), so a search up the tree takes logarithmic time.
type ancestry struct{ parent, jump, depth int32 }

// analyze sorts the blocks and builds the dominator tree.
func (b *Backend) analyze() {
	b.graph.Sort(b.f)
	b.graph.FindDominators()
	b.f.DropAliases()
	b.ancestors = container.Zeroed(b.ancestors, len(b.f.Blocks))
	for _, block := range b.f.Blocks[1:] {
		id := b.graph.Idom(block).ID
		parent := b.ancestors[id]
		own := ancestry{parent: id, jump: id, depth: parent.depth + 1}
		// If the next two jumps from the parent are equally long, this one spans them both.
		first := b.ancestors[parent.jump]
		second := b.ancestors[first.jump]
		if parent.depth-first.depth == first.depth-second.depth {
			own.jump = first.jump
		}
		b.ancestors[block.ID] = own
	}
}

// commonDominator returns the nearest block that dominates the blocks x and y.
func (b *Backend) commonDominator(x, y int32) int32 {
	for !b.graph.Dominates(x, y) {
		up := b.ancestors[x]
		if b.graph.Dominates(up.jump, y) {
			x = up.parent // The jump might overshoot.
		} else {
			x = up.jump
		}
	}
	return x
}
