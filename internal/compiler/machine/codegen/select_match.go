package codegen

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// These are the questions that a target asks about an operand while it matches patterns.
//
// An operand is local if it is computed in the block being selected, and owned if it is local and
// the instruction being selected is its only user. Absorbing an owned operand duplicates no work. A
// load is folded when its user performs it. That must be recorded, because a load may trap, and so
// would otherwise get code even if nothing needed its value.

// Need marks v as needed, and returns the value whose register holds it. That is another value if v
// is a conversion that changes no bits.
func (s *Selector) Need(v ssa.Value) ssa.Value {
	for s.isFree(s.f.Inst(v)) {
		v = s.f.Insts[v].Args[0]
	}
	if int(v) < len(s.values) {
		s.values[v].needed = true
	}
	return v
}

// isFree reports whether inst leaves the bits in its operand's register as they are. A 32-bit value
// always has zeros above it, so extending it with zeros is free.
func (s *Selector) isFree(inst *ssa.Inst) bool {
	return inst.Op == ssa.ExtendI32U || inst.Op == ssa.Reinterpret && s.f.TypeOf(inst.Args[0]) == ssa.Ref
}

// IsNeeded reports whether anything selected so far reads v.
func (s *Selector) IsNeeded(v ssa.Value) bool { return s.values[v].needed }

// IsUsedOnce reports whether v has a single use.
func (s *Selector) IsUsedOnce(v ssa.Value) bool { return s.values[v].uses == 1 }

// IsLocal reports whether v is computed in the block being selected.
func (s *Selector) IsLocal(v ssa.Value) bool {
	return int(v) < len(s.values) && s.values[v].block == s.values[s.root].block
}

// Owned returns v's instruction if it is an op that the instruction being selected owns, and so may
// absorb.
//
// A comparison is selected again for each of its users. If one of those has read v from a register,
// v is needed, and no longer counts as owned.
func (s *Selector) Owned(v ssa.Value, op ssa.Op) (ssa.Inst, bool) {
	if inst := s.f.Inst(v); inst.Op == op && s.IsLocal(v) && s.values[v].uses == 1 && !s.values[v].needed {
		return *inst, true
	}
	return ssa.Inst{}, false
}

// CanFold reports whether v is an owned load of size bytes, with no effect between it and its user.
func (s *Selector) CanFold(v ssa.Value, size int) bool {
	load, ok := s.Owned(v, ssa.Load)
	return ok && load.Shape.Size() == size && s.values[v].epoch == s.values[s.root].epoch
}

// Fold records that the load v is performed by its user.
func (s *Selector) Fold(v ssa.Value) { s.values[v].folded = true }

// Low returns a value whose low 32 bits are those of v, for a user that ignores the others.
func (s *Selector) Low(v ssa.Value) ssa.Value {
	if wrap, ok := s.Owned(v, ssa.WrapI64); ok {
		return wrap.Args[0]
	}
	return v
}

// Narrowed returns x as an operand of an operation of the given size.
func (s *Selector) Narrowed(x ssa.Value, size int) ssa.Value {
	if size == 4 {
		return s.Low(x)
	}
	return x
}

// IsZero reports whether v is a scalar constant with no bit set.
func (s *Selector) IsZero(v ssa.Value) bool {
	bits, ok := s.f.Scalar(v)
	return ok && bits == 0
}

// IsInteger reports whether inst works on general registers alone.
func (s *Selector) IsInteger(inst *ssa.Inst) bool {
	return mach.ClassOf(inst.Type) == mach.Integer && mach.ClassOf(s.f.TypeOf(inst.Args[0])) == mach.Integer
}

// OwnedLane reports whether x is an owned extraction of a lane of at least size bytes. If so, it
// returns the vector and the lane's offset in bytes, so that the user can read it from there.
func (s *Selector) OwnedLane(x ssa.Value, size int) (vector ssa.Value, offset int, ok bool) {
	op := s.f.Insts[x].Op
	extract, ok := s.Owned(x, op)
	if !ok || !op.Has(ssa.ExtractsLane) || extract.Shape.Lane().Size() < size {
		return ssa.None, 0, false
	}
	return extract.Args[0], int(extract.Imm) * extract.Shape.Lane().Size(), true
}
