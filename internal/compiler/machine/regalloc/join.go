package regalloc

import (
	"cmp"
	"slices"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// A value stays in a register if at most this share of the edges must load it,
// however unlikely it is to be used.
const rareEdges = 0.05

type joins struct {
	candidates []candidate
	group      []move // the parallel move that placeFixed is making
}

// A candidate is a value that may get a register on entry to a block.
type candidate struct {
	value   ssa.Value // None once it has been admitted
	score   float32
	current mach.Reg // on the hottest edge; for a phi, that of its operand
	dirty   bool
	isPhi   bool
	allowed mach.RegSet // in a loop: the registers that would do
}

// inherits reports whether b simply goes on with its predecessor's registers.
func (a *Allocator) inherits(b *ssa.Block) bool { return len(b.Preds) == 1 && len(a.IR.Phis(b)) == 0 }

// enter fills the register file for the start of b.
func (a *Allocator) enter(b *ssa.Block) {
	for _, live := range a.liveInto(b) {
		val := &a.values[live.value]
		val.mark = markOf(b)
		val.urgency = live.urgency
		val.arrivalFreq = 0
	}
	for _, phi := range a.IR.Phis(b) {
		val := &a.values[phi]
		val.urgency = val.entryUrgency
		val.arrivalFreq = 0
	}
	a.loopRegs = 0
	loop := a.Graph.LoopOf(b.ID)
	header := a.Graph.Loops[loop].Header
	if loop != cfg.NoLoop && a.blocks[header.ID].done {
		a.loopRegs = a.blocks[header.ID].entry.occupied
	}
	switch {
	case b.ID == 0:
		// Its first instruction defines the parameters.
	case a.inherits(b):
		a.restoreEdge(b.Preds[0])
		for r := range a.occupied.All {
			if a.values[a.holder[r]].mark != markOf(b) {
				a.release(r)
			}
		}
	case a.Graph.IsHeader(b):
		a.enterLoop(b, loop)
		a.blocks[b.ID].entry = a.snapshot()
		a.loopRegs = a.occupied
	default:
		a.enterJoin(b)
		a.blocks[b.ID].entry = a.snapshot()
	}
}

// survey lists the candidates for b's registers. It returns the summed frequency of the edges
// into b that have been allocated so far.
func (a *Allocator) survey(b *ssa.Block) (total float32) {
	hottest, hottestFreq := 0, float32(-1)
	for i, e := range b.Preds {
		if !a.blocks[e.Block.ID].done {
			continue
		}
		freq := a.Graph.EdgeFreq(e.Block, int(e.Index))
		total += freq
		if freq >= hottestFreq {
			hottest, hottestFreq = i, freq
		}
		a.countArrivals(b, i, freq)
	}
	a.listCandidates(b, hottest)
	return total
}

// countArrivals adds freq for each value that arrives in a register on edge i into b. A phi
// counts as doing so unless its operand is already in the phi's slot.
func (a *Allocator) countArrivals(b *ssa.Block, i int, freq float32) {
	a.restoreEdge(b.Preds[i])
	for r := range a.occupied.All {
		val := &a.values[a.holder[r]]
		if val.mark == markOf(b) {
			val.arrivalFreq += freq
			val.arrivesDirty = val.arrivesDirty || a.dirty.Has(r)
		}
	}
	for _, phi := range a.IR.Phis(b) {
		arg := a.IR.Args(phi)[i]
		if a.values[arg].reg != noReg || a.root(arg) != a.root(phi) {
			a.values[phi].arrivalFreq += freq
		}
	}
	a.releaseAll()
}

// listCandidates takes the values that arrive in a register or are likely to be used, and the
// live phis. It notes where each is on the hottest edge.
func (a *Allocator) listCandidates(b *ssa.Block, hottest int) {
	a.candidates = a.candidates[:0]
	a.restoreEdge(b.Preds[hottest])
	for _, live := range a.liveInto(b) {
		val := &a.values[live.value]
		if val.arrivalFreq > 0 || live.score > unusedInLoop {
			c := candidate{value: live.value, score: live.score, current: val.reg, dirty: val.arrivesDirty}
			a.candidates = append(a.candidates, c)
		}
		val.arrivesDirty = false
	}
	for _, phi := range a.IR.Phis(b) {
		val := &a.values[phi]
		if val.urgency != 0 && !val.banished {
			arg := a.IR.Args(phi)[hottest]
			c := candidate{value: phi, score: val.score, current: a.values[arg].reg, dirty: true, isPhi: true}
			a.candidates = append(a.candidates, c)
		}
	}
	a.releaseAll()
}

// enterJoin keeps what the hottest edge has in registers, unless the other edges
// would load it more often than it is likely to be used.
func (a *Allocator) enterJoin(b *ssa.Block) {
	total := a.survey(b)
	a.candidates = slices.DeleteFunc(a.candidates, func(c candidate) bool {
		// The share of the edges that would load it, against its chance of a use before a call evicts it.
		missing := 1 - a.values[c.value].arrivalFreq/total
		return missing > max(c.score*callDecay, rareEdges)
	})

	// First those that can stay where they are.
	for i := range a.candidates {
		c := &a.candidates[i]
		if c.current != noReg && !a.occupied.Has(c.current) {
			a.admit(c, c.current)
		}
	}
	a.candidates = slices.DeleteFunc(a.candidates, func(c candidate) bool { return c.value == ssa.None })

	// Then the rest, best first.
	a.sortCandidates()
	for i := range a.candidates {
		c := &a.candidates[i]
		notWorthSaving := a.unsaved() &^ a.preferred(c.value)
		free := a.free(c.value) &^ notWorthSaving
		if free == 0 && c.isPhi {
			free = a.makeRoomFor(c.value)
		}
		if free != 0 {
			a.admit(c, a.choose(c.value, free))
		}
	}
}

// makeRoomFor frees the register of a value that is much less urgent than phi, if there is one.
func (a *Allocator) makeRoomFor(phi ssa.Value) mach.RegSet {
	val := &a.values[phi]
	victim, urgency := a.leastUrgent(a.occupied & a.Convention.Allocatable[val.class])
	if victim == noReg || urgency >= val.urgency/2 {
		return 0
	}
	a.release(victim) // The edges store it.
	return victim.Set()
}

func (a *Allocator) sortCandidates() {
	slices.SortStableFunc(a.candidates, func(x, y candidate) int { return cmp.Compare(y.score, x.score) })
}

// admit gives c a register, and crosses it off.
func (a *Allocator) admit(c *candidate, r mach.Reg) {
	a.settle(r, c.value, c.dirty)
	c.value = ssa.None
}
