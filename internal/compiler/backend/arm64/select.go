package arm64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// A selector picks A64 instructions.
type selector struct {
	codegen.Selector
	f     *ssa.Func
	lse   bool
	calls bool // the function makes a call that returns to it

	edges   []edge // by value, for stores; empty until edgeOf first needs it
	extents cfg.Extents
}

func (s *selector) run(convention *mach.Convention, m *mach.Func, f *ssa.Func, leavesInstance func(*ssa.Inst) bool) {
	s.f = f
	s.calls = false
	s.edges = s.edges[:0]
	s.Run(s, convention, m, f, leavesInstance)
}

// Pick implements codegen.Picker.
func (s *selector) Pick(v ssa.Value, inst *ssa.Inst) {
	switch op := inst.Op; {
	case op == ssa.Branch:
		s.branch(opBranch, s.predicateOf(inst.Args[0]))
	case op == ssa.Switch:
		s.jumpTable(inst)
	case op.Class() == ssa.ClassFrame:
		s.objectOnly(v, inst)
	case op == ssa.Select:
		s.choose(v, inst)
	case op == ssa.TrapIf:
		s.trapIf(s.predicateOf(inst.Args[0]), inst.TrapCode())
	case op == ssa.YieldIf:
		s.branch(opYieldIf, s.predicateOf(inst.Args[0]))
	case op == ssa.YieldFlag:
		s.Start(uint16(opYieldFlag), 8).Def(v)
	case op == ssa.Bound:
		s.bound(v, inst)
	case op == ssa.SymbolAddress:
		s.Start(uint16(opSymbol), 8).Def(v).Inst().Disp = int32(inst.Index())
	case op.IsComparison() && inst.Type == ssa.I32:
		s.set(v, s.compare(inst))
	case op.Class() == ssa.ClassAccess, op == ssa.AtomicFence:
		s.access(v, inst)
	case s.IsInteger(inst):
		s.integer(v, inst)
	case inst.Shape.IsVector():
		s.vector(v, inst)
	default:
		s.float(v, inst)
	}
}

// jumpTable selects a Switch. It clamps the index to the default case with a conditional select, so
// that the bound holds under speculation too.
func (s *selector) jumpTable(inst *ssa.Inst) {
	index := inst.Args[0]
	last, clamp := s.LastCase(inst)
	if clamp {
		limit := s.f.Const(ssa.I32, last)
		below := s.compareIntegers(ssa.LtU, 4, index, limit)
		index = s.compute(ssa.I32, a64.Csel, 4, index, s.orZero(limit), a64.When(below))
	}
	s.put(opSwitch, 8, ssa.None, index, ssa.None, 0).Inst().Disp = int32(last + 1)
}

// PickLoad implements codegen.Picker.
func (s *selector) PickLoad(v ssa.Value, from mach.Loc) {
	t := s.f.TypeOf(v)
	s.Start(uint16(loads[mach.ClassOf(t)]), t.Size()).Def(v).At(codegen.InRM, from)
}

// PickWrap implements codegen.Picker.
func (s *selector) PickWrap(v, x ssa.Value) { s.put(a64.Orr, 4, v, zr, x, 0) }

// FinishCall implements codegen.Picker.
func (s *selector) FinishCall(b codegen.Builder, callee ssa.Value, _ *mach.Passing) {
	if b.Inst().Op == codegen.OpCall {
		s.calls = true
	}
	if callee != ssa.None {
		b.FixedUse(callee, calleeReg.Loc())
	}
}
