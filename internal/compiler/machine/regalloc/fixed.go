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
		switch {
		case op.Role != mach.Use || op.Value == ssa.None:
		case op.Constraint == mach.Fixed:
			a.group = append(a.group, move{from: a.locate(op.Value), to: op.Loc, value: op.Value, parallel: true})
		default:
			inUse |= a.values[op.Value].reg.Set()
		}
	}
	a.Saved |= fixed & a.Convention.CalleeSaved
	for j, op := range operands {
		if val := &a.values[op.Value]; op.Role == mach.Use && val.reg != noReg && !inUse.Has(val.reg) {
			if val.urgency = after[j]; val.urgency == 0 {
				a.release(val.reg)
			}
		}
	}
	isCall := inst.Flags&mach.Call != 0
	if isCall {
		a.prepareSafepoint(inst)
		fixed |= ^a.Convention.CalleeSaved
	}
	var refilled mach.RegSet
	for a.occupied&fixed != 0 {
		refilled |= a.evacuate(a.mostUrgent(a.occupied&fixed), ^(fixed | refilled), isCall)
	}
	a.pending = append(a.pending, a.group...)
	return fixed
}

// prepareSafepoint puts in slots what the collector or a handler will look for.
func (a *Allocator) prepareSafepoint(call *mach.Inst) {
	if call.Flags&mach.Throws != 0 {
		a.Saved = a.Convention.CalleeSaved
		for _, live := range a.liveInto(a.block.Succs[1].Block) {
			a.clean(a.values[live.value].reg)
		}
	}
	for r := range a.occupied.All {
		if val := &a.values[a.holder[r]]; val.isRef || val.isConst {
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
	val := &a.values[v]
	allowed &= a.Convention.Allocatable[val.class]
	switch {
	case val.isConst, a.Graph.Cold[a.block.ID] && isCall:
		allowed = 0
	case isCall:
		if allowed &= a.savedFor(v); !a.dirty.Has(r) && val.urgency < likelyUse {
			allowed = 0
		}
	}
	if allowed != 0 && allowed&^a.occupied == 0 {
		if victim, urgency := a.leastUrgent(allowed); urgency*displaceFactor < min(val.urgency, 1) && !a.carried.Has(victim) {
			a.evict(victim)
		}
	}
	if allowed &^= a.occupied; allowed == 0 {
		a.evict(r)
		return 0
	}
	to, dirty := a.choose(v, allowed), a.dirty.Has(r)
	a.group = append(a.group, move{from: r.Loc(), to: to.Loc(), value: v, parallel: true})
	a.release(r)
	a.settle(to, v, dirty)
	return to.Set()
}
