package regalloc

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// This file picks a register for a value. The choice among free ones never makes code wrong: it
// only saves moves, or saves and restores.

const (
	// savingCost is what the first use of a callee-saved register costs, in memory
	// accesses for each call of the function. A save and a restore make two, but they are
	// less code than the spills that they replace.
	savingCost = 1.5
	// A value prefers a callee-saved register if it lives across this many calls for each
	// run of the current block.
	crossingShare = 0.2
	// maxFeeds bounds how far a hint is followed through tied instructions.
	maxFeeds = 4
)

// unsaved returns the callee-saved registers that the function does not use yet.
func (a *Allocator) unsaved() mach.RegSet { return a.Convention.CalleeSaved &^ a.Saved }

// free returns the empty registers that could hold v.
func (a *Allocator) free(v ssa.Value) mach.RegSet {
	return a.Convention.Allocatable[a.values[v].class] &^ a.occupied
}

// savedFor returns the callee-saved registers that are worth giving to v.
func (a *Allocator) savedFor(v ssa.Value) mach.RegSet {
	val, w := &a.values[v], a.webOf(v)
	if val.isRef || val.isConst || w.callFreq == 0 {
		return 0
	}
	loadsSaved := min(w.callFreq, w.useFreq)
	storesSaved := min(w.callFreq, w.defFreq)
	if loadsSaved+storesSaved > savingCost {
		return a.Convention.CalleeSaved
	}
	return a.Saved // those that are paid for already
}

// crossesCalls reports whether w lives across enough calls to matter in the current block.
func (a *Allocator) crossesCalls(w *web) bool { return w.callFreq > a.freq*crossingShare }

// hint returns the register in which v would save a move, or noReg.
func (a *Allocator) hint(v ssa.Value) mach.Reg {
	for range maxFeeds {
		val, w := &a.values[v], a.webOf(v)
		switch {
		case w.home != noReg:
			return w.home
		case a.crossesCalls(w) && a.savedFor(v) != 0:
			return noReg
		case val.wanted != noReg:
			return val.wanted
		case val.feeds == ssa.None:
			return noReg
		}
		v = val.feeds
	}
	return noReg
}

// preferred returns the callee-saved registers that v should have, or none if any will do.
func (a *Allocator) preferred(v ssa.Value) mach.RegSet {
	if a.crossesCalls(a.webOf(v)) {
		return a.savedFor(v)
	}
	return 0
}

// choose returns the best register for v of a set of free ones, which is not empty.
func (a *Allocator) choose(v ssa.Value, free mach.RegSet) mach.Reg {
	if r := a.hint(v); free.Has(r) {
		return r
	}
	if saved := free & a.preferred(v); saved != 0 {
		saved = narrow(saved, ^a.loopRegs)
		return narrow(saved, a.Saved).First()
	}
	// Each line is a preference, the strongest first. Only in a block that runs often is a move
	// on the back edge dearer than saving one more register.
	if a.freq <= savingCost {
		free = narrow(free, ^a.unsaved())
	}
	free = narrow(free, ^a.loopRegs)
	free = narrow(free, ^a.unsaved())
	return narrow(free, ^a.Convention.CalleeSaved).First()
}

// narrow returns the part of set that is in better, or all of set if none is.
func narrow(set, better mach.RegSet) mach.RegSet {
	if set&better != 0 {
		return set & better
	}
	return set
}

// take returns a free register for v among those allowed, evicting if it must.
func (a *Allocator) take(v ssa.Value, allowed mach.RegSet) mach.Reg {
	allowed &= a.Convention.Allocatable[a.values[v].class]
	if a.Graph.Cold[a.block.ID] {
		allowed = narrow(allowed, ^a.unsaved())
	}
	if free := allowed &^ a.occupied; free != 0 {
		return a.choose(v, free)
	}
	r, _ := a.leastUrgent(allowed)
	a.evict(r)
	return r
}

// settle puts v in r, and makes r the home of its web if it has none.
func (a *Allocator) settle(r mach.Reg, v ssa.Value, dirty bool) {
	a.occupy(r, v, dirty)
	w := a.webOf(v)
	if w.home == noReg && !a.values[v].isConst {
		w.home = r
	}
}
