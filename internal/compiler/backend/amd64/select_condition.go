package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// The equality of floats takes two flags. Only a branch reads both at once.
const (
	floatEqual x86.Cond = 16 + iota
	floatNotEqual
)

var conditions = [...]x86.Cond{
	ssa.Eq: x86.Equal, ssa.Ne: x86.NotEqual,
	ssa.LtS: x86.Less, ssa.LeS: x86.LessEqual, ssa.GtS: x86.Greater, ssa.GeS: x86.GreaterEqual,
	ssa.LtU: x86.Below, ssa.LeU: x86.BelowEqual, ssa.GtU: x86.Above, ssa.GeU: x86.AboveEqual,
	// Unordered floats set the flags as for Below.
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

// test sets the flags for whether x is not zero. If once is set, the caller is
// selected only here, and so may take in what it owns.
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
		if src.Value != ssa.None && imm>>8 == 0 {
			size = 1
		}
		s.op(x86.TestImm, size).RM(src).Imm(imm)
	} else {
		src := s.operand(and.Args[1], size)
		s.op(x86.Test, size).In(inReg, and.Args[0]).RM(src)
	}
	return x86.NotEqual
}

// comparand returns x and the size at which to compare it with c, which is that
// of a narrow load if both fit it.
func (s *selector) comparand(x ssa.Value, c uint64, unsigned bool) (source, int) {
	size := s.f.TypeOf(x).Size()
	if unsigned && c <= 0xff && s.CanFold(x, 1) {
		size = 1
	}
	return s.operand(x, size), size
}

func (s *selector) compareWithImm(op ssa.Op, x ssa.Value, imm int64, once bool) x86.Cond {
	cond := conditions[op]
	src, size := anywhere(x), s.f.TypeOf(x).Size()
	if once {
		src, size = s.comparand(x, uint64(imm), cond < x86.Less)
	}
	s.op(x86.CmpImm, size).RM(src).Imm(imm)
	return cond
}

func (s *selector) compare(inst *ssa.Inst, once bool) x86.Cond {
	op, x, y, size := inst.Op, inst.Args[0], inst.Args[1], inst.Shape.Size()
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
	op, x, y, compare := inst.Op, inst.Args[0], inst.Args[1], x86.Vucomiss
	if op == ssa.Lt || op == ssa.Le {
		op, x, y = op.Swapped(), y, x
	}
	if inst.Shape == ssa.F64 {
		compare = x86.Vucomisd
	}
	src := anywhere(y)
	if once {
		src = s.operand(y, inst.Shape.Size())
	}
	s.op(compare, 4).In(inReg, x).RM(src)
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
	first, second, join := x86.Equal, x86.NoParity, x86.And
	if cond == floatNotEqual {
		first, second, join = first.Not(), second.Not(), x86.Or
	}
	a, b := s.Temp(ssa.I32), s.Temp(ssa.I32)
	s.setOnCondition(a, first)
	s.setOnCondition(b, second)
	s.op(join, 4).Tied(inReg, v, a).RM(anywhere(b)).Flag(mach.Commutes)
}

func (s *selector) choose(v ssa.Value, inst *ssa.Inst) {
	if s.chooseByFloats(v, inst) {
		return
	}
	cond, op := s.condition(inst.Args[0]), x86.Cmov
	if mach.ClassOf(inst.Type) == mach.Vector {
		op = opMoveIf
	}
	s.op(op, inst.Type.Size()).Tied(inReg, v, inst.Args[2]).RM(anywhere(inst.Args[1])).When(uint8(cond)).Flag(mach.Commutes)
}

func (s *selector) trapIf(cond x86.Cond, code trap.Code) {
	s.op(opTrapIf, 0).When(uint8(cond)).Imm(int64(code))
}

// bound checks an index, and masks it to zero on the path that was only predicted.
func (s *selector) bound(v ssa.Value, inst *ssa.Inst) {
	index, size := inst.Args[0], inst.Type.Size()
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
