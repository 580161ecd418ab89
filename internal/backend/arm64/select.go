package arm64

import (
	a64 "github.com/tamarack/tamarack/internal/asm/arm64"
	"github.com/tamarack/tamarack/internal/backend/codegen"
	"github.com/tamarack/tamarack/internal/cfg"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/mach"
)

// A selector picks A64 instructions.
type selector struct {
	codegen.Selector
	f     *ir.Func
	lse   bool
	calls bool // the function makes a call that returns to it

	edges   []edge // by store; found when the first is met
	extents cfg.Extents
}

func (s *selector) run(convention *mach.Convention, m *mach.Func, f *ir.Func, leavesInstance func(*ir.Inst) bool) {
	s.f, s.calls, s.edges = f, false, s.edges[:0]
	s.Run(s, convention, m, f, leavesInstance)
}

// Pick implements codegen.Picker.
func (s *selector) Pick(v ir.Value, inst *ir.Inst) {
	switch op := inst.Op; {
	case op == ir.Branch:
		s.branch(opBranch, s.predicateOf(inst.Args[0]))
	case op == ir.Switch:
		s.jumpTable(inst)
	case op.Class() == ir.ClassFrame:
		s.objectOnly(v, inst)
	case op == ir.Select:
		s.choose(v, inst)
	case op == ir.TrapIf:
		s.trapIf(s.predicateOf(inst.Args[0]), inst.TrapCode())
	case op == ir.YieldIf:
		s.branch(opYieldIf, s.predicateOf(inst.Args[0]))
	case op == ir.Bound:
		s.bound(v, inst)
	case op == ir.SymbolAddress:
		s.Start(uint16(opSymbol), 8).Def(v).Inst().Disp = int32(inst.Index())
	case op.IsComparison() && inst.Type == ir.I32:
		s.set(v, s.compare(inst))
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

// jumpTable clamps the index without a branch, so that it holds under speculation.
func (s *selector) jumpTable(inst *ir.Inst) {
	index := inst.Args[0]
	last, clamp := s.LastCase(inst)
	if clamp {
		limit := s.f.Const(ir.I32, last)
		index = s.compute(ir.I32, a64.Csel, 4, index, s.orZero(limit), a64.When(s.compareIntegers(ir.LtU, 4, index, limit)))
	}
	s.put(opSwitch, 8, ir.None, index, ir.None, 0).Inst().Disp = int32(last + 1)
}

// PickLoad implements codegen.Picker.
func (s *selector) PickLoad(v ir.Value, from mach.Loc) {
	t := s.f.TypeOf(v)
	s.Start(uint16(loads[mach.ClassOf(t)]), t.Size()).Def(v).At(codegen.InRM, from)
}

// PickWrap implements codegen.Picker.
func (s *selector) PickWrap(v, x ir.Value) { s.put(a64.Orr, 4, v, zr, x, 0) }

// FinishCall implements codegen.Picker.
func (s *selector) FinishCall(b codegen.Builder, callee ir.Value, _ *mach.Passing) {
	if s.calls = s.calls || b.Inst().Op == codegen.OpCall; callee != ir.None {
		b.FixedUse(callee, calleeReg.Loc())
	}
}
