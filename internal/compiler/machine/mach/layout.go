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

	forward  []*ssa.Block // by block: itself or, if it only jumps, where that finally leads
	work     []*ssa.Block // a buffer for shrinkWrap
	position []int32      // by block: its index in Placed, plus one
}

// Plan lays out f. If shrinkWrap is set, paths that need no frame run without one. Then needsFrame
// reports whether an instruction needs it for reasons that its operands do not show.
func (l *Layout) Plan(f *Func, shrinkWrap bool, needsFrame func(*Inst) bool) {
	l.f = f
	l.Framed = container.Filled(l.Framed, len(f.IR.Blocks), true)
	if shrinkWrap {
		l.shrinkWrap(needsFrame)
	}
	l.bypassEmptyBlocks()
	l.place()
	l.rotateLoops()
}

// bypassEmptyBlocks fills forward. It goes backward, so that the target of a forward jump is
// already resolved.
func (l *Layout) bypassEmptyBlocks() {
	f := l.f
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
}

// isEmpty reports whether b does nothing but jump, and is not a loop's header.
func (l *Layout) isEmpty(b *ssa.Block) bool {
	code := l.f.Code[b.ID]
	if code.End-code.Start != 1 || len(b.Succs) != 1 {
		return false
	}
	needsCode := len(l.f.MovesBefore(code.Start)) > 0 || !l.IsPlain(b, 0)
	return !needsCode && !l.f.Graph.IsHeader(b)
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
	if l.fallThroughCost(b, next, 0) < l.fallThroughCost(b, next, 1) {
		return 0
	}
	return 1
}

// fallThroughCost estimates the jumps taken on leaving b, if its edge i goes in line and the
// conditional branch takes the other.
func (l *Layout) fallThroughCost(b, next *ssa.Block, i int) (cost float32) {
	inLine := l.f.Graph.Chance(b, i)
	branching := l.f.Graph.Chance(b, 1-i)
	needsJump := l.Target(b, i) != next
	if needsJump {
		cost += inLine
	}
	cost += branching
	if !l.IsPlain(b, 1-i) {
		cost += branching * 1.5 // a stub is a second jump, and far away
	}
	if needsJump {
		cost += inLine / 4 // it first passes the branch that is not taken
	}
	return cost
}

// WorthAligning reports whether b is the first block in the code of a hot innermost loop.
func (l *Layout) WorthAligning(b *ssa.Block) bool {
	g := &l.f.Graph
	loop := g.LoopOf(b.ID)
	at := l.position[b.ID] - 1
	if at <= 0 || !g.Loops[loop].Innermost || g.Cold[b.ID] {
		return false
	}
	if g.LoopOf(l.Placed[at-1].ID) == loop {
		return false
	}
	// A part of the loop that is placed apart, after the header, is not its start.
	return l.position[g.Loops[loop].Header.ID] > at
}
