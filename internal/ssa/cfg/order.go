package cfg

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A treeNode is a block in the depth-first tree. Its other fields are preorder numbers.
type treeNode struct {
	block  *ssa.Block
	parent int32
	last   int32 // the greatest among its descendants
}

// A cursor is a block and how many of its edges have been followed.
type cursor struct {
	block *ssa.Block
	next  int
}

// unreached is the preorder number of a block that the search has not found.
const unreached = -1

// Sort drops the blocks of f that cannot be reached, and renumbers the others so
// that every edge goes to a later block unless it closes a cycle. Blocks keep
// their order as far as that allows, since it is usually the author's layout.
func (g *Graph) Sort(f *ssa.Func) {
	g.f = f
	g.search()
	g.placed = container.Zeroed(g.placed, len(f.Blocks))
	g.sorted = g.sorted[:0]
	for _, b := range f.Blocks {
		if g.number[b.ID] != unreached && !g.placed[b.ID] {
			g.place(b)
		}
	}
	f.SetBlocks(g.sorted)
	// The blocks have new IDs now.
	for i, node := range g.tree {
		g.number[node.block.ID] = int32(i)
	}
}

// IsBackEdge reports whether an edge between two sorted blocks closes a cycle.
func IsBackEdge(from, to *ssa.Block) bool { return to.ID <= from.ID }

// search builds the depth-first tree. It follows likely edges first, so that a
// cycle with several entries gets its usual one as header.
func (g *Graph) search() {
	g.number = container.Filled(g.number, len(g.f.Blocks), unreached)
	g.tree = g.tree[:0]
	g.discover(g.f.Entry(), unreached)
	for len(g.stack) > 0 {
		top := &g.stack[len(g.stack)-1]
		b := top.block
		if top.next == len(b.Succs) {
			g.tree[g.number[b.ID]].last = int32(len(g.tree) - 1)
			container.Pop(&g.stack)
			continue
		}
		i := top.next
		top.next++
		if b.Hint == ssa.FirstCold {
			i = len(b.Succs) - 1 - i
		}
		succ := b.Succs[i].Block
		if g.number[succ.ID] == unreached {
			g.discover(succ, g.number[b.ID])
		}
	}
}

func (g *Graph) discover(b *ssa.Block, parent int32) {
	g.number[b.ID] = int32(len(g.tree))
	g.tree = append(g.tree, treeNode{block: b, parent: parent})
	g.stack = append(g.stack, cursor{block: b})
}

// isAncestor reports whether a is b, or above b in the depth-first tree.
func (g *Graph) isAncestor(a, b *ssa.Block) bool {
	first, n := g.number[a.ID], g.number[b.ID]
	return first <= n && n <= g.tree[first].last
}

// place appends b to the order. It first places those of b's predecessors that are still missing,
// and theirs in turn, except along edges that close a cycle.
func (g *Graph) place(b *ssa.Block) {
	g.placed[b.ID] = true
	g.stack = append(g.stack, cursor{block: b})
	for len(g.stack) > 0 {
		top := &g.stack[len(g.stack)-1]
		if top.next == len(top.block.Preds) {
			g.sorted = append(g.sorted, top.block)
			container.Pop(&g.stack)
			continue
		}
		pred := top.block.Preds[top.next].Block
		top.next++
		if g.placed[pred.ID] || g.number[pred.ID] == unreached {
			continue
		}
		if closesCycle := g.isAncestor(top.block, pred); !closesCycle {
			g.placed[pred.ID] = true
			g.stack = append(g.stack, cursor{block: pred})
		}
	}
}
