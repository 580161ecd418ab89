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
		c := &a.candidates[i]
		if c.isPhi {
			c.score *= phiWeight
		}
	}
	a.sortCandidates()
	taken := a.selectForLoop(header, &a.loops[loop])

	// Those that need callee-saved registers go first. In each of the two groups,
	// values that can stay where they are do so before the others are placed.
	for _, needSaved := range [...]bool{true, false} {
		for i := range a.candidates {
			c := &a.candidates[i]
			if a.placesFor(c, needSaved).Has(c.current) {
				a.admitToLoop(c, c.current)
			}
		}
		for i := range a.candidates {
			c := &a.candidates[i]
			free := a.placesFor(c, needSaved)
			if free != 0 {
				a.admitToLoop(c, a.choose(c.value, narrow(free, ^taken)))
			}
		}
	}
}

// placesFor returns the free registers that c may have, if it is waiting and in the given group.
func (a *Allocator) placesFor(c *candidate, needSaved bool) mach.RegSet {
	onlySaved := c.allowed&^a.Convention.CalleeSaved == 0
	if c.value == ssa.None || onlySaved != needSaved {
		return 0
	}
	return c.allowed &^ a.occupied
}

// admitToLoop also moves the web's home, so that the back edge finds the value in place.
func (a *Allocator) admitToLoop(c *candidate, r mach.Reg) {
	w := a.webOf(c.value)
	a.admit(c, r)
	w.home = r
}

// A loopRoom counts the registers of one class that a loop's header has left to give.
type loopRoom struct {
	forUsed   int32 // for values that the loop uses
	forUnused int32 // for those that only pass through it
	saved     int   // how many of them are callee-saved
}

func (a *Allocator) roomInLoop(header *ssa.Block, load *loopLoad) (rooms [mach.NumClasses]loopRoom) {
	for class, all := range a.Convention.Allocatable {
		size := int32(all.Len())
		rooms[class] = loopRoom{
			forUsed:   size,
			forUnused: size - load.pressure[class],
			saved:     (all & a.Convention.CalleeSaved).Len(),
		}
	}
	// The pressure counts the values that pass through, which need no register.
	for _, live := range a.liveInto(header) {
		if live.score <= unusedInLoop {
			rooms[a.values[live.value].class].forUnused++
		}
	}
	for class := range rooms {
		if rooms[class].forUnused < 0 {
			rooms[class].forUsed -= headroom
		}
	}
	return rooms
}

// selectForLoop says which registers each candidate may have, best first, until
// they run out. It returns the registers that the chosen ones are in now.
func (a *Allocator) selectForLoop(header *ssa.Block, load *loopLoad) (taken mach.RegSet) {
	rooms := a.roomInLoop(header, load)
	for i := range a.candidates {
		c := &a.candidates[i]
		class := a.values[c.value].class
		room := &rooms[class]
		if room.forUsed <= 0 {
			continue
		}
		callsPerTrip := min(load.calls, a.webOf(c.value).callFreq) / a.freq
		if c.score <= unusedInLoop && !c.isPhi {
			if room.forUnused > 0 && callsPerTrip <= rareCalls && c.current != noReg {
				c.allowed = c.current.Set()
				room.forUnused--
			}
			continue
		}
		all := a.Convention.Allocatable[class]
		saved := all & a.savedFor(c.value)
		switch {
		case callsPerTrip > rareCalls && saved != 0 && room.saved > 0:
			c.allowed = saved
			room.saved--
		case callsPerTrip <= rareCalls || callsPerTrip < c.score:
			c.allowed = all
		default:
			continue // Calls would evict it more often than it is used.
		}
		room.forUsed--
		taken |= c.current.Set()
	}
	return taken
}
