package regalloc

import (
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
	usedInBlock = 2

	// Live-in sets with more entries than this are scored only once.
	maxRescored = 1 << 20
)

type liveness struct {
	exposed []exposure
	// found holds where the values before forgotten are live, and then where one more is.
	found     []liveAt
	forgotten int
	liveIn    []liveValue
	liveIns   int // its length, known before it is allocated
	liveOut   []ssa.Value
	marks     []ssa.Value // by block

	after     []float32 // by operand: the value's urgency after the instruction
	callsUpTo []float64 // by position: the frequencies of the calls before it
	loops     []loopLoad
	liveRefs  []ssa.Value
	untracked []ssa.Value
	mapped    []ssa.Value // what StackMaps indexes until finish
	hasRefs   bool
}

// An exposure is a block in which a value is used before any definition.
type exposure struct {
	block int32
	next  uint32
	score float32 // 0 if only an edge uses it
}

type liveValue struct {
	value   ssa.Value
	score   float32
	urgency float32
	used    bool // in this block, which settles its score
}

// A loopLoad is what a loop's hot blocks ask of the registers.
type loopLoad struct {
	calls    float32 // their summed frequency
	pressure [mach.NumClasses]int32
}

func (a *Allocator) liveInto(b *ssa.Block) []liveValue {
	r := a.blocks[b.ID].liveIn
	return a.liveIn[r.Start:r.End]
}

// findLiveness reports false if references take too much room, and must be pinned.
func (a *Allocator) findLiveness() bool {
	a.loops = container.Zeroed(a.loops, len(a.Graph.Loops))
	a.findUses()
	if a.mapped = a.mapped[:0]; a.null != ssa.None {
		a.pinReferences()
	}
	if !a.findLiveIns() {
		return false
	}
	// Scores take one round to cross each back edge.
	rounds := min(len(a.Graph.Loops)-1, 2)
	if len(a.liveIn) > maxRescored {
		rounds = 0
	}
	for range rounds {
		for i := len(a.Order) - 1; i >= 0; i-- {
			a.scoreBlock(a.Order[i])
			a.clearLiveOut()
		}
	}
	a.after = container.Sized(a.after, len(a.Operands))
	a.links, a.StackMaps = append(a.links[:0], link{}), a.StackMaps[:0]
	if a.hasRefs {
		a.StackMaps = container.Zeroed(a.StackMaps, len(a.Insts))
	}
	for i := len(a.Order) - 1; i >= 0; i-- {
		a.IR.Meter.Poll()
		a.weigh()
		a.scoreBlock(a.Order[i])
		if a.scanBlock(a.Order[i]); a.refRoom < 0 {
			return false
		}
	}
	for id := 1; id < len(a.loops); id++ {
		inner, outer := &a.loops[id], &a.loops[a.Graph.Loops[id].Parent]
		outer.calls += inner.calls
		for class, pressure := range inner.pressure {
			outer.pressure[class] = max(outer.pressure[class], pressure)
		}
	}
	return true
}

// findUses numbers the instructions, and lists for each value the other blocks
// that use it.
func (a *Allocator) findUses() {
	a.exposed, a.callsUpTo, a.hasRefs = append(a.exposed[:0], exposure{}), a.callsUpTo[:0], false
	calls := 0.0
	for _, b := range a.Order {
		info, code, freq := &a.blocks[b.ID], a.Code[b.ID], a.Graph.Freq[b.ID]
		info.start, info.decay = uint32(len(a.callsUpTo)), 1
		for _, phi := range a.IR.Phis(b) {
			a.noteDef(phi, b, 0)
			a.values[phi].inPhi = true
		}
		for i := code.Start; i < code.End; i++ {
			inst := &a.Insts[i]
			for _, op := range a.OperandsOf(inst) {
				if op.Role != mach.Use {
					a.noteDef(op.Value, b, freq)
				} else if op.Value != ssa.None {
					a.values[op.Value].useFreq += freq
					a.noteUse(op.Value, b, info.decay)
				}
			}
			a.callsUpTo = append(a.callsUpTo, calls)
			if info.decay = max(info.decay*instDecay, tiny); inst.Flags&mach.Call != 0 {
				calls += float64(freq)
				info.decay *= callDecay
				info.throws = info.throws || inst.Flags&mach.Throws != 0
				a.loops[a.Graph.LoopOf(b.ID)].calls += freq
			}
		}
		for _, e := range b.Succs {
			for _, phi := range a.IR.Phis(e.Block) {
				arg := a.IR.Args(phi)[e.Index]
				a.values[arg].inPhi = true
				a.noteUse(arg, b, 0)
			}
		}
	}
	a.callsUpTo = append(a.callsUpTo, calls)
}

func (a *Allocator) noteDef(v ssa.Value, b *ssa.Block, freq float32) {
	val := &a.values[v]
	val.defBlock, val.defFreq = b.ID, freq
	a.hasRefs = a.hasRefs || val.isRef
}

func (a *Allocator) noteUse(v ssa.Value, b *ssa.Block, score float32) {
	val := &a.values[v]
	if val.stamp == b.ID+1 || val.isConst {
		return
	}
	if val.stamp = b.ID + 1; val.defBlock == b.ID {
		val.usedAtOnce, val.score = score != 0, score // counts for a phi
		return
	}
	a.exposed = append(a.exposed, exposure{b.ID, val.uses, score})
	val.uses = uint32(len(a.exposed) - 1)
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
	decay, liveIn := a.blocks[b.ID].decay, a.liveInto(b)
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
	if val.urgency += score + tiny; val.urgency > 1 {
		val.urgency = 1
	}
}

func (a *Allocator) clearLiveOut() {
	for _, v := range a.liveOut {
		a.values[v].urgency = 0
	}
}
