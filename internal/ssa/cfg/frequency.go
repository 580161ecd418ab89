package cfg

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// The guesses behind the estimates.
const (
	// LoopTrips is how often a loop is taken to repeat.
	LoopTrips     = 10
	dispatchTrips = 100 // for a loop around a wide switch, which is likely an interpreter
	wideSwitch    = 16
	exitWeight    = 1.0 / 8 // of an edge that leaves a loop, against one that stays
	equalWeight   = 0.6
	coldWeight    = 1.0 / 2048

	minFrequency, maxFrequency = 1e-12, 1e12
	maxExitDepth               = 8 // loops that one edge is counted as leaving
)

type frequencies struct {
	// Freq estimates how often each block runs in one call of the function.
	Freq []float32
	// Cold marks the blocks that only unlikely edges lead to. A block that a
	// cold one dominates is cold.
	Cold []bool

	doomed    []bool // bound to trap or throw
	firstEdge []int32
	chance    []float32 // of each edge, once its source runs
	flows     []loopFlow
}

type loopFlow struct{ trips, entered, left float32 }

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
		g.Freq[b.ID], g.Cold[b.ID] = min(max(freq, minFrequency), maxFrequency), cold
		g.divide(b)
	}
}

// survey finds the doomed blocks and the dispatch loops.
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
			flow := g.flows[left]
			share *= flow.entered / max(flow.left, flow.entered/2)
		}
		freq += share
	}
	return freq, cold
}

// leave adds freq to what leaves each loop that an edge leaves, and returns the
// outermost of them.
func (g *Graph) leave(from, to *ssa.Block, freq float32) LoopID {
	left, loop := NoLoop, g.loopOf[from.ID]
	for i := 0; i < maxExitDepth && !g.InLoop(to.ID, loop); i++ {
		g.flows[loop].left += freq
		left, loop = loop, g.Loops[loop].Parent
	}
	return left
}

// divide shares b's frequency among its outgoing edges.
func (g *Graph) divide(b *ssa.Block) {
	first, total := len(g.chance), float32(0)
	g.firstEdge[b.ID] = int32(first)
	for i, e := range b.Succs {
		weight := float32(1)
		if g.isColdEdge(b, i) {
			weight = coldWeight
		} else if !g.InLoop(e.Block.ID, g.loopOf[b.ID]) {
			weight = exitWeight
		} else if b.Hint == ssa.NoHint {
			weight = g.bias(b, i)
		}
		g.chance = append(g.chance, weight)
		total += weight
	}
	for i, e := range b.Succs {
		g.chance[first+i] /= total
		g.leave(b, e.Block, g.EdgeFreq(b, i))
	}
}

// bias weighs b's edge i by the observation that values are seldom equal.
func (g *Graph) bias(b *ssa.Block, i int) float32 {
	if branch := g.f.Inst(b.Terminator()); branch.Op == ssa.Branch {
		if op := g.f.Inst(branch.Args[0]).Op; op == ssa.Eq && i == 0 || op == ssa.Ne && i == 1 {
			return equalWeight
		}
	}
	return 1
}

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

// Analyze sorts f's blocks, finds its loops and estimates its frequencies.
func (g *Graph) Analyze(f *ssa.Func) {
	g.Sort(f)
	g.FindLoops()
	g.Estimate()
}
