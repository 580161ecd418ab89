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
	group      []move
}

// A candidate is a value that may get a register on entry to a block.
type candidate struct {
	value   ssa.Value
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
		val.stamp, val.urgency, val.held = b.ID+1, live.urgency, 0
	}
	for _, phi := range a.IR.Phis(b) {
		val := &a.values[phi]
		val.urgency, val.held = val.entryUrgency, 0
	}
	a.carried = 0
	loop := a.Graph.LoopOf(b.ID)
	if header := a.Graph.Loops[loop].Header; loop != cfg.NoLoop && a.blocks[header.ID].done {
		a.carried = a.blocks[header.ID].entry.occupied
	}
	switch {
	case b.ID == 0:
	case a.inherits(b):
		a.restoreEdge(b.Preds[0])
		for r := range a.occupied.All {
			if a.values[a.holder[r]].stamp != b.ID+1 {
				a.release(r)
			}
		}
	case a.Graph.IsHeader(b):
		a.enterLoop(b, loop)
		a.blocks[b.ID].entry = a.snapshot()
		a.carried = a.occupied
	default:
		a.enterJoin(b)
		a.blocks[b.ID].entry = a.snapshot()
	}
}

// survey makes every value that is live into b a candidate, and measures on the
// edges allocated so far how often each arrives in a register. A phi counts as
// doing so unless its operand is already in the phi's slot. It returns the summed
// frequency of those edges.
func (a *Allocator) survey(b *ssa.Block) (total float32) {
	phis := a.IR.Phis(b)
	hottest, best := 0, float32(-1)
	for i, e := range b.Preds {
		if !a.blocks[e.Block.ID].done {
			continue
		}
		freq := a.Graph.EdgeFreq(e.Block, int(e.Index))
		if total += freq; freq >= best {
			hottest, best = i, freq
		}
		a.restoreEdge(e)
		for r := range a.occupied.All {
			if val := &a.values[a.holder[r]]; val.stamp == b.ID+1 {
				val.held += freq
				val.arrivesDirty = val.arrivesDirty || a.dirty.Has(r)
			}
		}
		for _, phi := range phis {
			if arg := a.IR.Args(phi)[i]; a.values[arg].reg != noReg || a.root(arg) != a.root(phi) {
				a.values[phi].held += freq
			}
		}
		a.releaseAll()
	}
	a.candidates = a.candidates[:0]
	a.restoreEdge(b.Preds[hottest])
	for _, live := range a.liveInto(b) {
		val := &a.values[live.value]
		if val.held > 0 || live.score > unusedInLoop {
			a.candidates = append(a.candidates, candidate{value: live.value, score: live.score, current: val.reg, dirty: val.arrivesDirty})
		}
		val.arrivesDirty = false
	}
	for _, phi := range phis {
		if val := &a.values[phi]; val.urgency != 0 && !val.banished {
			current := a.values[a.IR.Args(phi)[hottest]].reg
			a.candidates = append(a.candidates, candidate{value: phi, score: val.score, current: current, dirty: true, isPhi: true})
		}
	}
	a.releaseAll()
	return total
}

// enterJoin keeps what the hottest edge has in registers, unless the other edges
// would load it more often than it is likely to be used.
func (a *Allocator) enterJoin(b *ssa.Block) {
	total := a.survey(b)
	a.candidates = slices.DeleteFunc(a.candidates, func(c candidate) bool {
		missing := 1 - a.values[c.value].held/total
		return missing > max(c.score*callDecay, rareEdges)
	})
	for i := range a.candidates {
		if c := &a.candidates[i]; c.current != noReg && !a.occupied.Has(c.current) {
			a.admit(c, c.current)
		}
	}
	a.candidates = slices.DeleteFunc(a.candidates, func(c candidate) bool { return c.value == ssa.None })
	a.sortCandidates()
	for i := range a.candidates {
		c := &a.candidates[i]
		free := a.free(c.value) &^ (a.fresh() &^ a.preferred(c.value))
		if free == 0 && c.isPhi {
			victim, urgency := a.leastUrgent(a.occupied & a.Convention.Allocatable[a.values[c.value].class])
			if victim != noReg && urgency < a.values[c.value].urgency/2 {
				a.release(victim) // the edges store it
				free = victim.Set()
			}
		}
		if free != 0 {
			a.admit(c, a.choose(c.value, free))
		}
	}
}

func (a *Allocator) sortCandidates() {
	slices.SortStableFunc(a.candidates, func(x, y candidate) int { return cmp.Compare(y.score, x.score) })
}

// admit gives c a register, and crosses it off.
func (a *Allocator) admit(c *candidate, r mach.Reg) {
	a.settle(r, c.value, c.dirty)
	c.value = ssa.None
}
