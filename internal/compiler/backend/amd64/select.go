package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A selector picks x86-64 instructions.
type selector struct {
	segment bool // see SegmentTarget
	codegen.Selector
	f    *ssa.Func
	wide ssa.Type // the width of the operation being selected, or Void if it is not wide
}

// Pick implements codegen.Picker.
func (s *selector) Pick(v ssa.Value, inst *ssa.Inst) {
	switch op := inst.Op; {
	case op == ssa.Branch:
		cond := s.branchCondition(inst.Args[0])
		s.op(opBranch, 0).When(uint8(cond))
	case op == ssa.Switch:
		s.jumpTable(inst)
	case op.Class() == ssa.ClassFrame:
		s.objectOnly(v, inst)
	case op == ssa.Select:
		s.choose(v, inst)
	case op == ssa.TrapIf:
		s.trapIf(s.condition(inst.Args[0]), inst.TrapCode())
	case op == ssa.YieldIf:
		cond := s.condition(inst.Args[0])
		s.op(opYieldIf, 0).When(uint8(cond))
	case op == ssa.YieldFlag:
		s.op(opYieldFlag, 8).Def(v)
	case op == ssa.Bound:
		s.bound(v, inst)
	case op == ssa.SymbolAddress:
		s.op(opSymbol, 8).Def(v).Imm(int64(inst.Index()))
	case op.IsComparison() && inst.Type == ssa.I32:
		s.setOnCondition(v, s.compare(inst, true))
	case op.Class() == ssa.ClassAccess, op == ssa.AtomicFence:
		s.access(v, inst)
	case inst.Type.IsWide(), s.f.TypeOf(inst.Args[0]).IsWide():
		s.wideVector(v, inst)
	case s.IsInteger(inst):
		s.integer(v, inst)
	case inst.Shape.IsVector():
		s.vector(v, inst)
	default:
		s.float(v, inst)
	}
}

// operand returns v for an instruction that reads size bytes from its RM. If v is a load that can
// be folded, it folds it and returns its address, so the result must be used. Only a load of
// exactly that size qualifies, since the bytes beyond it may not exist.
func (s *selector) operand(v ssa.Value, size int) source {
	if s.CanFold(v, size) {
		s.Fold(v)
		return source{Address: s.addressOf(s.f.Inst(v))}
	}
	if size < 8 {
		v = s.Low(v)
	}
	return anywhere(v)
}

// anywhere returns v for an RM that may be a register, a slot or a constant.
// Reading beyond the value is harmless there.
func anywhere(v ssa.Value) source { return source{Value: v, Constraint: mach.Anywhere} }

// register returns v for an RM that must be a register.
func register(v ssa.Value) source { return source{Value: v} }

// immediate returns v if it is a constant that an instruction can hold.
func (s *selector) immediate(v ssa.Value) (int64, bool) {
	bits, ok := s.f.Scalar(v)
	if !ok {
		return 0, false
	}
	imm := s.f.TypeOf(v).Signed(bits)
	return imm, imm == int64(int32(imm))
}
