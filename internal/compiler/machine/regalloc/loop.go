package regalloc

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

const (
	// Calls that run at most this often in a trip round a loop are not planned for.
	rareCalls = 0.03
	// headroom registers are left for temporaries where not everything fits.
	headroom = 2
	// A phi in a slot costs a store as well as a load.
	phiWeight = 2
)

// enterLoop chooses afresh what a loop keeps in registers: the values that it is
// most likely to use, in callee-saved registers if it makes calls. What it does
// not use stays only if nothing inside will have to evict it.
func (a *Allocator) enterLoop(header *ssa.Block, loop cfg.LoopID) {
	a.survey(header)
	for i := range a.candidates {
		if c := &a.candidates[i]; c.isPhi {
			c.score *= phiWeight
		}
	}
	a.sortCandidates()
	taken := a.selectForLoop(header, &a.loops[loop])

	// Those that need callee-saved registers go first. In each of the two groups,
	// values that can stay where they are do so before the others are placed.
	for _, needSaved := range [...]bool{true, false} {
		for _, staying := range [...]bool{true, false} {
			for i := range a.candidates {
				c := &a.candidates[i]
				free := c.allowed &^ a.occupied
				if c.value == ssa.None || free == 0 || (c.allowed&^a.Convention.CalleeSaved == 0) != needSaved {
					continue
				}
				v, r := c.value, c.current
				if !free.Has(r) {
					if staying {
						continue
					}
					r = a.choose(v, narrow(free, ^taken))
				}
				a.admit(c, r)
				a.webOf(v).home = r
			}
		}
	}
}

// selectForLoop says which registers each candidate may have, best first, until
// they run out. It returns the registers that the chosen ones are in now.
func (a *Allocator) selectForLoop(header *ssa.Block, load *loopLoad) (taken mach.RegSet) {
	var room, spare [mach.NumClasses]int32
	var savedRoom [mach.NumClasses]int
	for class, all := range a.Convention.Allocatable {
		room[class] = int32(all.Len())
		spare[class] = room[class] - load.pressure[class]
		savedRoom[class] = (all & a.Convention.CalleeSaved).Len()
	}
	for _, live := range a.liveInto(header) {
		if live.score <= unusedInLoop {
			spare[a.values[live.value].class]++
		}
	}
	for class := range room {
		if spare[class] < 0 {
			room[class] -= headroom
		}
	}
	for i := range a.candidates {
		c := &a.candidates[i]
		class := a.values[c.value].class
		all := a.Convention.Allocatable[class]
		calls := min(load.calls, a.webOf(c.value).crossing) / a.freq
		switch saved := all & a.savedFor(c.value); {
		case room[class] <= 0:
		case c.score <= unusedInLoop && !c.isPhi:
			if spare[class] > 0 && calls <= rareCalls && c.current != noReg {
				c.allowed = c.current.Set()
				spare[class]--
			}
			continue
		case calls > rareCalls && saved != 0 && savedRoom[class] > 0:
			c.allowed = saved
			savedRoom[class]--
		case calls <= rareCalls || calls < c.score:
			c.allowed = all
		}
		if c.allowed != 0 {
			room[class]--
			taken |= c.current.Set()
		}
	}
	return taken
}
