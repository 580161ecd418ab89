package arm64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A mach.Inst's Op is an a64.Op, one of codegen's or one of these, which emit.go
// expands. Its Imm holds the fields of the encoding that are no allocated registers.
const (
	opCopy          = a64.NumOps + iota // only the copy that its tied result implies
	opBranch                            // the fields are an a64.Test
	opTrapIf                            // likewise, and Disp is the trap.Code
	opYieldIf                           // the fields are an a64.Test
	opYieldFlag                         // see ssa.YieldFlag
	opSwitch                            // Disp is the number of entries
	opExclusive                         // an atomic update as a loop; Cond is the ssa.Op, from ssa.AtomicAdd on
	opSymbol                            // Disp is the machcode.Symbol
	opAboveOutgoing                     // the address just above the outgoing area
	opAddress                           // of its place on the stack
)

// The fields of the encoding, besides those of an address.
const (
	inD = codegen.InReg
	inN = codegen.FirstOwnField + iota - 1
	inM
	inA
	numFields
)

// fieldShifts holds the lowest bit of each.
var fieldShifts = [numFields]uint8{inN: 5, inM: 16, inA: 10}

// zr stands, as an operand, for register 31: zero or, for some, the stack pointer.
const zr = ^ssa.Value(0)

// put selects an instruction. Operands that it lacks are ssa.None.
func (s *selector) put(op a64.Op, size int, d, n, m ssa.Value, fields a64.Word) codegen.Builder {
	b := s.Start(uint16(op), size).Imm(int64(fields))
	if d == zr {
		in(b, inD, zr)
	} else if d != ssa.None {
		b.Def(d)
	}
	return in(in(b, inN, n), inM, m)
}

func in(b codegen.Builder, field uint8, v ssa.Value) codegen.Builder {
	if v == zr {
		b.Inst().Imm |= int64(a64.ZR) << fieldShifts[field]
	} else if v != ssa.None {
		b.In(field, v)
	}
	return b
}

// Sequences are written as expressions. These two select one instruction and return
// its result, and define names the last one.

func (s *selector) compute(t ssa.Type, op a64.Op, size int, n, m ssa.Value, fields a64.Word) ssa.Value {
	result := s.Temp(t)
	s.put(op, size, result, n, m, fields)
	return result
}

// update is for an instruction that changes its result's register, which starts as old.
func (s *selector) update(old ssa.Value, op a64.Op, size int, n, m ssa.Value, fields a64.Word) ssa.Value {
	result := s.Temp(s.f.TypeOf(old))
	in(in(s.Start(uint16(op), size).Imm(int64(fields)).Tied(inD, result, old), inN, n), inM, m)
	return result
}

func (s *selector) define(v, x ssa.Value) {
	if !s.Rename(v, x) {
		s.Start(uint16(opCopy), 0).Tied(inD, v, x)
	}
}

// orZero returns zr if x is the scalar zero, for a field in which that is what it means.
func (s *selector) orZero(x ssa.Value) ssa.Value {
	if s.IsZero(x) {
		return zr
	}
	return x
}

// ownedInst is Owned for any operation whose Args are its operands. If it fails, the
// instruction is all zeros.
func (s *selector) ownedInst(v ssa.Value) (ssa.Inst, bool) {
	if op := s.f.Insts[v].Op; op.Info().Arity != ssa.List {
		return s.Owned(v, op)
	}
	return ssa.Inst{}, false
}
