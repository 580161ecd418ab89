package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// The functions here select an instruction that sets the flags, and return the condition that the
// user must test.
//
// A comparison is selected again for each user in its block. The parameter once says that this is
// the only time. Only then may it absorb its operands or fold a load, which must not be repeated.

// Floats are equal if the zero flag is set and the parity flag, which means unordered, is not.
// These two conditions stand for that pair of tests. Only a branch can use them directly.
const (
	floatEqual x86.Cond = 16 + iota
	floatNotEqual
)

var conditions = [...]x86.Cond{
	ssa.Eq: x86.Equal, ssa.Ne: x86.NotEqual,
	ssa.LtS: x86.Less, ssa.LeS: x86.LessEqual, ssa.GtS: x86.Greater, ssa.GeS: x86.GreaterEqual,
	ssa.LtU: x86.Below, ssa.LeU: x86.BelowEqual, ssa.GtU: x86.Above, ssa.GeU: x86.AboveEqual,
	// Unordered floats set the flags as for Below, so these two are false for a NaN, as they
	// must be. Lt and Le are therefore selected with their operands swapped.
	ssa.Gt: x86.Above, ssa.Ge: x86.AboveEqual,
}

// branchCondition sets the flags, and returns the condition under which v is not zero.
func (s *selector) branchCondition(v ssa.Value) x86.Cond {
	if inst := *s.f.Inst(v); inst.Op.IsComparison() && s.IsLocal(v) {
		return s.compare(&inst, s.IsUsedOnce(v))
	}
	return s.test(v, true)
}

// condition is branchCondition for instructions that read a single condition.
func (s *selector) condition(v ssa.Value) x86.Cond {
	cond := s.branchCondition(v)
	if cond < floatEqual {
		return cond
	}
	holds := s.Temp(ssa.I32)
	s.setOnCondition(holds, cond)
	return s.test(holds, false)
}

// test sets the flags, and returns the condition under which x is not zero.
func (s *selector) test(x ssa.Value, once bool) x86.Cond {
	if lanes, ok := s.ownedLaneTest(x); ok && once {
		return s.testLanes(&lanes)
	}
	and, ok := s.Owned(x, ssa.And)
	if !ok || !once {
		return s.compareWithImm(ssa.Ne, x, 0, once)
	}
	size := and.Type.Size()
	if imm, ok := s.immediate(and.Args[1]); ok {
		src, size := s.comparand(and.Args[0], uint64(imm), true)
		if src.Value != ssa.None && imm>>8 == 0 { // testing the low byte has a shorter encoding
			size = 1
		}
		s.op(x86.TestImm, size).RM(src).Imm(imm)
	} else {
		src := s.operand(and.Args[1], size)
		s.op(x86.Test, size).In(inReg, and.Args[0]).RM(src)
	}
	return x86.NotEqual
}

// comparand returns x as an operand, and the size at which to compare it with c. If x is a load of
// one byte and c fits a byte, an unsigned comparison can read that byte from memory.
func (s *selector) comparand(x ssa.Value, c uint64, unsigned bool) (source, int) {
	size := s.f.TypeOf(x).Size()
	if unsigned && c <= 0xff && s.CanFold(x, 1) {
		size = 1
	}
	return s.operand(x, size), size
}

func (s *selector) compareWithImm(op ssa.Op, x ssa.Value, imm int64, once bool) x86.Cond {
	cond := conditions[op]
	src := anywhere(x)
	size := s.f.TypeOf(x).Size()
	if once {
		unsigned := cond < x86.Less // or a test of equality
		src, size = s.comparand(x, uint64(imm), unsigned)
	}
	s.op(x86.CmpImm, size).RM(src).Imm(imm)
	return cond
}

