package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A mask is a vector or its complement. Many comparisons are cheaper to compute
// inverted, and most users can take them so.
type mask struct {
	value    ssa.Value
	inverted bool
}

func (m mask) not() mask { return mask{m.value, !m.inverted} }

// upright returns the vector that m stands for.
func (s *selector) upright(m mask) ssa.Value {
	if m.inverted {
		return s.binary(x86.Vpxor, m.value, s.ones())
	}
	return m.value
}

// maskOf returns x for a user that takes an inversion for free.
func (s *selector) maskOf(x ssa.Value) mask {
	inst, ok := s.Owned(x, s.f.Insts[x].Op)
	switch {
	case ok && inst.Op.IsComparison():
		return s.compareLanes(&inst)
	case ok && inst.Op == ssa.Not:
		return mask{inst.Args[0], true}
	}
	return mask{value: x}
}

// compareLanes builds every comparison of integers from equality, signed order,
// minimum and maximum.
func (s *selector) compareLanes(inst *ssa.Inst) mask {
	op, shape, x, y := inst.Op, inst.Shape, inst.Args[0], inst.Args[1]
	if s.suitsMemory(x, 16) && !s.CanFold(y, 16) {
		op, x, y = op.Swapped(), y, x
	}
	if shape.Lane().IsFloat() {
		return mask{value: s.folding(floatCompares[shape], x, y, 16, false, predicates[op])}
	}
	inverted := op == ssa.Ne || op == ssa.LtU || op == ssa.GtU || shape == ssa.I64x2 && (op == ssa.LeS || op == ssa.GeS)
	if inverted {
		op = op.Negated()
	}
	switch op {
	case ssa.Eq, ssa.GtS:
		return mask{s.oneInstruction(op, shape, x, y), inverted}
	case ssa.LtS:
		return mask{s.oneInstruction(ssa.GtS, shape, y, x), inverted}
	}
	extreme := s.folding(vectorOps[extremes[op]][shape], x, y, 16, false, 0)
	return mask{s.binary(vectorOps[ssa.Eq][shape], extreme, x), inverted}
}

// extremes holds the operation that gives its first operand when a comparison holds.
var extremes = [...]ssa.Op{ssa.LeS: ssa.MinS, ssa.LeU: ssa.MinU, ssa.GeS: ssa.MaxS, ssa.GeU: ssa.MaxU}

// maxMaskDepth bounds the search of uniformLanes.
const maxMaskDepth = 3

// uniformLanes returns a shape in which each lane of x is known to have all bits
// set or none, or else Void.
func (s *selector) uniformLanes(x ssa.Value, depth int) ssa.Type {
	switch inst := s.f.Inst(x); {
	case inst.Op.IsComparison():
		return inst.Shape
	case depth == maxMaskDepth:
	case inst.Op == ssa.Not:
		return s.uniformLanes(inst.Args[0], depth+1)
	case inst.Op == ssa.And, inst.Op == ssa.Or, inst.Op == ssa.Xor, inst.Op == ssa.Andnot:
		a, b := s.uniformLanes(inst.Args[0], depth+1), s.uniformLanes(inst.Args[1], depth+1)
		if a.Lane().Size() < b.Lane().Size() {
			return a
		}
		return b
	}
	return ssa.Void
}

func (s *selector) bitselect(x, y, control ssa.Value) ssa.Value {
	if p, ok := s.asBlend(control); ok {
		return s.shuffle(x, y, p)
	}
	lanes, m := s.uniformLanes(control, 0), s.maskOf(control)
	if m.inverted {
		x, y = y, x
	}
	if lanes != ssa.Void {
		return s.blend(blends[lanes], s.operand(x, 16), y, m.value)
	}
	return s.binary(x86.Vpor, s.folding(x86.Vpand, m.value, x, 16, false, 0), s.folding(x86.Vpandn, m.value, y, 16, false, 0))
}

// asBlend returns the shuffle that a constant mask of whole bytes amounts to.
func (s *selector) asBlend(control ssa.Value) (p picks, ok bool) {
	if s.f.Insts[control].Op != ssa.Const {
		return p, false
	}
	for i, bits := range s.PicksOf(control) {
		if bits != 0 && bits != 0xff {
			return p, false
		}
		p[i] = byte(i) | ^bits&second
	}
	return p, true
}

// ownedLaneTest returns x's instruction if it is one for testLanes that its user may compute.
func (s *selector) ownedLaneTest(x ssa.Value) (ssa.Inst, bool) {
	if inst, ok := s.Owned(x, ssa.AnyTrue); ok {
		return inst, true
	}
	return s.Owned(x, ssa.AllTrue)
}

// testLanes sets the flags, and returns the condition under which an AnyTrue or
// an AllTrue holds.
func (s *selector) testLanes(inst *ssa.Inst) x86.Cond {
	x := inst.Args[0]
	if inst.Op == ssa.AnyTrue {
		if and, ok := s.Owned(x, ssa.And); ok {
			src := s.operand(and.Args[1], 16)
			s.op(x86.Vptest, 4).In(inReg, and.Args[0]).RM(src)
			return x86.NotEqual
		}
		return s.isEmpty(s.maskOf(x)).Not()
	}
	if s.uniformLanes(x, 0).Lane().Size() >= inst.Shape.Lane().Size() {
		return s.isEmpty(s.maskOf(x).not())
	}
	return s.isEmpty(mask{value: s.oneInstruction(ssa.Eq, inst.Shape, x, s.zeros())})
}

// isEmpty sets the flags, and returns the condition under which m has no bit set.
func (s *selector) isEmpty(m mask) x86.Cond {
	if m.inverted {
		ones := s.ones()
		s.op(x86.Vptest, 4).In(inReg, m.value).RM(anywhere(ones))
		return x86.Below
	}
	s.op(x86.Vptest, 4).In(inReg, m.value).In(inRM, m.value)
	return x86.Equal
}

var signGathers = byShape{ssa.I8x16: x86.Vpmovmskb, ssa.I16x8: x86.Vpmovmskb, ssa.I32x4: x86.Vmovmskps, ssa.I64x2: x86.Vmovmskpd}

func (s *selector) bitmask(shape ssa.Type, x ssa.Value) ssa.Value {
	if shape == ssa.I16x8 {
		x = s.binary(x86.Vpacksswb, x, s.zeros())
	}
	result := s.Temp(ssa.I32)
	s.op(signGathers[shape], 4).Def(result).In(inRM, x)
	return result
}
