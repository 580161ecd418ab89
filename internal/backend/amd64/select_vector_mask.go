package amd64

import (
	x86 "github.com/tamarack/tamarack/internal/asm/amd64"
	"github.com/tamarack/tamarack/internal/ir"
)

// A mask is a vector or its complement. Many comparisons are cheaper to compute
// inverted, and most users can take them so.
type mask struct {
	value    ir.Value
	inverted bool
}

func (m mask) not() mask { return mask{m.value, !m.inverted} }

// upright returns the vector that m stands for.
func (s *selector) upright(m mask) ir.Value {
	if m.inverted {
		return s.binary(x86.Vpxor, m.value, s.ones())
	}
	return m.value
}

// maskOf returns x for a user that takes an inversion for free.
func (s *selector) maskOf(x ir.Value) mask {
	inst, ok := s.Owned(x, s.f.Insts[x].Op)
	switch {
	case ok && inst.Op.IsComparison():
		return s.compareLanes(&inst)
	case ok && inst.Op == ir.Not:
		return mask{inst.Args[0], true}
	}
	return mask{value: x}
}

// compareLanes builds every comparison of integers from equality, signed order,
// minimum and maximum.
func (s *selector) compareLanes(inst *ir.Inst) mask {
	op, shape, x, y := inst.Op, inst.Shape, inst.Args[0], inst.Args[1]
	if s.suitsMemory(x, 16) && !s.CanFold(y, 16) {
		op, x, y = op.Swapped(), y, x
	}
	if shape.Lane().IsFloat() {
		return mask{value: s.folding(floatCompares[shape], x, y, 16, false, predicates[op])}
	}
	inverted := op == ir.Ne || op == ir.LtU || op == ir.GtU || shape == ir.I64x2 && (op == ir.LeS || op == ir.GeS)
	if inverted {
		op = op.Negated()
	}
	switch op {
	case ir.Eq, ir.GtS:
		return mask{s.oneInstruction(op, shape, x, y), inverted}
	case ir.LtS:
		return mask{s.oneInstruction(ir.GtS, shape, y, x), inverted}
	}
	extreme := s.folding(vectorOps[extremes[op]][shape], x, y, 16, false, 0)
	return mask{s.binary(vectorOps[ir.Eq][shape], extreme, x), inverted}
}

// extremes holds the operation that gives its first operand when a comparison holds.
var extremes = [...]ir.Op{ir.LeS: ir.MinS, ir.LeU: ir.MinU, ir.GeS: ir.MaxS, ir.GeU: ir.MaxU}

// maxMaskDepth bounds the search of uniformLanes.
const maxMaskDepth = 3

// uniformLanes returns a shape in which each lane of x is known to have all bits
// set or none, or else Void.
func (s *selector) uniformLanes(x ir.Value, depth int) ir.Type {
	switch inst := s.f.Inst(x); {
	case inst.Op.IsComparison():
		return inst.Shape
	case depth == maxMaskDepth:
	case inst.Op == ir.Not:
		return s.uniformLanes(inst.Args[0], depth+1)
	case inst.Op == ir.And, inst.Op == ir.Or, inst.Op == ir.Xor, inst.Op == ir.Andnot:
		a, b := s.uniformLanes(inst.Args[0], depth+1), s.uniformLanes(inst.Args[1], depth+1)
		if a.Lane().Size() < b.Lane().Size() {
			return a
		}
		return b
	}
	return ir.Void
}

func (s *selector) bitselect(x, y, control ir.Value) ir.Value {
	if p, ok := s.asBlend(control); ok {
		return s.shuffle(x, y, p)
	}
	lanes, m := s.uniformLanes(control, 0), s.maskOf(control)
	if m.inverted {
		x, y = y, x
	}
	if lanes != ir.Void {
		return s.blend(blends[lanes], s.operand(x, 16), y, m.value)
	}
	return s.binary(x86.Vpor, s.folding(x86.Vpand, m.value, x, 16, false, 0), s.folding(x86.Vpandn, m.value, y, 16, false, 0))
}

// asBlend returns the shuffle that a constant mask of whole bytes amounts to.
func (s *selector) asBlend(control ir.Value) (p picks, ok bool) {
	if s.f.Insts[control].Op != ir.Const {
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
func (s *selector) ownedLaneTest(x ir.Value) (ir.Inst, bool) {
	if inst, ok := s.Owned(x, ir.AnyTrue); ok {
		return inst, true
	}
	return s.Owned(x, ir.AllTrue)
}

// testLanes sets the flags, and returns the condition under which an AnyTrue or
// an AllTrue holds.
func (s *selector) testLanes(inst *ir.Inst) x86.Cond {
	x := inst.Args[0]
	if inst.Op == ir.AnyTrue {
		if and, ok := s.Owned(x, ir.And); ok {
			src := s.operand(and.Args[1], 16)
			s.op(x86.Vptest, 4).In(inReg, and.Args[0]).RM(src)
			return x86.NotEqual
		}
		return s.isEmpty(s.maskOf(x)).Not()
	}
	if s.uniformLanes(x, 0).Lane().Size() >= inst.Shape.Lane().Size() {
		return s.isEmpty(s.maskOf(x).not())
	}
	return s.isEmpty(mask{value: s.oneInstruction(ir.Eq, inst.Shape, x, s.zeros())})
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

var signGathers = byShape{ir.I8x16: x86.Vpmovmskb, ir.I16x8: x86.Vpmovmskb, ir.I32x4: x86.Vmovmskps, ir.I64x2: x86.Vmovmskpd}

func (s *selector) bitmask(shape ir.Type, x ir.Value) ir.Value {
	if shape == ir.I16x8 {
		x = s.binary(x86.Vpacksswb, x, s.zeros())
	}
	result := s.Temp(ir.I32)
	s.op(signGathers[shape], 4).Def(result).In(inRM, x)
	return result
}
