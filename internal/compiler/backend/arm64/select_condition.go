package arm64

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// The functions here select an instruction that sets the flags, and return the condition that the
// user must test. A branch can also test a register for zero, or one bit of it, without the flags.

// conditions holds the condition for each comparison. Those for floats are false if an operand is a
// NaN, except for Ne.
var conditions = [...]a64.Cond{
	ssa.Eq: a64.EQ, ssa.Ne: a64.NE,
	ssa.LtS: a64.LT, ssa.LeS: a64.LE, ssa.GtS: a64.GT, ssa.GeS: a64.GE,
	ssa.LtU: a64.LO, ssa.LeU: a64.LS, ssa.GtU: a64.HI, ssa.GeU: a64.HS,
	ssa.Lt: a64.MI, ssa.Le: a64.LS, ssa.Gt: a64.GT, ssa.Ge: a64.GE,
}

// A predicate is what a branch tests: the flags, or the register of x.
type predicate struct {
	test a64.Test
	x    ssa.Value
}

func onFlags(cond a64.Cond) predicate { return predicate{test: a64.If(cond)} }

// is returns p, or if holds is false its opposite.
func (p predicate) is(holds bool) predicate {
	if !holds {
		p.test = p.test.Not()
	}
	return p
}

// branch selects op, one of the pseudo-instructions that depend on a predicate.
func (s *selector) branch(op a64.Op, p predicate) codegen.Builder {
	return in(s.Start(uint16(op), 0).Imm(int64(p.test)), inD, p.x)
}

func (s *selector) trapIf(p predicate, code trap.Code) {
	s.branch(opTrapIf, p).Inst().Disp = int32(code)
}

// predicateOf returns the predicate that holds if v is not zero. A signed comparison with 0 or -1
// only tests the sign bit.
func (s *selector) predicateOf(v ssa.Value) predicate {
	inst := *s.f.Inst(v)
	if !inst.Op.IsComparison() || !s.IsLocal(v) {
		return s.isSet(v)
	}
	if c, ok := s.f.Scalar(inst.Args[1]); ok && !inst.Shape.IsFloat() {
		signIsSet := a64.IfClear(int(inst.Shape.Bits() - 1)).Not()
		negative := predicate{signIsSet, s.Narrowed(inst.Args[0], inst.Shape.Size())}
		switch op := inst.Op; {
		case c == 0 && (op == ssa.Eq || op == ssa.Ne):
			return s.isSet(inst.Args[0]).is(op == ssa.Ne)
		case c == 0 && (op == ssa.LtS || op == ssa.GeS):
			return negative.is(op == ssa.LtS)
		case c == inst.Shape.Mask() && (op == ssa.LeS || op == ssa.GtS):
			return negative.is(op == ssa.LeS)
		}
	}
	return onFlags(s.compare(&inst))
}

// isSet returns the predicate that holds if the integer x is not zero.
func (s *selector) isSet(x ssa.Value) predicate {
	inst, owned := s.ownedInst(x)
	switch mask, isConst := s.f.Scalar(inst.Args[1]); {
	case !owned:
	case inst.Op == ssa.AnyTrue, inst.Op == ssa.AllTrue:
		gathered := s.gatherLanes(&inst)
		return predicate{a64.IfZero(8), gathered}.is(inst.Op == ssa.AllTrue)
	case inst.Op == ssa.And && isConst && bits.OnesCount64(mask) == 1:
		return predicate{a64.IfClear(bits.TrailingZeros64(mask)).Not(), s.Narrowed(inst.Args[0], inst.Type.Size())}
	case inst.Op == ssa.And, s.isChain(&inst, maxChain):
		return onFlags(s.test(x))
	}
	size := s.f.TypeOf(x).Size()
	return predicate{a64.IfZero(size).Not(), s.Narrowed(x, size)}
}

// condition sets the flags, and returns the condition under which v is not zero.
func (s *selector) condition(v ssa.Value) a64.Cond {
	if inst := *s.f.Inst(v); inst.Op.IsComparison() && s.IsLocal(v) {
		return s.compare(&inst)
	}
	return s.test(v)
}

// test is condition for any integer.
func (s *selector) test(x ssa.Value) a64.Cond {
	size := s.f.TypeOf(x).Size()
	switch inst, owned := s.ownedInst(x); {
	case owned && s.isChain(&inst, maxChain):
		return s.chain(&inst)
	case owned && inst.Op == ssa.And:
		s.logical(zr, a64.Ands, a64.AndsImm, 0, &inst)
	default:
		s.put(a64.SubsImm, size, zr, s.Narrowed(x, size), ssa.None, 0)
	}
	return a64.NE
}

// maxChain bounds the conditional comparisons in a row.
const maxChain = 4

// isChain reports whether inst is a chain of at most room links: an And or an Or of an owned
// comparison of integers with another comparison, or with a shorter chain.
func (s *selector) isChain(inst *ssa.Inst, room int) bool {
	if inst.Op != ssa.And && inst.Op != ssa.Or || room == 0 {
		return false
	}
	first, owned := s.ownedInst(inst.Args[0])
	last, alsoOwned := s.ownedInst(inst.Args[1])
	if !owned || !alsoOwned {
		return false
	}
	if !last.Op.IsComparison() || !last.Shape.IsInt() {
		return false
	}
	return first.Op.IsComparison() || s.isChain(&first, room-1)
}

