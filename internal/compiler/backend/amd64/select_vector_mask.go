package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A mask stands for a vector: value or, if inverted is set, its complement. Many comparisons are
// cheaper to compute inverted, and most of their users can undo that for free.
type mask struct {
	value    ssa.Value
	inverted bool
}

func (m mask) not() mask { return mask{m.value, !m.inverted} }

// materialize returns the vector that m stands for.
func (s *selector) materialize(m mask) ssa.Value {
	if m.inverted {
		return s.binary(x86.Vpxor, m.value, s.ones())
	}
	return m.value
}

// maskOf returns x as a mask, and absorbs a comparison or a complement if x is one.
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

// compareLanes compares vectors. For integers x86 has only equality and signed greater-than. The
// signed less-than swaps the operands, x <= y is min(x, y) == x, and x >= y is max(x, y) == x. The
// others are the inverses of these. 64-bit lanes have no min and max, so there the signed <= and >=
// are inverses too.
func (s *selector) compareLanes(inst *ssa.Inst) mask {
	op := inst.Op
	shape := inst.Shape
	x, y := inst.Args[0], inst.Args[1]
	if s.suitsMemory(x, s.vectorSize()) && !s.CanFold(y, s.vectorSize()) {
		op, x, y = op.Swapped(), y, x
	}
	if shape.Lane().IsFloat() {
		return mask{value: s.folding(floatCompares[shape], x, y, s.vectorSize(), false, predicates[op])}
	}
	lacksExtreme := shape == ssa.I64x2 && (op == ssa.LeS || op == ssa.GeS)
	inverted := op == ssa.Ne || op == ssa.LtU || op == ssa.GtU || lacksExtreme
	if inverted {
		op = op.Negated()
	}
	switch op {
	case ssa.Eq, ssa.GtS:
		return mask{s.oneInstruction(op, shape, x, y), inverted}
	case ssa.LtS:
		return mask{s.oneInstruction(ssa.GtS, shape, y, x), inverted}
	}
	extreme := s.folding(vectorOps[extremes[op]][shape], x, y, s.vectorSize(), false, 0)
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
		a := s.uniformLanes(inst.Args[0], depth+1)
		b := s.uniformLanes(inst.Args[1], depth+1)
		if a.Lane().Size() < b.Lane().Size() { // the narrower lanes are uniform in both, and Void is narrowest
			return a
		}
		return b
	}
	return ssa.Void
}

// bitselect takes the bits of x where control has ones, and those of y elsewhere. If the control's
// lanes are uniform, their top bits say it all, and one blend does it.
func (s *selector) bitselect(x, y, control ssa.Value) ssa.Value {
	if p, ok := s.asBlend(control); ok {
		return s.shuffle(x, y, p)
	}
	lanes := s.uniformLanes(control, 0)
	m := s.maskOf(control)
	if m.inverted {
		x, y = y, x
	}
	if lanes != ssa.Void || s.wide == ssa.V512 {
		return s.blend(blends[lanes], s.operand(x, s.vectorSize()), y, m.value)
	}
	fromX := s.folding(x86.Vpand, m.value, x, s.vectorSize(), false, 0)
	fromY := s.folding(x86.Vpandn, m.value, y, s.vectorSize(), false, 0)
	return s.binary(x86.Vpor, fromX, fromY)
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
		p[i] = byte(i)
		if bits == 0 {
			p[i] += second
		}
	}
	return p, true
}

// ownedLaneTest returns x's instruction if it is an owned AnyTrue or AllTrue.
func (s *selector) ownedLaneTest(x ssa.Value) (ssa.Inst, bool) {
	if inst, ok := s.Owned(x, ssa.AnyTrue); ok {
		return inst, true
	}
	return s.Owned(x, ssa.AllTrue)
}

// testLanes sets the flags, and returns the condition under which an AnyTrue or an AllTrue holds.
// ptest ands its operands, so an AnyTrue can absorb an And. All lanes are true if none equals zero
// or, for uniform lanes, if the complement is empty.
func (s *selector) testLanes(inst *ssa.Inst) x86.Cond {
	x := inst.Args[0]
	if inst.Op == ssa.AnyTrue {
		if and, ok := s.Owned(x, ssa.And); ok {
			src := s.operand(and.Args[1], s.vectorSize())
			s.op(x86.Vptest, 4).In(inReg, and.Args[0]).RM(src)
			return x86.NotEqual
		}
		return s.isEmpty(s.maskOf(x)).Not()
	}
	if s.uniformLanes(x, 0).Lane().Size() >= inst.Shape.Lane().Size() {
		return s.isEmpty(s.maskOf(x).not())
	}
	zeroLanes := s.oneInstruction(ssa.Eq, inst.Shape, x, s.zeros())
	return s.isEmpty(mask{value: zeroLanes})
}

// isEmpty sets the flags, and returns the condition under which m has no bit set. "ptest a, b" sets
// the zero flag if a & b is zero, and the carry flag if ^a & b is.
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

// bitmask gathers the sign bits of x's lanes. No instruction does that for 16-bit lanes, so they
// are first narrowed to bytes with saturation, which keeps their signs.
func (s *selector) bitmask(shape ssa.Type, x ssa.Value) ssa.Value {
	if shape == ssa.I16x8 {
		x = s.binary(x86.Vpacksswb, x, s.zeros())
	}
	result := s.Temp(ssa.I32)
	s.op(signGathers[shape], 4).Def(result).In(inRM, x)
	return result
}
