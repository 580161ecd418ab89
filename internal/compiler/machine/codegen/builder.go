package codegen

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// The values of mach.Inst.Op that mean the same on every target. A target's own are lower.
const (
	OpEntry  = 0xff00 + iota // defines the parameters that come in registers
	OpCaught                 // defines the exception at a handler
	OpCall                   // see CallKind
	OpTailCall
	OpReturn
	OpJump
	OpTrap // Imm is the trap.Code
)

// The Field of an operand says where it goes in the encoding.
const (
	Implicit      uint8 = iota // not encoded: a fixed register, or the source of a tied result
	InReg                      // the result, or the register that is stored
	InRM                       // an operand that may be a register or on the stack, as in x86's r/m field
	InBase                     // the base of an address
	InIndex                    // the index of an address
	FirstOwnField              // from here on they are the target's
)

// A Source is what goes into the RM field: a value, or memory.
type Source struct {
	Value      ssa.Value // None for memory
	Constraint mach.Constraint
	Address
}

// An Address is Base + Index<<Scale + Disp. Base and Index may be ssa.None.
type Address struct {
	Base, Index ssa.Value
	Pinned      mach.Reg // if not zero, a pinned register that takes the place of Base
	Local       bool     // the address is just Disp, in the frame's area for ssa.StackSlots
	Scale       uint8
	Disp        int32
	Faults      bool    // see mach.Faults
	Wraps       bool    // see mach.Wraps
	Pos         ssa.Pos // of the access, at which a fault is reported
}

// A Builder adds operands to the latest instruction. Definitions must come first, then the source
// of a tied one, then the other uses. An instruction's operands are contiguous, so any operand that
// needs instructions of its own must be computed before Start.
type Builder struct{ s *Selector }

// Start starts an instruction whose integer operands have the given size.
func (s *Selector) Start(op uint16, size int) Builder {
	at := uint32(len(s.Operands))
	s.Insts = append(s.Insts, mach.Inst{Op: op, Size: uint8(size), Pos: s.pos, Operands: mach.Range{Start: at, End: at}})
	return Builder{s}
}

// Inst returns the instruction.
func (b Builder) Inst() *mach.Inst { return &b.s.Insts[len(b.s.Insts)-1] }

// Add adds an operand.
func (b Builder) Add(op mach.Operand) Builder {
	b.s.Operands = append(b.s.Operands, op)
	b.Inst().Operands.End++
	return b
}

// Flag adds properties.
func (b Builder) Flag(flags mach.Flags) Builder {
	b.Inst().Flags |= flags
	return b
}

// Def makes v the result, in the reg field.
func (b Builder) Def(v ssa.Value) Builder { return b.DefIn(InReg, v) }

// DefIn makes v a result, in the given field.
func (b Builder) DefIn(field uint8, v ssa.Value) Builder {
	return b.Add(mach.Operand{Value: v, Role: mach.Def, Field: field})
}

// Tied makes v a result, in the given field, that starts as a copy of from and is updated in place.
func (b Builder) Tied(field uint8, v, from ssa.Value) Builder {
	return b.Add(mach.Operand{Value: v, Role: mach.Def, Constraint: mach.Tied, Field: field}).Use(Implicit, from, mach.Anywhere)
}

// Use puts v into a field.
func (b Builder) Use(field uint8, v ssa.Value, constraint mach.Constraint) Builder {
	return b.Add(mach.Operand{Value: b.s.Need(v), Constraint: constraint, Field: field})
}

// In puts v, in a register, into a field.
func (b Builder) In(field uint8, v ssa.Value) Builder { return b.Use(field, v, mach.InReg) }

// FixedDef makes v a result in a given place.
func (b Builder) FixedDef(v ssa.Value, loc mach.Loc) Builder {
	return b.Flag(mach.HasFixed).Add(mach.Operand{Value: v, Loc: loc, Role: mach.Def, Constraint: mach.Fixed})
}

// FixedUse makes v an operand that must be in a given place.
func (b Builder) FixedUse(v ssa.Value, loc mach.Loc) Builder {
	return b.Flag(mach.HasFixed).Add(mach.Operand{Value: b.s.Need(v), Loc: loc, Constraint: mach.Fixed})
}

// At puts a place that the allocator does not manage, such as a pinned register, into a field.
func (b Builder) At(field uint8, loc mach.Loc) Builder {
	return b.Add(mach.Operand{Loc: loc, Field: field})
}

// RM puts src into the RM field.
func (b Builder) RM(src Source) Builder {
	if src.Value != ssa.None {
		return b.Use(InRM, src.Value, src.Constraint)
	}
	return b.Mem(src.Address)
}

// Mem adds an address.
func (b Builder) Mem(a Address) Builder {
	if a.Local {
		return b.At(InRM, mach.At(mach.Local, uint32(a.Disp)))
	}
	if a.Pinned != 0 {
		b.At(InBase, a.Pinned.Loc())
	} else if a.Base != ssa.None {
		b.In(InBase, a.Base)
	}
	if a.Index != ssa.None {
		b.In(InIndex, a.Index)
	}
	inst := b.Inst()
	inst.Scale = a.Scale
	inst.Disp = a.Disp
	if a.Faults {
		inst.Flags |= mach.Faults
		inst.Pos = a.Pos
	}
	if a.Wraps {
		inst.Flags |= mach.Wraps
	}
	return b
}

// Imm sets the immediate.
func (b Builder) Imm(imm int64) Builder {
	b.Inst().Imm = imm
	return b
}

// When makes the instruction depend on a condition of the flags.
func (b Builder) When(cond uint8) Builder {
	b.Inst().Cond = cond
	return b.Flag(mach.ReadsFlags)
}
