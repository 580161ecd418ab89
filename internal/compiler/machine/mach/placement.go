package mach

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// likelyEdge is the probability from which an edge pulls its target out of Func.Order.
const likelyEdge = 0.7

// place lists the blocks in Func.Order, except that each is followed by its likely successor, if it
// has one that is not placed yet.
func (l *Layout) place() {
	l.Placed = l.Placed[:0]
	l.position = container.Zeroed(l.position, len(l.forward))
	for _, b := range l.f.Order {
		for ; b != nil && l.forward[b.ID] == b && l.position[b.ID] == 0; b = l.likelySuccessor(b) {
			l.Placed = append(l.Placed, b)
			l.position[b.ID] = int32(len(l.Placed))
		}
	}
}

// likelySuccessor returns the block that b usually goes to, if that is also where
// it is usually entered from.
func (l *Layout) likelySuccessor(b *ssa.Block) *ssa.Block {
	g := &l.f.Graph
	for i := range b.Succs {
		to := l.Target(b, i)
		entries := g.Freq[to.ID]
		if g.IsHeader(to) {
			entries /= cfg.LoopTrips
		}
		usuallyTaken := g.Chance(b, i) >= likelyEdge
		if !usuallyTaken || g.Cold[to.ID] != g.Cold[b.ID] {
			continue
		}
		if g.EdgeFreq(b, i) >= likelyEdge*entries {
			return to
		}
	}
	return nil
}

// maxRotated bounds the blocks of a loop that is rotated.
const maxRotated = 32

// rotateLoops moves the header of a loop that tests at its top behind the block that
// jumps back to it, which saves that jump on every trip.
func (l *Layout) rotateLoops() {
	g := &l.f.Graph
	for id := range g.Loops[1:] {
		loop := cfg.LoopID(id + 1)
		header := g.Loops[loop].Header
		first := int(l.position[header.ID] - 1)
		if len(header.Succs) != 2 {
			continue
		}
		testsAtTop := g.InLoop(header.Succs[0].Block.ID, loop) != g.InLoop(header.Succs[1].Block.ID, loop)
		if !testsAtTop {
			continue
		}
		end := first + 1
		for end < len(l.Placed) && end-first < maxRotated && g.InLoop(l.Placed[end].ID, loop) {
			end++
		}
		if latch := l.Placed[end-1]; len(latch.Succs) != 1 || l.Target(latch, 0) != header {
			continue
		}
		copy(l.Placed[first:], l.Placed[first+1:end])
		l.Placed[end-1] = header
		for i, b := range l.Placed[first:end] {
			l.position[b.ID] = int32(first + i + 1)
		}
	}
}
