package amd64

import (
	x86 "github.com/tamarack/tamarack/internal/asm/amd64"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/mach"
)

// A mach.Inst's Op is an x86.Op or one of these, which emit.go expands.
const (
	opEntry      = x86.NumOps + iota // defines the parameters that come in registers
	opCaught                         // defines the exception at a handler
	opCopy                           // only the copy that its tied result implies
	opSet                            // Cond as 0 or 1
	opMask                           // the carry flag in every bit
	opMoveIf                         // Cmov for vector registers
	opTrapIf                         // Imm is the trap.Code
	opDivide                         // Imm is the ir.Op
	opAtomicLoop                     // Imm is the x86.Op to apply
	opFence
	opSymbol        // Imm is the object.Symbol
	opTable         // the address of the block's jump table
	opAboveOutgoing // the address just above the outgoing area
	opCall          // see callKind
	opTailCall
	opReturn
	opJump
	opBranch
	opSwitch
	opTrap
)

// The Field of an operand says where it goes in the encoding.
const (
	implicit uint8 = iota // the instruction knows, or it is the source of a tied result
	inReg
	inV
	inRM
	inBase
	inIndex
	inImm // the register in the upper half of the immediate
)

// A source is what goes into the RM field: a value, or memory.
type source struct {
	value      ir.Value // None for memory
	constraint mach.Constraint
	address
}

// An address is a sum of registers and a displacement.
type address struct {
	base, index ir.Value
	pinned      mach.Reg // in place of base, if not zero
	local       bool     // the address is disp in the area for stack slots
	scale       uint8
	disp        int32
	faults      bool
	pos         ir.Pos
}

// A builder adds operands to the latest instruction: definitions first, and then
// the source of a tied one. Nothing else may be emitted until it is complete, so
// sources are worked out beforehand.
type builder struct{ s *selector }

// op starts an instruction whose integer operands have the given size.
func (s *selector) op(op x86.Op, size int) builder {
	at := uint32(len(s.Operands))
	s.Insts = append(s.Insts, mach.Inst{Op: uint16(op), Size: uint8(size), Pos: s.pos, Operands: mach.Range{Start: at, End: at}})
	return builder{s}
}

func (b builder) inst() *mach.Inst { return &b.s.Insts[len(b.s.Insts)-1] }

func (b builder) add(op mach.Operand) builder {
	b.s.Operands = append(b.s.Operands, op)
	b.inst().Operands.End++
	return b
}

func (b builder) flag(flags mach.Flags) builder {
	b.inst().Flags |= flags
	return b
}

// def makes v the result, in the reg field.
func (b builder) def(v ir.Value) builder { return b.defIn(inReg, v) }

func (b builder) defIn(field uint8, v ir.Value) builder {
	return b.add(mach.Operand{Value: v, Role: mach.Def, Field: field})
}

// tied makes v, in the given field, a copy of from that the instruction updates.
func (b builder) tied(field uint8, v, from ir.Value) builder {
	return b.add(mach.Operand{Value: v, Role: mach.Def, Constraint: mach.Tied, Field: field}).use(implicit, from, mach.Anywhere)
}

func (b builder) use(field uint8, v ir.Value, constraint mach.Constraint) builder {
	return b.add(mach.Operand{Value: b.s.need(v), Constraint: constraint, Field: field})
}

// in puts v, in a register, into a field.
func (b builder) in(field uint8, v ir.Value) builder { return b.use(field, v, mach.InReg) }

func (b builder) fixedDef(v ir.Value, loc mach.Loc) builder {
	return b.flag(mach.HasFixed).add(mach.Operand{Value: v, Loc: loc, Role: mach.Def, Constraint: mach.Fixed})
}

func (b builder) fixedUse(v ir.Value, loc mach.Loc) builder {
	return b.flag(mach.HasFixed).add(mach.Operand{Value: b.s.need(v), Loc: loc, Constraint: mach.Fixed})
}

// at puts a place that is not allocated into a field.
func (b builder) at(field uint8, loc mach.Loc) builder {
	return b.add(mach.Operand{Loc: loc, Field: field})
}

func (b builder) rm(src source) builder {
	if src.value != ir.None {
		return b.use(inRM, src.value, src.constraint)
	}
	return b.mem(src.address)
}

func (b builder) mem(a address) builder {
	if a.local {
		return b.at(inRM, mach.At(mach.Local, uint32(a.disp)))
	}
	if a.pinned != 0 {
		b.at(inBase, a.pinned.Loc())
	} else if a.base != ir.None {
		b.in(inBase, a.base)
	}
	if a.index != ir.None {
		b.in(inIndex, a.index)
	}
	inst := b.inst()
	if inst.Scale, inst.Disp = a.scale, a.disp; a.faults {
		inst.Flags, inst.Pos = inst.Flags|mach.Faults, a.pos
	}
	return b
}

func (b builder) imm(imm int64) builder {
	b.inst().Imm = imm
	return b
}

// when makes the instruction depend on a condition of the flags.
func (b builder) when(cond x86.Cond) builder {
	b.inst().Cond = uint8(cond)
	return b.flag(mach.ReadsFlags)
}
