package cfg

import (
	"slices"
	"sort"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A side entry is an edge into a loop that avoids its header. Its source belongs
// to the loops further out whose headers are above both its ends in the
// depth-first tree. So it waits at the lowest block that is, and from then on
// counts as an edge to the outermost header found so far. This is Ramalingam's
// way, in "Identifying Loops in Almost Linear Time", to look at each only once.
type sideEntries struct {
	sides []sideEntry // 0 ends a list
	lists []sideLists // by block; empty until there is a side entry
	path  []int32     // preorder numbers, from the entry down to some header
}

type sideEntry struct{ from, to, next int32 }

type sideLists struct{ waiting, arriving int32 }

func (g *Graph) resetSideEntries() {
	g.sides, g.lists, g.path = append(g.sides[:0], sideEntry{}), g.lists[:0], append(g.path[:0], 0)
}

func (g *Graph) deferSideEntry(from, header *ssa.Block) {
	if len(g.lists) == 0 {
		g.lists = container.Zeroed(g.lists, len(g.f.Blocks))
	}
	waiting := &g.lists[g.commonAncestor(header, from).ID].waiting
	g.sides = append(g.sides, sideEntry{from.ID, header.ID, *waiting})
	*waiting = int32(len(g.sides) - 1)
}

// commonAncestor returns the lowest block above both header and b. Headers come in
// falling preorder, so each block joins the path at most once.
func (g *Graph) commonAncestor(header, b *ssa.Block) *ssa.Block {
	n := g.number[header.ID]
	for g.path[len(g.path)-1] > n {
		container.Pop(&g.path)
	}
	known := len(g.path)
	for ; n != g.path[known-1]; n = g.tree[n].parent {
		g.path = append(g.path, n)
	}
	slices.Reverse(g.path[known:])
	below := sort.Search(len(g.path), func(i int) bool { return !g.isAncestor(g.tree[g.path[i]].block, b) })
	return g.tree[g.path[below-1]].block
}

// redirectSideEntries hands on those that wait at b.
func (g *Graph) redirectSideEntries(b *ssa.Block) {
	if len(g.lists) == 0 {
		return
	}
	for i := g.lists[b.ID].waiting; i != 0; {
		side := &g.sides[i]
		arriving := &g.lists[g.outermost(side.to)].arriving
		i, side.next, *arriving = side.next, *arriving, i
	}
}

// followSideEntries adds to g.work the sources of those that arrive at header.
func (g *Graph) followSideEntries(header *ssa.Block) {
	if len(g.lists) == 0 {
		return
	}
	for i := g.lists[header.ID].arriving; i != 0; i = g.sides[i].next {
		g.work = append(g.work, g.sides[i].from)
	}
}