// chain sets the flags for a chain, with a conditional comparison for its last link. That compares
// only if the links before it leave the outcome open. Otherwise it sets the flags to the outcome
// they have decided: false for an And, true for an Or.
func (s *selector) chain(inst *ssa.Inst) a64.Cond {
	last := *s.f.Inst(inst.Args[1])
	before := s.condition(inst.Args[0])
	cond := conditions[last.Op]
	size := last.Shape.Size()
	fields := a64.When(before) | a64.Otherwise(cond.Not())
	if inst.Op == ssa.Or {
		fields = a64.When(before.Not()) | a64.Otherwise(cond)
	}
	x := s.Narrowed(last.Args[0], size)
	y := last.Args[1]
	switch c, isConst := s.f.Scalar(y); {
	case isConst && c < 32:
		s.put(a64.CcmpImm, size, ssa.None, x, ssa.None, fields|a64.Small(c))
	case isConst && -c&last.Shape.Mask() < 32:
		s.put(a64.CcmnImm, size, ssa.None, x, ssa.None, fields|a64.Small(-c&31))
	default:
		s.put(a64.Ccmp, size, ssa.None, x, s.Narrowed(y, size), fields)
	}
	return cond
}

// compare sets the flags, and returns the condition under which the comparison inst holds.
func (s *selector) compare(inst *ssa.Inst) a64.Cond {
	op := inst.Op
	x, y := inst.Args[0], inst.Args[1]
	size := inst.Shape.Size()
	switch {
	case inst.Shape.IsFloat():
		s.compareFloats(size, x, y)
		return conditions[op]
	case op == ssa.Ne && s.IsZero(y):
		return s.test(x)
	case op == ssa.Eq && s.IsZero(y):
		return s.test(x).Not()
	}
	return s.compareIntegers(op, size, x, y)
}

func (s *selector) compareFloats(size int, x, y ssa.Value) {
	if s.IsZero(y) {
		s.put(a64.FcmpZero, size, ssa.None, x, ssa.None, 0)
	} else {
		s.put(a64.Fcmp, size, ssa.None, x, y, 0)
	}
}

func (s *selector) compareIntegers(op ssa.Op, size int, x, y ssa.Value) a64.Cond {
	if !s.addImmediate(zr, comparing, size, x, y) {
		if s.isBetterSecond(x, y, size) {
			op, x, y = op.Swapped(), y, x
		}
		s.addRegister(zr, comparing, size, x, y)
	}
	return conditions[op]
}

// set makes v 1 if cond holds, and else 0. Csinc gives zero if its condition holds, and else zero
// plus one.
func (s *selector) set(v ssa.Value, cond a64.Cond) {
	s.put(a64.Csinc, 4, v, zr, zr, a64.When(cond.Not()))
}

// choose selects an ssa.Select. Vectors have no conditional select, so the condition becomes a mask
// of all ones or all zeros for a bitselect.
func (s *selector) choose(v ssa.Value, inst *ssa.Inst) {
	cond := s.condition(inst.Args[0])
	size := inst.Type.Size()
	x, y := inst.Args[1], inst.Args[2]
	switch {
	case inst.Type == ssa.V128:
		mask := s.compute(ssa.I32, a64.Csinv, 4, zr, zr, a64.When(cond.Not()))
		mask = s.unary(a64.Vdup, 4, mask)
		s.define(v, s.bitselect(x, y, mask))
	case inst.Type.IsFloat():
		s.put(a64.Fcsel, size, v, x, y, a64.When(cond))
	default:
		op, other := s.alternative(y, x)
		swappedOp, swappedOther := s.alternative(x, y)
		if op == a64.Csel && swappedOp != a64.Csel { // x has more to absorb, so it goes second
			op, other = swappedOp, swappedOther
			x = y
			cond = cond.Not()
		}
		s.put(op, size, v, s.orZero(s.Narrowed(x, size)), other, a64.When(cond))
	}
}

// alternative returns the select, and its second source, that gives x when its condition holds and
// y when it fails. Csinc, Csinv and Csneg increment, complement or negate that source, so they can
// absorb such a y, or make 1 and -1 from zr.
func (s *selector) alternative(y, x ssa.Value) (a64.Op, ssa.Value) {
	t := s.f.TypeOf(y)
	if c, ok := s.f.Scalar(y); ok {
		switch other, alsoConst := s.f.Scalar(x); {
		case c == 0:
			return a64.Csel, zr
		case c == 1:
			return a64.Csinc, zr
		case c == t.Mask():
			return a64.Csinv, zr
		case alsoConst && other != 0 && c == other+1:
			return a64.Csinc, x
		}
	}
	inst, _ := s.ownedInst(y)
	switch c, isConst := s.f.Scalar(inst.Args[1]); {
	case inst.Op == ssa.Add && isConst && c == 1:
		return a64.Csinc, inst.Args[0]
	case inst.Op == ssa.Xor && isConst && c == t.Mask():
		return a64.Csinv, inst.Args[0]
	case inst.Op == ssa.Sub && s.IsZero(inst.Args[0]):
		return a64.Csneg, inst.Args[1]
	}
	return a64.Csel, s.Narrowed(y, t.Size())
}

// bound selects an ssa.Bound, which traps unless an index is below a limit. The result is the index
// if it is, and else zero, in case the processor runs on past a mispredicted check.
func (s *selector) bound(v ssa.Value, inst *ssa.Inst) {
	index := inst.Args[0]
	size := inst.Type.Size()
	if s.IsNeeded(v) {
		s.Need(index) // the select reads it, so the comparison must not absorb it
	}
	below := s.compareIntegers(ssa.LtU, size, index, inst.Args[1])
	s.trapIf(onFlags(below.Not()), inst.TrapCode())
	if s.IsNeeded(v) {
		s.put(a64.Csel, size, v, index, zr, a64.When(below))
	}
}
