package mach

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// maxPrologues bounds the copies of the prologue in one function.
const maxPrologues = 4

// shrinkWrap takes the frame away from the paths that get from the entry to an
// exit without needing it. The prologue then runs on each edge that leaves them.
func (l *Layout) shrinkWrap(needsFrame func(*Inst) bool) {
	f, framed := l.f, l.Framed
	if l.blockNeedsFrame(f.IR.Entry(), needsFrame) {
		return
	}
	framed[0] = false
	candidates := append(l.work[:0], f.IR.Entry())
	for next := 0; next < len(candidates); next++ {
		for _, e := range candidates[next].Succs {
			if b := e.Block; framed[b.ID] && l.followsFrameless(b) && !l.blockNeedsFrame(b, needsFrame) {
				framed[b.ID], candidates = false, append(candidates, b)
			}
		}
	}
	l.work = candidates
	// Each candidate comes after its predecessors. Keep those that lead to an exit.
	prologues := 0
	for _, b := range slices.Backward(candidates) {
		opens := 0
		for _, e := range b.Succs {
			if framed[e.Block.ID] {
				opens++
			}
		}
		if framed[b.ID] = opens == len(b.Succs) && (opens > 0 || f.Graph.Cold[b.ID]); !framed[b.ID] {
			prologues += opens
		}
	}
	if prologues > maxPrologues {
		l.Framed = container.Filled(framed, len(framed), true)
	}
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
		if needsFrame(inst) || l.movesNeedFrame(l.f.MovesBefore(i)) ||
			slices.ContainsFunc(l.f.OperandsOf(inst), func(op Operand) bool { return l.inFrame(op.Loc) }) {
			return true
		}
	}
	return false
}

func (l *Layout) movesNeedFrame(moves []Move) bool {
	return slices.ContainsFunc(moves, func(m Move) bool { return l.inFrame(m.From) || l.inFrame(m.To) })
}

func (l *Layout) inFrame(loc Loc) bool {
	return loc.Kind() == Slot || loc.Kind() == Outgoing || loc.Kind() == Local || loc.IsReg() && l.f.Saved.Has(loc.Reg())
}
