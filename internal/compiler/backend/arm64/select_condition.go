package arm64

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A comparison is computed anew for each user in its block, so flags are never allocated.

// conditions holds, for floats, those that are false when they are unordered, but for Ne.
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

func (s *selector) branch(op a64.Op, p predicate) codegen.Builder {
	return in(s.Start(uint16(op), 0).Imm(int64(p.test)), inD, p.x)
}

func (s *selector) trapIf(p predicate, code trap.Code) {
	s.branch(opTrapIf, p).Inst().Disp = int32(code)
}

// predicateOf returns the predicate that holds if v is not zero.
func (s *selector) predicateOf(v ssa.Value) predicate {
	inst := *s.f.Inst(v)
	if !inst.Op.IsComparison() || !s.IsLocal(v) {
		return s.isSet(v)
	}
	if c, ok := s.f.Scalar(inst.Args[1]); ok && !inst.Shape.IsFloat() {
		negative := predicate{a64.IfClear(int(inst.Shape.Bits() - 1)).Not(), s.Narrowed(inst.Args[0], inst.Shape.Size())}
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
		return predicate{a64.IfZero(8), s.gatherLanes(&inst)}.is(inst.Op == ssa.AllTrue)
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

// isChain reports whether inst joins comparisons of integers that nothing else uses.
func (s *selector) isChain(inst *ssa.Inst, room int) bool {
	if inst.Op != ssa.And && inst.Op != ssa.Or || room == 0 {
		return false
	}
	first, owned := s.ownedInst(inst.Args[0])
	last, alsoOwned := s.ownedInst(inst.Args[1])
	return owned && alsoOwned && last.Op.IsComparison() && last.Shape.IsInt() &&
		(first.Op.IsComparison() || s.isChain(&first, room-1))
}

// chain makes the last comparison only if the ones before leave the outcome open.
func (s *selector) chain(inst *ssa.Inst) a64.Cond {
	last, open := *s.f.Inst(inst.Args[1]), s.condition(inst.Args[0])
	cond, size := conditions[last.Op], last.Shape.Size()
	fields := a64.When(open) | a64.Otherwise(cond.Not())
	if inst.Op == ssa.Or {
		fields = a64.When(open.Not()) | a64.Otherwise(cond)
	}
	x, y := s.Narrowed(last.Args[0], size), last.Args[1]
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

func (s *selector) compare(inst *ssa.Inst) a64.Cond {
	op, x, y, size := inst.Op, inst.Args[0], inst.Args[1], inst.Shape.Size()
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
		if !s.second(y, size, true).isModified() && s.second(x, size, true).isModified() {
			op, x, y = op.Swapped(), y, x
		}
		s.addRegister(zr, comparing, size, x, y)
	}
	return conditions[op]
}

// set makes v 1 if cond holds, and else 0.
func (s *selector) set(v ssa.Value, cond a64.Cond) {
	s.put(a64.Csinc, 4, v, zr, zr, a64.When(cond.Not()))
}

func (s *selector) choose(v ssa.Value, inst *ssa.Inst) {
	cond, size, x, y := s.condition(inst.Args[0]), inst.Type.Size(), inst.Args[1], inst.Args[2]
	switch {
	case inst.Type == ssa.V128:
		mask := s.compute(ssa.I32, a64.Csinv, 4, zr, zr, a64.When(cond.Not()))
		s.define(v, s.bitselect(x, y, s.compute(ssa.V128, a64.Vdup, 4, mask, ssa.None, 0)))
	case inst.Type.IsFloat():
		s.put(a64.Fcsel, size, v, x, y, a64.When(cond))
	default:
		op, other := s.alternative(y, x)
		if swapped, operand := s.alternative(x, y); op == a64.Csel && swapped != a64.Csel {
			op, other, x, cond = swapped, operand, y, cond.Not()
		}
		s.put(op, size, v, s.orZero(s.Narrowed(x, size)), other, a64.When(cond))
	}
}

// alternative returns the select, and its second source, that gives y when its
// condition fails and x when it holds.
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

// bound checks an index, and makes it zero on the path that was only predicted.
func (s *selector) bound(v ssa.Value, inst *ssa.Inst) {
	index, size := inst.Args[0], inst.Type.Size()
	if s.IsNeeded(v) {
		s.Need(index)
	}
	below := s.compareIntegers(ssa.LtU, size, index, inst.Args[1])
	s.trapIf(onFlags(below.Not()), inst.TrapCode())
	if s.IsNeeded(v) {
		s.put(a64.Csel, size, v, index, zr, a64.When(below))
	}
}
