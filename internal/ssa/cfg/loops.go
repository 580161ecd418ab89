package cfg

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Loops are found in the manner of Havlak. A header is the target of a back edge. Headers are
// visited in falling preorder, so inner loops come first. From the sources of a header's back
// edges, a walk goes backwards until it reaches the header, and what it passes is the loop.
// A union-find structure collapses each loop into its header, so that the walks for outer loops
// step over it.

// A LoopID indexes Graph.Loops. A loop comes after the loops inside it.
type LoopID int32

// NoLoop stands for the function as a whole, at depth 0.
const NoLoop LoopID = 0

// A Loop is a header and the blocks from which control can come back to it
// without leaving the header's part of the depth-first tree.
type Loop struct {
	Header *ssa.Block
	Parent LoopID
	Depth  int32
	// Irreducible says that this loop, or one inside it, can be entered other
	// than through its header.
	Irreducible bool
	Innermost   bool // no loop is inside it

	span // in the tree of loops
}

type loops struct {
	Loops  []Loop
	loopOf []LoopID // by block ID, the innermost
	outer  []int32  // by block ID; union-find links towards the outermost header found so far

	sideEntries
}

// FindLoops computes the tree of loops.
func (g *Graph) FindLoops() {
	n := len(g.f.Blocks)
	g.Loops = append(g.Loops[:0], Loop{span: leafSpan})
	g.loopOf = container.Zeroed(g.loopOf, n)
	g.outer = container.Sized(g.outer, n)
	for i := range g.outer {
		g.outer[i] = int32(i)
	}
	g.resetSideEntries()
	for i := len(g.tree) - 1; i > 0; i-- {
		header := g.tree[i].block
		g.redirectSideEntries(header)
		for _, e := range header.Preds {
			if IsBackEdge(e.Block, header) {
				g.work = append(g.work, e.Block.ID)
			}
		}
		if len(g.work) > 0 {
			g.gatherLoop(header)
		}
	}
	g.numberLoops()
}

// numberLoops computes the spans and the depths.
func (g *Graph) numberLoops() {
	for id := 1; id < len(g.Loops); id++ {
		loop := &g.Loops[id]
		g.Loops[loop.Parent].size += loop.size
	}
	for id := len(g.Loops) - 1; id > 0; id-- {
		loop := &g.Loops[id]
		parent := &g.Loops[loop.Parent]
		loop.Depth = parent.Depth + 1
		parent.placeChild(&loop.span)
	}
}

// gatherLoop adds the loop of header. It walks back from the sources of the header's back
// edges, which are in g.work.
func (g *Graph) gatherLoop(header *ssa.Block) {
	id := LoopID(len(g.Loops))
	loop := Loop{Header: header, Innermost: true, span: leafSpan}
	g.loopOf[header.ID] = id
	for len(g.work) > 0 {
		reached := container.Pop(&g.work)
		b := g.f.Blocks[g.outermost(reached)]
		if b == header {
			continue // it is in this loop already
		}
		g.outer[b.ID] = header.ID
		if inner := g.loopOf[b.ID]; inner != NoLoop {
			g.Loops[inner].Parent = id
			loop.Innermost = false
			loop.Irreducible = loop.Irreducible || g.Loops[inner].Irreducible
			g.followSideEntries(b)
		} else {
			g.loopOf[b.ID] = id
		}
		for _, e := range b.Preds {
			if g.isAncestor(header, e.Block) {
				g.work = append(g.work, e.Block.ID)
			} else {
				loop.Irreducible = true
				g.deferSideEntry(e.Block, header)
			}
		}
	}
	g.Loops = append(g.Loops, loop)
}

// outermost returns the header of the outermost loop found so far around a block, or the block
// itself if there is none. It halves the path that it follows.
func (g *Graph) outermost(id int32) int32 {
	for g.outer[id] != id {
		g.outer[id] = g.outer[g.outer[id]]
		id = g.outer[id]
	}
	return id
}

// LoopOf returns the innermost loop around the block with the given ID.
func (g *Graph) LoopOf(block int32) LoopID { return g.loopOf[block] }

// IsHeader reports whether b heads a loop.
func (g *Graph) IsHeader(b *ssa.Block) bool { return g.Loops[g.loopOf[b.ID]].Header == b }

// InLoop reports whether the block with the given ID is in loop, at any depth.
func (g *Graph) InLoop(block int32, loop LoopID) bool {
	return g.Loops[loop].contains(g.Loops[g.loopOf[block]].first)
}
