package wasm

import (
	"cmp"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A move on an edge is costly, since the edge may need a block of its own, and many edges often
// move the same value to the same class. So each such group of moves is tried in these places
// first. A place will do if the class's local is free from there to all the edges.
//
//  1. Nowhere, if the value is zero and the local still holds the zero that it started with.
//  2. Where the value is computed, as a local.tee.
//  3. At the end of the block that dominates the edges.
//
// A group that fits in none of them is halved and tried again. A single move that does not fit
// stays on its edge.

// An earlyMove is a move that is made at a position inside a block, ahead of its edges.
type earlyMove struct {
	position, class int32
	source          ssa.Value
}

// placeAllMoves divides b.moves between b.early and b.edgeMoves.
func (b *Backend) placeAllMoves() {
	b.edgeMoves, b.early = b.edgeMoves[:0], b.early[:0]
	for i := range b.moves {
		b.moves[i].class = b.find(b.moves[i].class)
	}
	slices.SortFunc(b.moves, func(x, y move) int {
		return cmp.Or(cmp.Compare(x.class, y.class), cmp.Compare(x.source, y.source), compareEdges(x, y))
	})
	for rest := b.moves; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].class == rest[0].class && rest[n].source == rest[0].source {
			n++
		}
		b.placeMoves(rest[:n])
		rest = rest[n:]
	}
	slices.SortStableFunc(b.edgeMoves, compareEdges)
	slices.SortStableFunc(b.early, func(x, y earlyMove) int { return cmp.Compare(x.position, y.position) })
}

func compareEdges(x, y move) int {
	return cmp.Or(cmp.Compare(x.block, y.block), cmp.Compare(x.succ, y.succ))
}

// placeMoves places moves of one value to one class, together if it can.
func (b *Backend) placeMoves(moves []move) {
	if placed := b.placeEarly(moves); placed {
		return
	}
	if len(moves) == 1 {
		b.edgeMoves = append(b.edgeMoves, moves[0])
		return
	}
	half := len(moves) / 2
	b.placeMoves(moves[:half])
	b.placeMoves(moves[half:])
}

// placeEarly serves a group of moves with one early move or with none, and reports whether it could.
func (b *Backend) placeEarly(moves []move) bool {
	m := moves[0]
	if len(moves) == 1 && b.becomesResult(m) {
		return false
	}
	dominator := m.block
	b.points = b.points[:0]
	for _, each := range moves {
		b.points = append(b.points, b.lastPoint(each.block))
		dominator = b.commonDominator(dominator, each.block)
	}

	var placed bool
	if b.isLiteral(m.source) {
		placed = b.tryInitialZero(m, b.points)
	} else {
		placed = b.tryDefinition(m, b.points)
	}
	if placed {
		return true
	}
	// A single move on a block's only edge is at the end of that block anyway.
	if len(moves) == 1 && len(b.f.Blocks[m.block].Succs) <= 1 {
		return false
	}
	return b.tryMoveAt(b.lastPoint(dominator), m, b.points)
}

// tryInitialZero does without moves of zero, if nothing writes the local on the way from the
// function's entry to the edges.
func (b *Backend) tryInitialZero(m move, edges []point) bool {
	isZero := b.values[m.source].typ == untypedNull || b.f.ConstBits(m.source) == [2]uint64{}
	if !isZero {
		return false
	}
	c := &b.classes[m.class]
	if isFree := b.trace(point{}, edges, c.live); !isFree {
		return false
	}
	c.zero = b.union(c.zero, b.found)
	return true
}

// tryDefinition makes the move where its source is computed.
func (b *Backend) tryDefinition(m move, edges []point) bool {
	source := &b.classes[b.values[m.source].class]
	if b.find(source.parent) == m.class {
		return true // A later merge has made the move needless.
	}
	// Phis and parameters are defined at even positions, where there is no instruction to tee.
	byInstruction := source.def.position%2 == 1
	if !byInstruction || source.typ != b.classes[m.class].typ {
		return false
	}
	return b.tryMoveAt(source.def, m, edges)
}

// tryMoveAt makes the move at a point, if the local is free from there to the edges.
func (b *Backend) tryMoveAt(at point, m move, edges []point) bool {
	c := &b.classes[m.class]
	if isFree := b.trace(at, edges, c.live); !isFree || c.zero.overlaps(b.found) {
		return false
	}
	c.live = b.union(c.live, b.found)
	b.early = append(b.early, earlyMove{at.position, m.class, m.source})
	return true
}

// becomesResult reports whether a move is best left on its edge. That is so if the phi's only
// use starts its block, and the edges into that block can be the arms of an if. Tail merging
// will then pass the value as the if's result, and it needs no local at all.
func (b *Backend) becomesResult(m move) bool {
	from := b.f.Blocks[m.block]
	to := from.Succs[m.succ].Block
	code := part(b.code, b.codeOf[to.ID])
	if len(code) == 0 || code[0].op != wasm.OpLocalGet {
		return false
	}
	read := &b.values[code[0].x]
	if b.find(read.class) != m.class {
		return false
	}
	for _, e := range to.Preds {
		if isBackEdge := e.Block.ID >= to.ID; isBackEdge {
			return false
		}
		if len(e.Block.Succs) == 1 {
			continue
		}
		if isEmptyArm := e.Block == from && len(from.Succs) == 2 && b.graph.Idom(to) == from; !isEmptyArm {
			return false
		}
	}
	return read.uses == 1
}
