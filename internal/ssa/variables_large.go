package ssa

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/container"
)

// Searching costs a variable every block that it lives through. Where that is out of
// proportion, the remaining variables go by dominance instead: phis can be needed only
// in the iterated dominance frontier of the assignments (Cytron and others), and a read
// takes the nearest assignment or phi above it. Blocks between the two cost nothing.

// A DominatorTree describes a function whose blocks can all be reached.
type DominatorTree interface {
	Idom(*Block) *Block
	// Subtree numbers the blocks so that those which b dominates, b first, have the
	// numbers from first up to end.
	Subtree(b *Block) (first, end int32)
}

// ResolveLarge is Resolve in time that depends on the phis, however many blocks the
// variables live through. It may call analyze, which may drop and renumber blocks.
func (vs *Variables) ResolveLarge(analyze func() DominatorTree) {
	if done := vs.search(searchBudget(len(vs.f.Insts))); done < len(vs.vars) {
		vs.dropTrivialPhis()
		vs.placePhis() // so that they lose their operands with their edges
		vs.phis = vs.phis[:0]
		r := resolver{Variables: vs, filledAs: slices.Clone(vs.f.Blocks)}
		r.DominatorTree = analyze()
		r.indexJoins()
		vs.blocks = container.Zeroed(vs.blocks, len(vs.f.Blocks))
		for x := done; x < len(vs.vars); x++ {
			if vs.vars[x].reads != 0 {
				r.resolve(&vs.vars[x], uint32(x+1))
			}
		}
	}
	vs.finish()
}

// searchBudget returns how many edges may be searched in a function of so many
// instructions. Tests lower it.
var searchBudget = func(insts int) int { return 1<<20 + 100*insts }

// A resolver marks, for one variable, the blocks that assign it with outStamp and those
// that may need a phi with inStamp. The latter have their phi in in, once it is needed.
type resolver struct {
	*Variables
	DominatorTree
	filledAs []*Block // by the IDs that events have

	// joins holds the edges that do not come from their target's immediate dominator,
	// in the order of their sources' numbers. Such an edge leads to the frontier of the
	// blocks that dominate its source and come after that dominator.
	joins []joinEdge
	// least is a binary tree over joins: leaf i is the number of that dominator, at
	// len(least)/2+i, and every other node is the lesser of its two children.
	least []int32
	taken []int // the joins that are out of the tree

	variable *variable
	stamp    uint32
	marked   []*Block
	regions  []region
	enclosed []*Block // in findRegions: the marked blocks that dominate the current number
}

type joinEdge struct {
	source int32
	target *Block
}

// From start up to the next region's, the nearest marked dominator is block, or none is.
type region struct {
	start int32
	block *Block
}

func (r *resolver) number(b *Block) int32 {
	first, _ := r.Subtree(b)
	return first
}

func (r *resolver) indexJoins() {
	for _, b := range r.f.Blocks {
		for _, e := range b.Preds {
			if e.Block != r.Idom(b) {
				r.joins = append(r.joins, joinEdge{r.number(e.Block), b})
			}
		}
	}
	slices.SortStableFunc(r.joins, func(x, y joinEdge) int { return cmp.Compare(x.source, y.source) })
	leaves := 1
	for leaves < len(r.joins) {
		leaves *= 2
	}
	r.least = slices.Repeat([]int32{math.MaxInt32}, 2*leaves)
	for i := range r.joins {
		r.restore(i)
	}
}

func (r *resolver) restore(join int) { r.setLeaf(join, r.number(r.Idom(r.joins[join].target))) }

func (r *resolver) setLeaf(join int, number int32) {
	node := len(r.least)/2 + join
	r.least[node] = number
	for node > 1 {
		node /= 2
		least := min(r.least[2*node], r.least[2*node+1])
		if r.least[node] == least {
			return
		}
		r.least[node] = least
	}
}

