package cfg

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Frequencies are estimated in one pass over the blocks in order. A block's frequency is the sum
// of its forward edges, and a loop's header multiplies that by a guessed number of trips. The
// block then divides its frequency among its outgoing edges, in proportion to their weights.
// What leaves a loop is scaled down again to match what entered it.

// The guesses behind the estimates.
const (
	// LoopTrips is how often a loop is taken to repeat.
	LoopTrips     = 10
	dispatchTrips = 100 // for a loop around a wide switch, which is likely an interpreter
	wideSwitch    = 16  // successors

	// An ordinary edge has the weight 1.
	exitWeight  = 1.0 / 8 // of an edge that leaves a loop
	equalWeight = 0.6     // of an edge that is taken if two values are equal
	coldWeight  = 1.0 / 2048

	minFrequency, maxFrequency = 1e-12, 1e12
	maxExitDepth               = 8 // bounds the loops that one edge is counted as leaving
)

type frequencies struct {
	// Freq estimates how often each block runs in one call of the function.
	Freq []float32
	// Cold marks the blocks that only unlikely edges lead to. A block that a
	// cold one dominates is cold.
	Cold []bool

	doomed    []bool     // by block: every path from it ends in a trap or a throw
	firstEdge []int32    // by block: the index in chance of its first outgoing edge
	chance    []float32  // by edge: how likely it is to be taken, once its source runs
	flows     []loopFlow // by loop
}

type loopFlow struct {
	trips   float32
	entered float32 // the frequency with which the loop is entered
	left    float32 // the sum of its exits so far, before scaling
}

// Estimate guesses frequencies from loops, hints and traps. It needs FindLoops.
func (g *Graph) Estimate() {
	blocks := g.f.Blocks
	g.Freq = container.Sized(g.Freq, len(blocks))
	g.Cold = container.Sized(g.Cold, len(blocks))
	g.firstEdge = container.Sized(g.firstEdge, len(blocks))
	g.flows = container.Filled(g.flows, len(g.Loops), loopFlow{trips: LoopTrips})
	g.chance = g.chance[:0]
	g.survey()
	for _, b := range blocks {
		freq, cold := g.inflow(b)
		if g.IsHeader(b) {
			flow := &g.flows[g.loopOf[b.ID]]
			flow.entered = freq
			freq *= flow.trips
		}
		g.Freq[b.ID] = min(max(freq, minFrequency), maxFrequency)
		g.Cold[b.ID] = cold
		g.divide(b)
	}
}

// survey finds the doomed blocks and the loops around wide switches. It goes backwards, so a
// back edge counts as leading to a block that is not doomed.
func (g *Graph) survey() {
	blocks := g.f.Blocks
	g.doomed = container.Zeroed(g.doomed, len(blocks))
	for id := len(blocks) - 1; id >= 0; id-- {
		b := blocks[id]
		op := g.f.Inst(b.Terminator()).Op
		doomed := op == ssa.Trap || op == ssa.Throw || len(b.Succs) > 0
		for _, e := range b.Succs {
			doomed = doomed && g.doomed[e.Block.ID]
		}
		g.doomed[id] = doomed
		if len(b.Succs) >= wideSwitch {
			g.flows[g.loopOf[id]].trips = dispatchTrips
		}
	}
}

// inflow sums the forward edges into b. What leaves a loop is scaled to match
// what entered it.
func (g *Graph) inflow(b *ssa.Block) (freq float32, cold bool) {
	if b.ID == 0 {
		return 1, false
	}
	cold = true
	for _, e := range b.Preds {
		if IsBackEdge(e.Block, b) {
			continue
		}
		cold = cold && (g.Cold[e.Block.ID] || g.isColdEdge(e.Block, int(e.Index)))
		share := g.EdgeFreq(e.Block, int(e.Index))
		if left := g.leave(e.Block, b, 0); left != NoLoop {
			// Some exits may not have been seen yet, so at most double those that have.
			flow := g.flows[left]
			share *= flow.entered / max(flow.left, flow.entered/2)
		}
		freq += share
	}
	return freq, cold
}

// leave returns the outermost loop that an edge leaves, or NoLoop. It adds freq to the exits of
// each loop that is left.
func (g *Graph) leave(from, to *ssa.Block, freq float32) LoopID {
	left := NoLoop
	loop := g.loopOf[from.ID]
	for i := 0; i < maxExitDepth && !g.InLoop(to.ID, loop); i++ {
		g.flows[loop].left += freq
		left = loop
		loop = g.Loops[loop].Parent
	}
	return left
}

// divide shares b's frequency among its outgoing edges.
func (g *Graph) divide(b *ssa.Block) {
	first := len(g.chance)
	g.firstEdge[b.ID] = int32(first)
	var total float32
	for i, e := range b.Succs {
		var weight float32
		switch {
		case g.isColdEdge(b, i):
			weight = coldWeight
		case !g.InLoop(e.Block.ID, g.loopOf[b.ID]):
			weight = exitWeight
		case b.Hint == ssa.NoHint && g.isTakenIfEqual(b, i):
			weight = equalWeight
		default:
			weight = 1
		}
		g.chance = append(g.chance, weight)
		total += weight
	}
	for i, e := range b.Succs {
		g.chance[first+i] /= total
		g.leave(b, e.Block, g.EdgeFreq(b, i))
	}
}

// isTakenIfEqual reports whether b takes its edge i if two values are equal, which they seldom are.
func (g *Graph) isTakenIfEqual(b *ssa.Block, i int) bool {
	branch := g.f.Inst(b.Terminator())
	if branch.Op != ssa.Branch {
		return false
	}
	if i == 0 {
		return g.f.Inst(branch.Args[0]).Op == ssa.Eq
	}
	return g.f.Inst(branch.Args[0]).Op == ssa.Ne
}

// isColdEdge reports whether b's edge i is marked as unlikely or, where there is no hint, is the
// step at which a trap or a throw becomes certain.
func (g *Graph) isColdEdge(b *ssa.Block, i int) bool {
	to := b.Succs[i].Block
	switch {
	case to.Cold, b.Hint == ssa.FirstLikely && i > 0, b.Hint == ssa.FirstCold && i == 0:
		return true
	case b.Hint != ssa.NoHint:
		return false
	}
	return g.doomed[to.ID] && !g.doomed[b.ID]
}

// Chance estimates how likely b is to leave along its edge i.
func (g *Graph) Chance(b *ssa.Block, i int) float32 { return g.chance[int(g.firstEdge[b.ID])+i] }

// EdgeFreq estimates how often b leaves along its edge i.
func (g *Graph) EdgeFreq(b *ssa.Block, i int) float32 {
	return float32(g.Freq[b.ID] * g.Chance(b, i)) // rounded, so that no host fuses it
}
