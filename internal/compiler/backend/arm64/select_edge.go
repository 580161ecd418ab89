package arm64

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A store that reaches from linear memory into its guard may write its first bytes
// before it faults, as may a pair of stores. WebAssembly allows neither. So a store
// first loads the same bytes, unless it is aligned, and therefore within one page, or
// an access before it has shown them to be in the memory, which never shrinks.

// An edge says how a store stands to the end of its memory. It is the store's Cond.
type edge uint8

const (
	inside       edge = iota // it cannot fault
	onEitherSide             // it may, but then as a whole
	maybeAcross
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
			if !s.extents.Prove(access, b) || access.Op != ssa.Store {
				continue
			}
			switch x, size := access.Args[0], uint64(access.Shape.Size()); {
			case f.Insts[x].Op == ssa.Bound:
			case (s.lowBits(x, maxAlignmentDepth)|access.Imm)&(size-1) == 0:
				s.edges[v] = onEitherSide
			default:
				s.edges[v] = maybeAcross
			}
		}
	}
}

const maxAlignmentDepth = 4

// lowBits returns a number with no more trailing zeros than x has.
func (s *selector) lowBits(x ssa.Value, depth int) uint64 {
	inst := s.f.Inst(x)
	if inst.Op == ssa.Const {
		return inst.Imm
	} else if depth == 0 {
		return 1
	}
	switch a, b := inst.Args[0], inst.Args[1]; inst.Op {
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
