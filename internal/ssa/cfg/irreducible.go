package cfg

import (
	"slices"
	"sort"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A side entry is an edge into a loop that avoids the loop's header. Its source is not in that
// loop, but is in any loop further out whose header is above both its ends in the depth-first
// tree. Trying the edge again for each enclosing loop would take quadratic time. Instead, as in
// Ramalingam's "Identifying Loops in Almost Linear Time", it goes through three steps:
//
//  1. deferSideEntry makes it wait at the lowest block that is above both its ends.
//  2. When FindLoops gets to that block, redirectSideEntries makes it arrive at the outermost
//     header that has been found around its target by then.
//  3. When a walk reaches that header, followSideEntries treats it as one more predecessor.
type sideEntries struct {
	sides []sideEntry // the nodes of all lists; entry 0 is unused
	lists []sideLists // by block ID; empty until there is a side entry
	path  []int32     // preorder numbers, from the entry down to the latest header with a side entry
}

type sideEntry struct {
	from, to int32 // block IDs
	next     int32 // in its list
}

// sideLists holds the heads of a block's two lists.
type sideLists struct{ waiting, arriving int32 }

const endOfList = 0

func (g *Graph) resetSideEntries() {
	g.sides = append(g.sides[:0], sideEntry{})
	g.lists = g.lists[:0]
	g.path = append(g.path[:0], 0)
}

// deferSideEntry records an edge from outside into the loop of header.
func (g *Graph) deferSideEntry(from, header *ssa.Block) {
	if len(g.lists) == 0 {
		g.lists = container.Zeroed(g.lists, len(g.f.Blocks))
	}
	ancestor := g.commonAncestor(header, from)
	lists := &g.lists[ancestor.ID]
	g.sides = append(g.sides, sideEntry{from: from.ID, to: header.ID, next: lists.waiting})
	lists.waiting = int32(len(g.sides) - 1)
}

// commonAncestor returns the lowest block that is above both header and b.
func (g *Graph) commonAncestor(header, b *ssa.Block) *ssa.Block {
	g.movePathTo(header)
	isBelowAnswer := func(i int) bool { return !g.isAncestor(g.tree[g.path[i]].block, b) }
	below := sort.Search(len(g.path), isBelowAnswer)
	return g.tree[g.path[below-1]].block
}

// movePathTo makes g.path end at header. Headers come in falling preorder, so each block joins
// the path at most once.
func (g *Graph) movePathTo(header *ssa.Block) {
	n := g.number[header.ID]
	for g.path[len(g.path)-1] > n {
		container.Pop(&g.path)
	}
	kept := len(g.path)
	for ; n != g.path[kept-1]; n = g.tree[n].parent {
		g.path = append(g.path, n)
	}
	slices.Reverse(g.path[kept:])
}

// redirectSideEntries moves each side entry that waits at b to the list where it arrives.
func (g *Graph) redirectSideEntries(b *ssa.Block) {
	if len(g.lists) == 0 {
		return
	}
	for i := g.lists[b.ID].waiting; i != endOfList; {
		side := &g.sides[i]
		next := side.next
		target := &g.lists[g.outermost(side.to)]
		side.next = target.arriving
		target.arriving = i
		i = next
	}
}

// followSideEntries adds to g.work the sources of the side entries that arrive at header.
func (g *Graph) followSideEntries(header *ssa.Block) {
	if len(g.lists) == 0 {
		return
	}
	for i := g.lists[header.ID].arriving; i != endOfList; i = g.sides[i].next {
		g.work = append(g.work, g.sides[i].from)
	}
}