// markFrontier marks where the joins below node, which are those from low up to high,
// leave the subtree from first up to end. It takes them out, so each is followed once.
// It recurses only as deep as the binary tree is.
func (r *resolver) markFrontier(first, end int32, node, low, high int) {
	if r.least[node] >= first {
		return // None of them leads out of the subtree.
	}
	last := min(high, len(r.joins)) - 1
	if r.joins[low].source >= end || r.joins[last].source < first {
		return // None of them starts in it.
	}
	if middle := (low + high) / 2; middle > low {
		r.markFrontier(first, end, 2*node, low, middle)
		r.markFrontier(first, end, 2*node+1, middle, high)
		return
	}
	r.setLeaf(low, math.MaxInt32)
	r.taken = append(r.taken, low)
	target := r.joins[low].target
	known := &r.blocks[target.ID]
	if known.inStamp != r.stamp && known.outStamp != r.stamp {
		r.marked = append(r.marked, target)
	}
	known.in, known.inStamp = None, r.stamp
}

// resolve settles the reads of one variable: it marks the assignments and their iterated
// frontier, answers each read from the nearest mark, and fills the phis that this has needed.
func (r *resolver) resolve(s *variable, stamp uint32) {
	r.variable = s
	r.stamp = stamp
	r.marked = r.marked[:0]
	r.taken = r.taken[:0]
	for i := s.defs; i != 0; i = r.events[i].next {
		if b := r.filledAs[r.events[i].block]; !b.Dropped() {
			r.blocks[b.ID].out, r.blocks[b.ID].outStamp = r.events[i].value, stamp
			r.marked = append(r.marked, b)
		}
	}
	for i := 0; i < len(r.marked); i++ {
		first, end := r.Subtree(r.marked[i])
		r.markFrontier(first, end, 1, 0, len(r.least)/2)
	}
	r.f.Meter.Spend(budget.Joins, len(r.taken)+len(r.marked))
	for _, join := range r.taken {
		r.restore(join)
	}
	r.findRegions()

	unfilled := len(r.phis)
	for i := s.reads; i != 0; i = r.events[i].next {
		if read := r.events[i]; r.filledAs[read.block].Dropped() {
			r.settle(read.value, r.f.Zero(s.typ))
		} else {
			r.settle(read.value, r.onEntry(r.filledAs[read.block]))
		}
	}
	for ; unfilled < len(r.phis); unfilled++ {
		phi := r.phis[unfilled]
		r.pending = r.pending[:0]
		for _, e := range r.f.Blocks[phi.block].Preds {
			r.pending = append(r.pending, r.onExit(e.Block))
		}
		r.fillPhi(phi.value, stamp, r.pending)
	}
}

// findRegions splits the numbers of the blocks by their nearest marked dominator.
func (r *resolver) findRegions() {
	slices.SortFunc(r.marked, func(x, y *Block) int { return cmp.Compare(r.number(x), r.number(y)) })
	r.regions = append(r.regions[:0], region{})
	r.enclosed = append(r.enclosed[:0], nil)
	leaveUpTo := func(number int32) {
		for top := len(r.enclosed) - 1; top > 0; top-- {
			_, end := r.Subtree(r.enclosed[top])
			if end > number {
				return
			}
			r.regions = append(r.regions, region{end, r.enclosed[top-1]})
			r.enclosed = r.enclosed[:top]
		}
	}
	for _, b := range r.marked {
		leaveUpTo(r.number(b))
		r.regions = append(r.regions, region{r.number(b), b})
		r.enclosed = append(r.enclosed, b)
	}
	leaveUpTo(math.MaxInt32)
}

func (r *resolver) onEntry(b *Block) Value {
	known := &r.blocks[b.ID]
	switch {
	case b == r.f.Entry():
		return r.f.Zero(r.variable.typ)
	case known.inStamp != r.stamp:
		return r.onExit(r.Idom(b))
	case known.in == None:
		known.in = r.placeholder(r.variable.typ)
		r.phis = append(r.phis, event{block: b.ID, value: known.in})
	}
	return known.in
}

func (r *resolver) onExit(b *Block) Value {
	number := r.number(b)
	after := sort.Search(len(r.regions), func(i int) bool { return r.regions[i].start > number })
	nearest := r.regions[after-1].block
	switch {
	case nearest == nil:
		return r.f.Zero(r.variable.typ)
	case r.blocks[nearest.ID].outStamp == r.stamp:
		return r.blocks[nearest.ID].out
	}
	return r.onEntry(nearest)
}
