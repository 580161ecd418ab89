package wasm

import (
	"cmp"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A phi shares a local with each operand that is not live at the same time. The
// other operands need copies. One copy often serves many edges, and costs least
// away from them, so each is tried in these places, where the phi's local is free
// from there to the edges:
//
//  1. nowhere, for a zero that the local has held from the start;
//  2. where the operand is computed, as a local.tee;
//  3. at the end of the block that dominates the edges.

// A move gives a class a value on the edge from a block to its successor succ.
type move struct {
	class       int32
	source      ssa.Value
	block, succ int32
}

// An earlyMove is a move that is made at a position.
type earlyMove struct {
	position, class int32
	source          ssa.Value
}

type coalescer struct {
	moves     []move // all that are needed
	edgeMoves []move
	early     []earlyMove
}

func (b *Backend) coalesce() {
	f := b.f
	b.moves, b.edgeMoves, b.early = b.moves[:0], b.edgeMoves[:0], b.early[:0]
	// The phis of one source variable go first, since they fit together.
	for _, block := range f.Blocks {
		for _, phi := range f.Phis(block) {
			for i, arg := range f.Args(phi) {
				inst, class := f.Inst(arg), b.values[phi].class
				if inst.Op != ssa.Phi || inst.Aux != f.Inst(phi).Aux || !b.unite(class, b.values[arg].class) {
					b.moves = append(b.moves, move{class, arg, block.Preds[i].Block.ID, block.Preds[i].Index})
				}
			}
		}
	}
	for _, ofPhis := range [...]bool{false, true} {
		b.moves = slices.DeleteFunc(b.moves, func(m move) bool {
			return !b.isLiteral(m.source) && (f.Inst(m.source).Op == ssa.Phi) == ofPhis && b.unite(m.class, b.values[m.source].class)
		})
	}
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

func (b *Backend) find(id int32) int32 {
	for c := &b.classes[id]; c.parent != id; c = &b.classes[id] {
		c.parent = b.classes[c.parent].parent
		id = c.parent
	}
	return id
}

// unite merges two classes if they can share a local. The earlier one stays, so a
// parameter's always does.
func (b *Backend) unite(x, y int32) bool {
	if x, y = b.find(x), b.find(y); x == y {
		return true
	}
	kept, merged := &b.classes[min(x, y)], &b.classes[max(x, y)]
	if kept.typ != merged.typ || kept.live.overlaps(merged.live) {
		return false
	}
	if len(kept.live) < len(merged.live) {
		kept.live, merged.live = merged.live, kept.live
	}
	kept.live, merged.parent = b.union(kept.live, merged.live), kept.parent
	return true
}

// placeMoves places moves of one value to one class, together if it can.
func (b *Backend) placeMoves(moves []move) {
	switch {
	case b.placeEarly(moves):
	case len(moves) == 1:
		b.edgeMoves = append(b.edgeMoves, moves[0])
	default:
		b.placeMoves(moves[:len(moves)/2])
		b.placeMoves(moves[len(moves)/2:])
	}
}

func (b *Backend) placeEarly(moves []move) bool {
	m := moves[0]
	c, dominator := &b.classes[m.class], m.block
	b.points = b.points[:0]
	for _, m := range moves {
		b.points = append(b.points, b.lastPoint(m.block))
		dominator = b.commonDominator(dominator, m.block)
	}
	fits := func(at point) bool {
		if !b.trace(at, b.points, c.live) || c.zero.overlaps(b.found) {
			return false
		}
		c.live, b.early = b.union(c.live, b.found), append(b.early, earlyMove{at.position, m.class, m.source})
		return true
	}
	if len(moves) == 1 && b.becomesResult(m) {
		return false
	}
	if b.isLiteral(m.source) {
		isZero := b.values[m.source].typ == untypedNull || b.f.ConstBits(m.source) == [2]uint64{}
		if isZero && b.trace(point{}, b.points, c.live) {
			c.zero = b.union(c.zero, b.found)
			return true
		}
	} else if from := &b.classes[b.values[m.source].class]; b.find(from.parent) == m.class {
		return true
	} else if from.def.position%2 == 1 && from.typ == c.typ && fits(from.def) {
		return true
	}
	return (len(moves) > 1 || len(b.f.Blocks[m.block].Succs) > 1) && fits(b.lastPoint(dominator))
}

// becomesResult reports whether a move is best left on its edge, as the arm of an
// if whose result the next instruction takes.
func (b *Backend) becomesResult(m move) bool {
	from := b.f.Blocks[m.block]
	to := from.Succs[m.succ].Block
	code := part(b.code, b.codeOf[to.ID])
	if len(code) == 0 || code[0].op != wasm.OpLocalGet || b.find(b.values[code[0].x].class) != m.class {
		return false
	}
	for _, e := range to.Preds {
		if e.Block.ID >= to.ID || len(e.Block.Succs) > 1 && (e.Block != from || len(from.Succs) > 2 || b.graph.Idom(to) != from) {
			return false
		}
	}
	return b.values[code[0].x].uses == 1
}
