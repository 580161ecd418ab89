package regalloc

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// Within a block the next use of a value is known. Beyond it a value has a score:
// the chance that it is used at all, less for each instruction, call and loop
// exit on the way. Unlike a least distance, that weighs all paths, so that in an
// interpreter what every handler uses comes before what one handler uses at once.
const (
	instDecay = 0.997
	callDecay = 0.8
	exitDecay = 0.02
	// A score at or below this is that of a value that the loop does not use.
	unusedInLoop = exitDecay

	tiny        = 1e-12 // keeps live values above 0, and products clear of slow denormals
	usedInBlock = 2     // the least urgency of a value that the current block will use

	// Live-in sets with more entries than this are scored only once.
	maxRescored = 1 << 20
)

type liveness struct {
	exposed []exposure // lists that start at value.uses; element 0 is unused
	// found caches the blocks that the values below firstUncached are live into. Later values
	// use it only one at a time, and are walked again when the sets are filled.
	found         []liveAt
	firstUncached int
	liveIn        []liveValue // the sets of all blocks
	liveIns       int         // its length, known before it is allocated
	liveOut       []ssa.Value // of the block that was scored last
	marks         []ssa.Value // by block: the last value that was found to be live into it

	after     []float32   // by operand: the value's urgency after the instruction
	callsUpTo []float64   // by instruction number: the summed frequency of the calls before it
	loops     []loopLoad  // by cfg.LoopID
	liveRefs  []ssa.Value // the references that the scan of a block has met; some have died
	untracked []ssa.Value // likewise, the constants and banished values
	mapped    []ssa.Value // what StackMaps indexes until finish
	hasRefs   bool
}

// An exposure is a block in which a value is used before any definition.
type exposure struct {
	block int32
	next  uint32
	score float32 // 0 if only an edge uses it
}

// A liveValue is an element of a block's live-in set.
type liveValue struct {
	value   ssa.Value
	score   float32
	urgency float32
	used    bool // in this block, which settles its score
}

// A loopLoad is what a loop's hot blocks ask of the registers.
type loopLoad struct {
	calls    float32                // the summed frequency of its calls
	pressure [mach.NumClasses]int32 // the most values that are live at once
}

func (a *Allocator) liveInto(b *ssa.Block) []liveValue {
	r := a.blocks[b.ID].liveIn
	return a.liveIn[r.Start:r.End]
}

// findLiveness reports false if references take too much room, and must be pinned.
func (a *Allocator) findLiveness() bool {
	a.loops = container.Zeroed(a.loops, len(a.Graph.Loops))
	a.findUses()
	a.mapped = a.mapped[:0]
	if a.pinsRefs() {
		a.pinReferences()
	}
	if !a.findLiveIns() {
		return false
	}
	a.spreadScoresRoundLoops()

	a.after = container.Sized(a.after, len(a.Operands))
	a.links = append(a.links[:0], link{})
	a.StackMaps = a.StackMaps[:0]
	if a.hasRefs {
		a.StackMaps = container.Zeroed(a.StackMaps, len(a.Insts))
	}
	for _, b := range slices.Backward(a.Order) {
		a.IR.Meter.Poll()
		a.reportMemory()
		a.scoreBlock(b)
		a.scanBlock(b)
		if a.refRoom < 0 {
			return false
		}
	}
	a.addInnerLoops()
	return true
}

// spreadScoresRoundLoops scores every block up to twice: a score takes a round to cross each back edge.
func (a *Allocator) spreadScoresRoundLoops() {
	if len(a.liveIn) > maxRescored {
		return
	}
	loops := len(a.Graph.Loops) - 1 // The first stands for the code outside any.
	for range min(loops, 2) {
		for _, b := range slices.Backward(a.Order) {
			a.scoreBlock(b)
			a.clearLiveOut()
		}
	}
}

// addInnerLoops makes the load of each loop include that of the loops inside it.
// Those have lower IDs, so one pass does it.
func (a *Allocator) addInnerLoops() {
	for id := 1; id < len(a.loops); id++ {
		inner, outer := &a.loops[id], &a.loops[a.Graph.Loops[id].Parent]
		outer.calls += inner.calls
		for class, pressure := range inner.pressure {
			outer.pressure[class] = max(outer.pressure[class], pressure)
		}
	}
}

// scoreBlock gives the values that are live out of b their urgency there, and
// carries it to the top of b as their score.
func (a *Allocator) scoreBlock(b *ssa.Block) {
	a.liveOut = a.liveOut[:0]
	loop := a.Graph.LoopOf(b.ID)
	for i, e := range b.Succs {
		chance := a.Graph.Chance(b, i)
		if loop != cfg.NoLoop && !a.Graph.InLoop(e.Block.ID, loop) {
			chance *= exitDecay
		}
		for _, live := range a.liveInto(e.Block) {
			a.addLiveOut(live.value, chance*live.score)
		}
		for _, phi := range a.IR.Phis(e.Block) {
			if arg := a.IR.Args(phi)[e.Index]; a.values[arg].isTracked() {
				a.addLiveOut(arg, chance*a.values[phi].score)
			}
		}
	}
	decay := a.blocks[b.ID].decay
	liveIn := a.liveInto(b)
	for i := range liveIn {
		if live := &liveIn[i]; !live.used {
			live.score = max(a.values[live.value].urgency*decay, tiny)
		}
	}
	for _, phi := range a.IR.Phis(b) {
		if val := &a.values[phi]; !val.usedAtOnce {
			val.score = max(val.urgency*decay, tiny)
		}
	}
}

func (a *Allocator) addLiveOut(v ssa.Value, score float32) {
	val := &a.values[v]
	if val.urgency == 0 {
		a.liveOut = append(a.liveOut, v)
	}
	val.urgency += score + tiny
	if val.urgency > 1 {
		val.urgency = 1
	}
}

func (a *Allocator) clearLiveOut() {
	for _, v := range a.liveOut {
		a.values[v].urgency = 0
	}
}
