package arm64

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// On arm64, a store that straddles the end of a linear memory may write its first bytes before it
// faults in the guard, and so may a pair of stores. In WebAssembly a store that traps writes
// nothing.
//
// So a store is preceded by a load of the same bytes, which faults in its place. That load is left
// out in two cases. An aligned store lies within one page, so it faults as a whole. And if a
// dominating access has touched the same bytes, they are in the memory, which never shrinks.

// An edge says where a store may be, relative to the end of its memory. It is kept in the Cond of
// the store's mach.Inst.
type edge uint8

const (
	inside       edge = iota // it cannot fault
	onEitherSide             // it is wholly inside or wholly outside
	maybeAcross              // it may straddle the end
)

func (s *selector) edgeOf(store ssa.Value) edge {
	if s.Checked {
		return inside
	}
	if len(s.edges) == 0 {
		s.findEdges()
	}
	return s.edges[store]
}

// findEdges classifies all the stores of the function. Selection walks backward, while this must go
// forward, so it is a pass of its own.
func (s *selector) findEdges() {
	f, g := s.f, &s.Graph
	g.FindDominators()
	s.edges = container.Zeroed(s.edges, len(f.Insts))
	s.extents.Reset(f, g)
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			access := f.Inst(v)
			if access.Op.Class() != ssa.ClassAccess || !ssa.CanFault(access.Space()) {
				continue
			}
			touchesNewBytes := s.extents.Prove(access, b)
			if touchesNewBytes && access.Op == ssa.Store {
				s.edges[v] = s.edgeByAddress(access)
			}
		}
	}
}

// edgeByAddress classifies a store that no earlier access vouches for.
func (s *selector) edgeByAddress(store *ssa.Inst) edge {
	x := store.Args[0]
	if s.f.Insts[x].Op == ssa.Bound { // it has an explicit check
		return inside
	}
	low := s.lowBits(x, maxAlignmentDepth) | store.Imm
	if low&uint64(store.Shape.Size()-1) == 0 {
		return onEitherSide
	}
	return maybeAcross
}

// maxAlignmentDepth bounds the search of lowBits.
const maxAlignmentDepth = 4

// lowBits returns a number with no more trailing zeros than x has, as a measure of its alignment. A
// sum has at least as many as the term with the fewest, and a product or an and at least as many as
// either operand.
func (s *selector) lowBits(x ssa.Value, depth int) uint64 {
	inst := s.f.Inst(x)
	if inst.Op == ssa.Const {
		return inst.Imm
	}
	if depth == 0 {
		return 1
	}
	a, b := inst.Args[0], inst.Args[1]
	switch inst.Op {
	case ssa.Add, ssa.Sub, ssa.Or:
		return s.lowBits(a, depth-1) | s.lowBits(b, depth-1)
	case ssa.And, ssa.Mul:
		return s.lowBits(b, depth-1)
	case ssa.WrapI64, ssa.ExtendI32U:
		return s.lowBits(a, depth-1)
	case ssa.Shl:
		if count, ok := s.constantShift(inst); ok {
			return 1 << count
		}
	}
	return 1
}
