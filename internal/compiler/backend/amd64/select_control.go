package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/ssa"
)

// jumpTable selects a Switch. It clamps the index to the default case with a conditional move, so
// that the bound holds under speculation too. Each entry is the distance from the table to its
// target.
func (s *selector) jumpTable(inst *ssa.Inst) {
	index := inst.Args[0]
	last, clamp := s.LastCase(inst)
	if clamp {
		clamped := s.Temp(ssa.I32)
		s.op(x86.CmpImm, 4).RM(anywhere(index)).Imm(int64(last))
		s.op(x86.Cmov, 4).Tied(inReg, clamped, s.f.Const(ssa.I32, last)).RM(anywhere(index)).When(uint8(x86.Below))
		index = clamped
	}
	table := s.Temp(ssa.I64)
	distance := s.Temp(ssa.I64)
	target := s.Temp(ssa.I64)
	s.op(opTable, 8).Def(table).Imm(int64(last + 1))
	s.op(x86.Movsx32, 8).Def(distance).Mem(address{Base: table, Index: index, Scale: 2})
	s.op(x86.Add, 8).Tied(inReg, target, distance).RM(anywhere(table)).Flag(mach.Commutes)
	s.op(opSwitch, 8).In(inRM, target)
}

// PickLoad implements codegen.Picker.
func (s *selector) PickLoad(v ssa.Value, from mach.Loc) {
	op := x86.Mov
	t := s.f.TypeOf(v)
	if mach.ClassOf(t) == mach.Vector {
		op = vectorLoads[t.Size()]
	}
	s.op(op, t.Size()).Def(v).At(inRM, from)
}

// PickWrap implements codegen.Picker.
func (s *selector) PickWrap(v, x ssa.Value) { s.op(x86.Mov, 4).Def(v).RM(anywhere(x)) }

// FinishCall implements codegen.Picker.
func (s *selector) FinishCall(b codegen.Builder, callee ssa.Value, passing *mach.Passing) {
	reg := calleeReg
	if s.InC {
		vectors := uint64(0)
		for _, loc := range passing.Params {
			if loc.IsReg() && isVector(loc.Reg()) {
				vectors++
			}
		}
		b.FixedUse(s.f.Const(ssa.I32, vectors), vectorCountReg.Loc())
		reg = cCalleeReg
	}
	if callee != ssa.None {
		b.FixedUse(callee, reg.Loc())
	}
}
