package amd64

import (
	"github.com/tamarack/tamarack/internal/backend/codegen"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/mach"
)

// A selector picks x86-64 instructions.
type selector struct {
	segment bool // see SegmentTarget
	codegen.Selector
	f *ir.Func
}

// Pick implements codegen.Picker.
func (s *selector) Pick(v ir.Value, inst *ir.Inst) {
	switch op := inst.Op; {
	case op == ir.Branch:
		cond := s.branchCondition(inst.Args[0])
		s.op(opBranch, 0).When(uint8(cond))
	case op == ir.Switch:
		s.jumpTable(inst)
	case op.Class() == ir.ClassFrame:
		s.objectOnly(v, inst)
	case op == ir.Select:
		s.choose(v, inst)
	case op == ir.TrapIf:
		s.trapIf(s.condition(inst.Args[0]), inst.TrapCode())
	case op == ir.YieldIf:
		cond := s.condition(inst.Args[0])
		s.op(opYieldIf, 0).When(uint8(cond))
	case op == ir.Bound:
		s.bound(v, inst)
	case op == ir.SymbolAddress:
		s.op(opSymbol, 8).Def(v).Imm(int64(inst.Index()))
	case op.IsComparison() && inst.Type == ir.I32:
		s.setOnCondition(v, s.compare(inst, true))
	case op.Class() == ir.ClassAccess, op == ir.AtomicFence:
		s.access(v, inst)
	case s.IsInteger(inst):
		s.integer(v, inst)
	case inst.Shape.IsVector():
		s.vector(v, inst)
	default:
		s.float(v, inst)
	}
}

// operand returns v for an instruction that reads size bytes from its RM. Only a
// load of just that size is folded in: the bytes beyond it may not exist.
func (s *selector) operand(v ir.Value, size int) source {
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
func anywhere(v ir.Value) source { return source{Value: v, Constraint: mach.Anywhere} }

// register returns v for an RM that must be a register.
func register(v ir.Value) source { return source{Value: v} }

// immediate returns v if it is a constant that an instruction can hold.
func (s *selector) immediate(v ir.Value) (int64, bool) {
	bits, ok := s.f.Scalar(v)
	if !ok {
		return 0, false
	}
	imm := s.f.TypeOf(v).Signed(bits)
	return imm, imm == int64(int32(imm))
}
