package arm64

import (
	"math"

	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/ssa"
)

// addressOf returns the address that a memory access names, whether or not one
// instruction can hold it: see emit_address.go. An address that Wraps takes the low
// half of its index. After lowering, an access to linear memory 0 adds memoryReg,
// and every offset fits 31 bits. The context is only ever the base of an address.
func (s *selector) addressOf(access *ssa.Inst) codegen.Address {
	a := codegen.Address{Disp: int32(access.Imm), Faults: ssa.CanFault(access.Space()), Pos: access.Pos}
	x := access.Args[0]
	if access.Space() == ssa.FirstMemory {
		a.Pinned = memoryReg
		s.addTerm(&a, x, access)
		return a
	}
	switch inst := s.f.Inst(x); {
	case inst.Op == ssa.Context:
		a.Pinned = contextReg
	case inst.Op == ssa.StackSlot && access.Imm < inst.Imm:
		a.Local = true
		a.Disp += int32(s.SlotOffsets[x])
	case inst.Op == ssa.HeapAddress, inst.Op == ssa.Add && s.IsLocal(x) && !s.IsNeeded(x):
		a.Base = inst.Args[0]
		s.addTerm(&a, inst.Args[1], access)
	default:
		a.Base = x
	}
	return a
}

// addTerm adds x to the address of an access: to its offset if x is a constant that fits, and
// else as its index.
func (s *selector) addTerm(a *codegen.Address, x ssa.Value, access *ssa.Inst) {
	if bits, ok := s.f.Scalar(x); ok && bits <= math.MaxInt32-access.Imm {
		a.Disp += int32(bits)
	} else {
		s.setIndex(a, x, access.Shape.Size())
	}
}

// setIndex makes x the index of a, for an access of the given size. It absorbs a shift as the
// scale, and a truncation to 32 bits.
func (s *selector) setIndex(a *codegen.Address, x ssa.Value, size int) {
	if shift := s.f.Inst(x); shift.Op == ssa.Shl && s.IsLocal(x) {
		count, isConst := s.f.Scalar(shift.Args[1])
		// An access scales only by its own size. With an offset, a separate addition takes the
		// index, and that has more choice.
		fits := isConst && count <= a64.MaxExtendShift && (1<<count == size || a.Disp != 0)
		// An address has 64 bits, so a 32-bit shift must be known not to overflow.
		if fits && (shift.Type == ssa.I64 || s.f.UpperBound(shift.Args[0]) <= math.MaxUint32>>count) {
			x = shift.Args[0]
			a.Scale = uint8(count)
		}
	}
	if wrap := s.f.Inst(x); wrap.Op == ssa.WrapI64 && s.IsLocal(x) {
		x = wrap.Args[0]
		a.Wraps = true
	}
	a.Index = x
}
