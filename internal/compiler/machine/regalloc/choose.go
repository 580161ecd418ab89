package regalloc

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

const (
	// savingCost is what the first use of a callee-saved register costs, in memory
	// accesses for each call of the function. It is two, less the code it saves.
	savingCost = 1.5
	// A value prefers a callee-saved register if calls cross it this often for
	// each run of the current block.
	crossingShare = 0.2
	// maxFeeds bounds how far a hint is followed through tied instructions.
	maxFeeds = 4
)

// fresh returns the callee-saved registers that the function does not use yet.
func (a *Allocator) fresh() mach.RegSet { return a.Convention.CalleeSaved &^ a.Saved }

// free returns the empty registers that could hold v.
func (a *Allocator) free(v ssa.Value) mach.RegSet {
	return a.Convention.Allocatable[a.values[v].class] &^ a.occupied
}

// savedFor returns the callee-saved registers that are worth giving to v.
func (a *Allocator) savedFor(v ssa.Value) mach.RegSet {
	val, w := &a.values[v], a.webOf(v)
	switch {
	case val.isRef || val.isConst || w.crossing == 0:
		return 0
	case min(w.crossing, w.useFreq)+min(w.crossing, w.defFreq) > savingCost:
		return a.Convention.CalleeSaved
	}
	return a.Saved
}

// hint returns the register in which v would save a move, or noReg.
func (a *Allocator) hint(v ssa.Value) mach.Reg {
	for range maxFeeds {
		val, w := &a.values[v], a.webOf(v)
		switch {
		case w.home != noReg:
			return w.home
		case w.crossing > a.freq*crossingShare && a.savedFor(v) != 0:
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

// preferred returns the registers that suit v, which calls may or may not cross.
func (a *Allocator) preferred(v ssa.Value) mach.RegSet {
	if a.webOf(v).crossing > a.freq*crossingShare {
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
		return narrow(narrow(saved, ^a.carried), a.Saved).First()
	}
	if a.freq <= savingCost {
		free = narrow(free, ^a.fresh())
	}
	free = narrow(narrow(free, ^a.carried), ^a.fresh())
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
		allowed = narrow(allowed, ^a.fresh())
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
	if w := a.webOf(v); w.home == noReg && !a.values[v].isConst {
		w.home = r
	}
}
