package cfg

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

type dominators struct {
	semi []semiNode // by preorder number
	dom  []domNode  // by block ID
}

type semiNode struct{ semi, best, ancestor, idom int32 }

// The blocks that a block dominates are those whose first is among the size
// numbers from its own first on.
type domNode struct{ idom, first, size, free int32 }

// FindDominators computes the dominator tree with Georgiadis's semi-NCA, which
// unlike the iterative method stays fast on joins of thousands of edges.
func (g *Graph) FindDominators() {
	n := int32(len(g.tree))
	g.semi = container.Sized(g.semi, int(n))
	for i, node := range g.tree {
		g.semi[i] = semiNode{int32(i), int32(i), node.parent, node.parent}
	}
	for i := n - 1; i > 0; i-- {
		semi := g.tree[i].parent
		for _, e := range g.tree[i].block.Preds {
			semi = min(semi, g.leastSemi(g.number[e.Block.ID], i))
		}
		g.semi[i].semi, g.semi[i].best = semi, semi
	}
	g.dom = container.Filled(g.dom, int(n), domNode{size: 1, free: 1})
	for i := int32(1); i < n; i++ {
		node := &g.semi[i]
		for node.idom > node.semi {
			node.idom = g.semi[node.idom].idom
		}
		g.dom[g.tree[i].block.ID].idom = g.tree[node.idom].block.ID
	}
	for id := n - 1; id > 0; id-- {
		g.dom[g.dom[id].idom].size += g.dom[id].size
	}
	for id := int32(1); id < n; id++ {
		node := &g.dom[id]
		parent := &g.dom[node.idom]
		node.first, node.free = parent.free, parent.free+1
		parent.free += node.size
	}
}

// leastSemi returns the least semidominator on the tree path from v up through
// the nodes that come after limit, and compresses that path.
func (g *Graph) leastSemi(v, limit int32) int32 {
	if v <= limit {
		return v
	}
	for u := v; g.semi[u].ancestor > limit; u = g.semi[u].ancestor {
		g.work = append(g.work, u)
	}
	for len(g.work) > 0 {
		node := &g.semi[container.Pop(&g.work)]
		above := g.semi[node.ancestor]
		node.best, node.ancestor = min(node.best, above.best), above.ancestor
	}
	return g.semi[v].best
}

// Idom returns b's immediate dominator, and the entry for the entry.
func (g *Graph) Idom(b *ssa.Block) *ssa.Block { return g.f.Blocks[g.dom[b.ID].idom] }

// Subtree implements ssa.DominatorTree.
func (g *Graph) Subtree(b *ssa.Block) (first, end int32) {
	node := g.dom[b.ID]
	return node.first, node.first + node.size
}

// Dominates reports whether every path to the block with ID b passes the block
// with ID a. A block dominates itself.
func (g *Graph) Dominates(a, b int32) bool {
	return uint32(g.dom[b].first-g.dom[a].first) < uint32(g.dom[a].size)
}
