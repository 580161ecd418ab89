package mach

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A Layout says where the blocks of an allocated function go, and which of them
// run in a stack frame.
type Layout struct {
	f *Func
	// Placed lists the blocks that get code, in order.
	Placed []*ssa.Block
	// Framed says, by block, whether the prologue has run.
	Framed []bool

	forward  []*ssa.Block // by block: where control goes on, itself unless it is empty
	work     []*ssa.Block
	position []int32 // by block: its index in Placed, plus one
}

// Plan lays out f. hasFrame says whether any of it needs a prologue, and
// needsFrame whether an instruction does for reasons that its operands do not show.
func (l *Layout) Plan(f *Func, hasFrame bool, needsFrame func(*Inst) bool) {
	l.f = f
	l.Framed = container.Filled(l.Framed, len(f.IR.Blocks), true)
	if hasFrame {
		l.shrinkWrap(needsFrame)
	}
	l.forward = container.Sized(l.forward, len(f.IR.Blocks))
	for id := len(f.IR.Blocks) - 1; id >= 0; id-- {
		b := f.IR.Blocks[id]
		l.forward[id] = b
		if !l.isEmpty(b) {
			continue
		}
		// A loop's header is kept, so a chain of empty blocks ends.
		if next := b.Succs[0].Block; next.ID > b.ID {
			l.forward[id] = l.forward[next.ID]
		} else {
			l.forward[id] = next
		}
	}
	l.place()
	l.rotateLoops()
}

// isEmpty reports whether b does nothing but jump.
func (l *Layout) isEmpty(b *ssa.Block) bool {
	code := l.f.Code[b.ID]
	return code.End-code.Start == 1 && len(b.Succs) == 1 && len(l.f.MovesBefore(code.Start)) == 0 &&
		l.IsPlain(b, 0) && !l.f.Graph.IsHeader(b)
}

// Target returns the placed block that b's edge i leads to.
func (l *Layout) Target(b *ssa.Block, i int) *ssa.Block { return l.forward[b.Succs[i].Block.ID] }

// OpensFrame reports whether the prologue runs on b's edge i, before its moves.
func (l *Layout) OpensFrame(b *ssa.Block, i int) bool {
	return !l.Framed[b.ID] && l.Framed[b.Succs[i].Block.ID]
}

// IsPlain reports whether b's edge i needs no code of its own.
func (l *Layout) IsPlain(b *ssa.Block, i int) bool {
	return len(l.f.EdgeMoves(b, i)) == 0 && !l.OpensFrame(b, i)
}

// FallThrough returns which of b's two edges to take by not branching, when next
// is the block after it. That edge's code goes in line.
func (l *Layout) FallThrough(b, next *ssa.Block) int {
	cost := func(i int) (taken float32) {
		if l.Target(b, i) != next {
			taken += l.f.Graph.Chance(b, i)
		}
		other := l.f.Graph.Chance(b, 1-i)
		if taken += other; !l.IsPlain(b, 1-i) {
			taken += other * 1.5 // a stub is a second jump, and far away
		}
		if l.Target(b, i) != next {
			taken += l.f.Graph.Chance(b, i) / 4 // it passes the branch as well
		}
		return taken
	}
	if cost(0) < cost(1) {
		return 0
	}
	return 1
}

// WorthAligning reports whether b starts a loop that is hot and tight.
func (l *Layout) WorthAligning(b *ssa.Block) bool {
	g := &l.f.Graph
	loop, at := g.LoopOf(b.ID), l.position[b.ID]-1
	return at > 0 && g.Loops[loop].Innermost && !g.Cold[b.ID] && g.LoopOf(l.Placed[at-1].ID) != loop &&
		l.position[g.Loops[loop].Header.ID] >= at+1
}
