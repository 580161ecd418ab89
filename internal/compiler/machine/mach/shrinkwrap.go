package mach

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Shrink-wrapping lets the paths that get from the entry to an exit without needing the stack
// frame, such as a function's early return, run without one. The prologue then runs on each edge
// that leaves those paths.
//
// The invariant is that every predecessor of a frameless block is frameless, so a frame is never
// closed except by an exit. A loop is never frameless, since its header would have to wait for
// its own back edge.

// maxPrologues bounds the copies of the prologue in one function.
const maxPrologues = 4

// shrinkWrap clears Framed, which must be all true, for the blocks that can do without a frame.
func (l *Layout) shrinkWrap(needsFrame func(*Inst) bool) {
	if l.blockNeedsFrame(l.f.IR.Entry(), needsFrame) {
		return
	}
	candidates := l.findFrameless(needsFrame)
	prologues := l.keepPathsToExits(candidates)
	if prologues > maxPrologues {
		l.Framed = container.Filled(l.Framed, len(l.Framed), true)
	}
}

// findFrameless grows the frameless region from the entry, as far as it can. It returns the
// region's blocks, each after its predecessors.
func (l *Layout) findFrameless(needsFrame func(*Inst) bool) []*ssa.Block {
	l.Framed[0] = false
	l.work = append(l.work[:0], l.f.IR.Entry())
	for next := 0; next < len(l.work); next++ {
		for _, e := range l.work[next].Succs {
			b := e.Block
			if !l.Framed[b.ID] || !l.followsFrameless(b) {
				continue
			}
			if !l.blockNeedsFrame(b, needsFrame) {
				l.Framed[b.ID] = false
				l.work = append(l.work, b)
			}
		}
	}
	return l.work
}

// keepPathsToExits gives the frame back to the candidates that gain nothing without it: those that
// lead only to framed blocks, and cold exits. It returns how many edges then need a prologue.
func (l *Layout) keepPathsToExits(candidates []*ssa.Block) (prologues int) {
	for _, b := range slices.Backward(candidates) {
		framedSuccs := 0
		for _, e := range b.Succs {
			if l.Framed[e.Block.ID] {
				framedSuccs++
			}
		}
		if len(b.Succs) == 0 {
			l.Framed[b.ID] = l.f.Graph.Cold[b.ID]
		} else {
			l.Framed[b.ID] = framedSuccs == len(b.Succs)
		}
		if !l.Framed[b.ID] {
			prologues += framedSuccs
		}
	}
	return prologues
}

// followsFrameless reports whether b is only reached without a frame.
func (l *Layout) followsFrameless(b *ssa.Block) bool {
	return len(b.Preds) <= maxPrologues && !slices.ContainsFunc(b.Preds, func(e ssa.Edge) bool {
		return l.Framed[e.Block.ID] || l.movesNeedFrame(l.f.EdgeMoves(e.Block, int(e.Index)))
	})
}

func (l *Layout) blockNeedsFrame(b *ssa.Block, needsFrame func(*Inst) bool) bool {
	for i := l.f.Code[b.ID].Start; i < l.f.Code[b.ID].End; i++ {
		inst := &l.f.Insts[i]
		if needsFrame(inst) || l.movesNeedFrame(l.f.MovesBefore(i)) {
			return true
		}
		if slices.ContainsFunc(l.f.OperandsOf(inst), func(op Operand) bool { return l.inFrame(op.Loc) }) {
			return true
		}
	}
	return false
}

func (l *Layout) movesNeedFrame(moves []Move) bool {
	return slices.ContainsFunc(moves, func(m Move) bool { return l.inFrame(m.From) || l.inFrame(m.To) })
}

// inFrame reports whether loc is a place in the frame, or a register that the prologue saves.
func (l *Layout) inFrame(loc Loc) bool {
	switch loc.Kind() {
	case Slot, Outgoing, Local:
		return true
	case Register:
		return l.f.Saved.Has(loc.Reg())
	}
	return false
}
