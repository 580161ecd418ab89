package wasm

import (
	"github.com/tamarack/tamarack/internal/base/container"
)

// An ancestry lets a walk up the dominator tree take logarithmic time. The leaps
// are those of a skew-binary list.
type ancestry struct{ parent, leap, depth int32 }

func (b *Backend) analyze() {
	b.graph.Sort(b.f)
	b.graph.FindDominators()
	b.f.DropAliases()
	b.ancestors = container.Zeroed(b.ancestors, len(b.f.Blocks))
	for _, block := range b.f.Blocks[1:] {
		id := b.graph.Idom(block).ID
		parent := b.ancestors[id]
		own := ancestry{id, id, parent.depth + 1}
		if above := b.ancestors[parent.leap]; parent.depth-above.depth == above.depth-b.ancestors[above.leap].depth {
			own.leap = above.leap
		}
		b.ancestors[block.ID] = own
	}
}

// commonDominator returns the nearest block that dominates two blocks.
func (b *Backend) commonDominator(x, y int32) int32 {
	for !b.graph.Dominates(x, y) {
		if up := b.ancestors[x]; b.graph.Dominates(up.leap, y) {
			x = up.parent
		} else {
			x = up.leap
		}
	}
	return x
}
