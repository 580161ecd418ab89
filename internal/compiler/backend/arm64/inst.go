package arm64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/ssa"
)

// The Op of a mach.Inst is an a64.Op, one of codegen's, or one of these pseudo-instructions, which
// emit.go expands. Its Imm holds all the fields of the encoding but the allocated registers.
const (
	opCopy          = a64.NumOps + iota // only the copy that its tied result implies
	opBranch                            // takes edge 0 if the a64.Test in its fields holds, and else edge 1
	opTrapIf                            // traps if that test holds; Disp is the trap.Code
	opYieldIf                           // yields to the runtime if that test holds
	opYieldFlag                         // see ssa.YieldFlag
	opSwitch                            // jumps through the block's table; Disp is the number of entries
	opExclusive                         // an atomic update as a loop; Cond is the ssa.Op
	opSymbol                            // the address of the machcode.Symbol in Disp
	opAboveOutgoing                     // the address just above the outgoing area
	opAddress                           // the address of its operand, a place on the stack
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

// zr stands for register 31 where an operand is expected. That reads as zero and discards a result,
// except in the fields where it means the stack pointer.
const zr = ^ssa.Value(0)

// put selects an instruction with the result d, the sources n and m, and any other fields. An
// operand may be zr, or ssa.None if the instruction lacks it.
func (s *selector) put(op a64.Op, size int, d, n, m ssa.Value, fields a64.Word) codegen.Builder {
	b := s.Start(uint16(op), size).Imm(int64(fields))
	if d == zr {
		in(b, inD, zr)
	} else if d != ssa.None {
		b.Def(d)
	}
	in(b, inN, n)
	return in(b, inM, m)
}

// in is Builder.In for an operand that may be zr or ssa.None.
func in(b codegen.Builder, field uint8, v ssa.Value) codegen.Builder {
	if v == zr {
		b.Inst().Imm |= int64(a64.ZR) << fieldShifts[field]
	} else if v != ssa.None {
		b.In(field, v)
	}
	return b
}

// compute is put for one step of a sequence. It returns the result, a new temporary of type t.
func (s *selector) compute(t ssa.Type, op a64.Op, size int, n, m ssa.Value, fields a64.Word) ssa.Value {
	result := s.Temp(t)
	s.put(op, size, result, n, m, fields)
	return result
}

// update is compute for an instruction that also reads its result's register, which starts as old.
func (s *selector) update(old ssa.Value, op a64.Op, size int, n, m ssa.Value, fields a64.Word) ssa.Value {
	result := s.Temp(s.f.TypeOf(old))
	b := s.Start(uint16(op), size).Imm(int64(fields)).Tied(inD, result, old)
	in(b, inN, n)
	in(b, inM, m)
	return result
}

// define makes v the result of the sequence that computed x.
func (s *selector) define(v, x ssa.Value) {
	if !s.Rename(v, x) {
		s.Start(uint16(opCopy), 0).Tied(inD, v, x)
	}
}

// orZero returns zr if x is the scalar zero, and else x. It is for fields in which register 31 is
// zero.
func (s *selector) orZero(x ssa.Value) ssa.Value {
	if s.IsZero(x) {
		return zr
	}
	return x
}

// ownedInst is Owned for any operation with a fixed number of operands. If v is not owned, it
// returns the zero instruction, which matches no pattern.
func (s *selector) ownedInst(v ssa.Value) (ssa.Inst, bool) {
	if op := s.f.Insts[v].Op; op.Info().Arity != ssa.List {
		return s.Owned(v, op)
	}
	return ssa.Inst{}, false
}
