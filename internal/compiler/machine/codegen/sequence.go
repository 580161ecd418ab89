package codegen

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A sequence is several machine instructions for one IR instruction. A target writes it as steps
// that each define a temporary, and then has Rename give the last one the IR's value.

// Rename makes the latest instruction define v in place of the temporary x. It reports false if x
// is not a temporary that this instruction defines. The caller must then copy x to v.
func (s *Selector) Rename(v, x ssa.Value) bool {
	isTemporary := s.f.Insts[x].Op == ssa.Invalid
	if len(s.Insts) == 0 || !isTemporary {
		return false
	}
	latest := &s.Insts[len(s.Insts)-1]
	result := &s.OperandsOf(latest)[0]
	if result.Value != x || result.Role != mach.Def {
		return false
	}
	result.Value = v
	if int(x) == len(s.f.Insts)-1 { // nothing refers to x now, so its number can be reused
		s.f.Insts = s.f.Insts[:x]
	}
	return true
}

// Temp returns a new value, for an instruction to define.
func (s *Selector) Temp(t ssa.Type) ssa.Value { return s.f.Add(ssa.Inst{Type: t}) }
