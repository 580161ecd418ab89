package cfg

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Dominators are found with Georgiadis's semi-NCA algorithm, which unlike the iterative method
// stays fast on joins of thousands of edges. It works on preorder numbers.
//
// The semidominator of a node v is the least node from which a path leads to v through nodes
// that are all greater than v. The first step finds those, as in Lengauer and Tarjan's algorithm.
// The immediate dominator of v is then the nearest common ancestor (NCA), in the dominator tree
// built so far, of v's semidominator and v's parent.

type dominators struct {
	semi []semiNode // by preorder number
	dom  []domNode  // by block ID
}

// A semiNode is the algorithm's state for one node. Its fields are preorder numbers.
type semiNode struct {
	semi     int32 // its semidominator
	ancestor int32 // at first its parent; path compression moves it up
	best     int32 // the least semidominator from here up to, but not including, ancestor
	idom     int32 // at first its parent
}

// A domNode is a block in the dominator tree.
type domNode struct {
	idom int32 // a block ID
	span
}

// FindDominators computes the dominator tree.
func (g *Graph) FindDominators() {
	g.findSemidominators()
	g.findImmediateDominators()
	g.numberDominatorTree()
}

func (g *Graph) findSemidominators() {
	g.semi = container.Sized(g.semi, len(g.tree))
	for i, node := range g.tree {
		g.semi[i] = semiNode{semi: int32(i), best: int32(i), ancestor: node.parent, idom: node.parent}
	}
	for i := int32(len(g.tree)) - 1; i > 0; i-- {
		semi := g.tree[i].parent
		for _, e := range g.tree[i].block.Preds {
			semi = min(semi, g.leastSemi(g.number[e.Block.ID], i))
		}
		g.semi[i].semi = semi
		g.semi[i].best = semi
	}
}

func (g *Graph) findImmediateDominators() {
	g.dom = container.Filled(g.dom, len(g.tree), domNode{span: leafSpan})
	for i := 1; i < len(g.tree); i++ {
		node := &g.semi[i]
		for node.idom > node.semi {
			node.idom = g.semi[node.idom].idom
		}
		g.dom[g.tree[i].block.ID].idom = g.tree[node.idom].block.ID
	}
}

// numberDominatorTree computes the spans. A block's ID is greater than its dominators'.
func (g *Graph) numberDominatorTree() {
	for id := len(g.dom) - 1; id > 0; id-- {
		node := &g.dom[id]
		g.dom[node.idom].size += node.size
	}
	for id := 1; id < len(g.dom); id++ {
		node := &g.dom[id]
		g.dom[node.idom].placeChild(&node.span)
	}
}

// leastSemi returns v itself if it is at most limit. Otherwise it returns the least semidominator
// on the tree path from v up through the nodes that are greater than limit, and compresses that path.
func (g *Graph) leastSemi(v, limit int32) int32 {
	if v <= limit {
		return v
	}
	for u := v; g.semi[u].ancestor > limit; u = g.semi[u].ancestor {
		g.work = append(g.work, u)
	}
	for len(g.work) > 0 {
		u := container.Pop(&g.work)
		node := &g.semi[u]
		above := g.semi[node.ancestor]
		node.best = min(node.best, above.best)
		node.ancestor = above.ancestor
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
	return g.dom[a].contains(g.dom[b].first)
}
