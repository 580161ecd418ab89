package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// A placement is what structure.go needs to know about a block to fit it into the nest.
type placement struct {
	// isJoin says that forward edges get here by a branch to a label. That is so if there are
	// several, or if one comes from a Switch.
	isJoin bool
	// joins heads the list of the joins that this block immediately dominates, last first.
	// They are linked by nextJoin.
	joins, nextJoin *ssa.Block

	size      int32 // the number of blocks that it dominates, with itself
	backEdges int32 // the number of back edges to it that are not yet written
	// escapes is the least ID among the immediate dominators of the blocks that forward edges
	// from its subtree lead to. If that is less than its own, control can leave the subtree.
	escapes int32

	// These are indices of structurer.scopes. Index 0 is the function's own scope.
	label int32 // the scope whose end it follows
	loop  int32 // the loop that it starts, or 0 if none has been opened
}

// findPlacements fills in each node's placement, except for its scopes.
func (b *Backend) findPlacements() {
	b.graph.FindDominators()
	for _, block := range b.f.Blocks {
		b.findJoin(block)
	}
	// A block comes after its dominator, so going backward finishes each subtree before its parent.
	for _, block := range slices.Backward(b.f.Blocks[1:]) {
		n := b.node(block)
		for _, e := range block.Succs {
			if !cfg.IsBackEdge(block, e.Block) {
				n.escapes = min(n.escapes, b.graph.Idom(e.Block).ID)
			}
		}
		parent := b.node(b.graph.Idom(block))
		parent.size += n.size
		parent.escapes = min(parent.escapes, n.escapes)
	}
}

// findJoin starts a block's placement. If the block is a join, it goes on its dominator's list.
func (b *Backend) findJoin(block *ssa.Block) {
	n := b.node(block)
	n.placement = placement{size: 1, escapes: block.ID}
	forwardEdges := 0
	for _, e := range block.Preds {
		if cfg.IsBackEdge(e.Block, block) {
			n.backEdges++
			continue
		}
		forwardEdges++
		if forwardEdges > 1 || b.terminator(e.Block).Op == ssa.Switch {
			n.isJoin = true
		}
	}
	if b.isBareReturn(block) {
		// It is never written, unless it is the entry: the function's own label stands for it.
		n.isJoin = block.ID > 0
	} else if n.isJoin {
		parent := b.node(b.graph.Idom(block))
		n.nextJoin = parent.joins
		parent.joins = block
	}
}

// isBareReturn reports whether a block only returns, from a function without results.
func (b *Backend) isBareReturn(block *ssa.Block) bool {
	code := b.node(block).code
	return len(b.signature.Results) == 0 && len(code) == 1 && code[0].op == wasm.OpReturn
}