// compare sets the flags, and returns the condition under which the comparison inst holds.
func (s *selector) compare(inst *ssa.Inst, once bool) x86.Cond {
	op := inst.Op
	x, y := inst.Args[0], inst.Args[1]
	size := inst.Shape.Size()
	if inst.Shape.IsFloat() {
		return s.compareFloats(inst, once)
	}
	if imm, ok := s.immediate(y); ok {
		switch {
		case imm == 0 && op == ssa.Ne:
			return s.test(x, once)
		case imm == 0 && op == ssa.Eq:
			return s.test(x, once).Not()
		}
		return s.compareWithImm(op, x, imm, once)
	}
	src := anywhere(y)
	if once {
		if s.CanFold(x, size) && !s.CanFold(y, size) {
			op, x, y = op.Swapped(), y, x
		}
		src = s.operand(y, size)
	}
	s.op(x86.Cmp, size).In(inReg, s.Narrowed(x, size)).RM(src)
	return conditions[op]
}

func (s *selector) compareFloats(inst *ssa.Inst, once bool) x86.Cond {
	op := inst.Op
	x, y := inst.Args[0], inst.Args[1]
	if op == ssa.Lt || op == ssa.Le {
		op, x, y = op.Swapped(), y, x
	}
	src := anywhere(y)
	if once {
		src = s.operand(y, inst.Shape.Size())
	}
	s.op(flagCompares[inst.Shape], 4).In(inReg, x).RM(src)
	switch op {
	case ssa.Eq:
		return floatEqual
	case ssa.Ne:
		return floatNotEqual
	}
	return conditions[op]
}

// setOnCondition makes v 1 if cond holds, and else 0.
func (s *selector) setOnCondition(v ssa.Value, cond x86.Cond) {
	if cond < floatEqual {
		s.op(opSet, 4).Def(v).When(uint8(cond))
		return
	}
	// Equal is "zero and ordered", and not equal is "not zero or unordered".
	zero, parity := x86.Equal, x86.NoParity
	join := x86.And
	if cond == floatNotEqual {
		zero = zero.Not()
		parity = parity.Not()
		join = x86.Or
	}
	a := s.Temp(ssa.I32)
	b := s.Temp(ssa.I32)
	s.setOnCondition(a, zero)
	s.setOnCondition(b, parity)
	s.op(join, 4).Tied(inReg, v, a).RM(anywhere(b)).Flag(mach.Commutes)
}

// choose selects an ssa.Select: the result starts as the second choice, and a conditional move
// replaces it with the first.
func (s *selector) choose(v ssa.Value, inst *ssa.Inst) {
	if s.chooseByFloats(v, inst) {
		return
	}
	cond := s.condition(inst.Args[0])
	op := x86.Cmov
	if mach.ClassOf(inst.Type) == mach.Vector {
		op = opMoveIf
	}
	s.op(op, inst.Type.Size()).Tied(inReg, v, inst.Args[2]).RM(anywhere(inst.Args[1])).When(uint8(cond)).Flag(mach.Commutes)
}

func (s *selector) trapIf(cond x86.Cond, code trap.Code) {
	s.op(opTrapIf, 0).When(uint8(cond)).Imm(int64(code))
}

// bound selects an ssa.Bound, which traps unless an index is below a limit. The comparison sets the
// carry flag exactly if it is, so the index is then masked with that flag. That makes it zero if
// the processor runs on past a mispredicted check.
func (s *selector) bound(v ssa.Value, inst *ssa.Inst) {
	index := inst.Args[0]
	size := inst.Type.Size()
	if imm, ok := s.immediate(inst.Args[1]); ok {
		s.op(x86.CmpImm, size).RM(anywhere(index)).Imm(imm)
	} else {
		limit := s.operand(inst.Args[1], size)
		s.op(x86.Cmp, size).In(inReg, index).RM(limit)
	}
	s.trapIf(x86.AboveEqual, inst.TrapCode())
	if s.IsNeeded(v) {
		mask := s.Temp(inst.Type)
		s.op(opMask, size).Def(mask).When(uint8(x86.Below))
		s.op(x86.And, size).Tied(inReg, v, mask).RM(anywhere(index)).Flag(mach.Commutes)
	}
}
