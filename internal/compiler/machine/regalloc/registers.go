package regalloc

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// registers is the register file at the point that allocation has reached.
type registers struct {
	holder          [mach.MaxRegs]ssa.Value // of each occupied register
	occupied, dirty mach.RegSet
	// loopRegs holds the registers that the current loop's header expects filled.
	// Other values keep out of them if they can, to spare the back edge a move.
	loopRegs  mach.RegSet
	snapshots []ssa.Value
}

// A snapshot is a saved register file. Its holders lie in registers.snapshots, in the
// order of their registers.
type snapshot struct {
	occupied, dirty mach.RegSet
	holders         uint32 // the index of the first
}

func (a *Allocator) snapshot() snapshot {
	s := snapshot{a.occupied, a.dirty, uint32(len(a.snapshots))}
	for r := range a.occupied.All {
		a.snapshots = append(a.snapshots, a.holder[r])
	}
	return s
}

// restore fills the empty register file from s.
func (a *Allocator) restore(s snapshot) {
	holders := a.snapshots[s.holders:]
	for r := range s.occupied.All {
		v := holders[0]
		holders = holders[1:]
		a.holder[r] = v
		a.values[v].reg = r
	}
	a.occupied, a.dirty = s.occupied, s.dirty
}

// restoreEdge fills the empty register file as it is on an incoming edge.
func (a *Allocator) restoreEdge(e ssa.Edge) {
	pred := &a.blocks[e.Block.ID]
	byException := pred.throws && e.Index != 0 // which keeps no register
	if !byException {
		a.restore(pred.exit)
	}
}

func (a *Allocator) occupy(r mach.Reg, v ssa.Value, dirty bool) {
	a.holder[r] = v
	a.values[v].reg = r
	a.occupied |= r.Set()
	a.Saved |= r.Set() & a.Convention.CalleeSaved
	if dirty {
		a.dirty |= r.Set()
	}
}

// release empties r without a store: its value is dead, or is in its slot.
func (a *Allocator) release(r mach.Reg) {
	a.values[a.holder[r]].reg = noReg
	a.occupied &^= r.Set()
	a.dirty &^= r.Set()
}

func (a *Allocator) releaseAll() {
	for r := range a.occupied.All {
		a.values[a.holder[r]].reg = noReg
	}
	a.occupied, a.dirty = 0, 0
}

// locate returns where v can be read.
func (a *Allocator) locate(v ssa.Value) mach.Loc {
	val := &a.values[v]
	switch {
	case val.reg != noReg:
		return val.reg.Loc()
	case val.isConst:
		return mach.At(mach.Constant, uint32(v))
	}
	return a.slotOf(v)
}

// addMove adds a move of v, from wherever it is now.
func (a *Allocator) addMove(v ssa.Value, to mach.Loc) {
	a.pending = append(a.pending, move{from: a.locate(v), to: to, value: v})
}

// slotOf returns the slot of v's web, which it names by the web's root until finish.
func (a *Allocator) slotOf(v ssa.Value) mach.Loc {
	root := a.root(v)
	a.values[root].hasSlot = true
	return mach.At(mach.Slot, uint32(root))
}

// spillSize is what the code of one spill counts for, against running one at the
// value's definition.
const spillSize = 1.0 / 64

// spill returns the move that makes r clean, which runs with the given frequency.
func (a *Allocator) spill(r mach.Reg, freq float32) move {
	v := a.holder[r]
	val := &a.values[v]
	val.spillCost += freq + a.Graph.Freq[val.defBlock]*spillSize
	return move{from: r.Loc(), to: a.slotOf(v), value: v, spill: true}
}

// writeBack spills r if it is dirty. The value stays in it.
func (a *Allocator) writeBack(r mach.Reg) {
	if a.dirty.Has(r) {
		a.pending = append(a.pending, a.spill(r, a.freq))
		a.dirty &^= r.Set()
	}
}

func (a *Allocator) evict(r mach.Reg) {
	a.writeBack(r)
	a.release(r)
}

// leastUrgent returns the register, of a set of occupied ones, whose value can
// wait longest. Among near equals it prefers one that needs no store.
func (a *Allocator) leastUrgent(set mach.RegSet) (victim mach.Reg, urgency float32) {
	victim = noReg
	for r := range set.All {
		val := &a.values[a.holder[r]]
		u := val.urgency
		if val.isConst {
			u = min(u, usedInBlock) / 8 // It can be made again, with no store or load.
		} else if !a.dirty.Has(r) && u < usedInBlock {
			u /= 2 // Evicting it costs a load later, but no store now.
		}
		if victim == noReg || u < urgency {
			victim, urgency = r, u
		}
	}
	return victim, urgency
}
