package regalloc

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A value takes another's callee-saved register if it is this much more urgent.
const displaceFactor = 8

// placeFixed empties the registers that inst names or destroys, and fills those
// that it reads, all in one parallel move. It returns those registers.
func (a *Allocator) placeFixed(inst *mach.Inst, operands []mach.Operand, after []float32) (fixed mach.RegSet) {
	a.group = a.group[:0]
	var inUse mach.RegSet // by operands that are placed later
	for _, op := range operands {
		if op.Constraint == mach.Fixed && op.Loc.IsReg() {
			fixed |= op.Loc.Reg().Set()
		}
		if op.Role != mach.Use || op.Value == ssa.None {
			continue
		}
		if op.Constraint == mach.Fixed {
			a.group = append(a.group, move{from: a.locate(op.Value), to: op.Loc, value: op.Value, parallel: true})
		} else {
			inUse |= a.values[op.Value].reg.Set()
		}
	}
	a.Saved |= fixed & a.Convention.CalleeSaved

	// The move reads the fixed uses, so those that die here need not be kept.
	for j, op := range operands {
		val := &a.values[op.Value]
		if op.Role == mach.Use && val.reg != noReg && !inUse.Has(val.reg) {
			a.passUse(val, after[j])
		}
	}
	isCall := inst.Flags&mach.Call != 0
	if isCall {
		a.prepareSafepoint(inst)
		fixed |= ^a.Convention.CalleeSaved
	}
	var refilled mach.RegSet
	for a.occupied&fixed != 0 {
		r := a.mostUrgent(a.occupied & fixed)
		refilled |= a.evacuate(r, ^(fixed | refilled), isCall)
	}
	a.pending = append(a.pending, a.group...)
	return fixed
}

// prepareSafepoint puts in slots what the collector or a handler will look for.
func (a *Allocator) prepareSafepoint(call *mach.Inst) {
	if call.Flags&mach.Throws != 0 {
		// Unwinding restores no register, so this frame must save all that its caller relies on.
		a.Saved = a.Convention.CalleeSaved
		for _, live := range a.liveInto(a.block.Succs[1].Block) {
			a.writeBack(a.values[live.value].reg)
		}
	}
	for r := range a.occupied.All {
		val := &a.values[a.holder[r]]
		if val.isRef || val.isConst {
			a.evict(r)
		}
	}
}

func (a *Allocator) mostUrgent(set mach.RegSet) mach.Reg {
	best := set.First()
	for r := range set.All {
		if a.values[a.holder[r]].urgency > a.values[a.holder[best]].urgency {
			best = r
		}
	}
	return best
}

// evacuate moves the value in r to one of the allowed registers, which it returns,
// or else to its slot.
func (a *Allocator) evacuate(r mach.Reg, allowed mach.RegSet, isCall bool) mach.RegSet {
	v := a.holder[r]
	allowed &= a.worthMovingTo(r, isCall)
	if allowed != 0 && allowed&^a.occupied == 0 {
		victim, urgency := a.leastUrgent(allowed)
		muchLessUrgent := urgency*displaceFactor < min(a.values[v].urgency, 1)
		if muchLessUrgent && !a.loopRegs.Has(victim) {
			a.evict(victim)
		}
	}
	free := allowed &^ a.occupied
	if free == 0 {
		a.evict(r)
		return 0
	}
	to := a.choose(v, free)
	dirty := a.dirty.Has(r)
	a.group = append(a.group, move{from: r.Loc(), to: to.Loc(), value: v, parallel: true})
	a.release(r)
	a.settle(to, v, dirty)
	return to.Set()
}

// worthMovingTo returns the registers that are a better place than its slot for the value in r.
func (a *Allocator) worthMovingTo(r mach.Reg, isCall bool) mach.RegSet {
	v := a.holder[r]
	val := &a.values[v]
	all := a.Convention.Allocatable[val.class]
	switch {
	case val.isConst:
		return 0
	case !isCall:
		return all
	case a.Graph.Cold[a.block.ID]:
		return 0
	case !a.dirty.Has(r) && val.urgency < likelyUse:
		return 0 // It is in its slot already, and may never be loaded.
	}
	return all & a.savedFor(v)
}
