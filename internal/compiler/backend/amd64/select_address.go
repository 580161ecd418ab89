package amd64

import (
	"math"

	"github.com/tamarack/tamarack/internal/ssa"
)

// addressOf returns the address that a memory access names. After lowering, every offset fits 31
// bits, and the context is only ever used as the base of an address.
func (s *selector) addressOf(access *ssa.Inst) address {
	a := address{Disp: int32(access.Imm), Faults: ssa.CanFault(access.Space()), Pos: access.Pos}
	x := access.Args[0]
	if access.Space() == ssa.FirstMemory { // x is relative to memoryReg, or to GS
		if s.segment && access.Imm == 0 && s.setWrapping(&a, x) {
			return a
		}
		a.Pinned = memoryReg
		if bits, ok := s.f.Scalar(x); ok && bits <= math.MaxInt32-access.Imm {
			a.Disp += int32(bits)
		} else {
			s.setIndex(&a, x, true)
		}
		return a
	}
	switch inst := s.f.Inst(x); {
	case inst.Op == ssa.Context:
		a.Pinned = contextReg
	case inst.Op == ssa.StackSlot && access.Imm < inst.Imm:
		a.Local = true
		a.Disp += int32(s.SlotOffsets[x])
	case inst.Op == ssa.Add, inst.Op == ssa.HeapAddress:
		a.Base = inst.Args[0]
		s.setIndex(&a, inst.Args[1], true)
	default:
		a.Base = x
	}
	return a
}

// setWrapping makes a the address x, computed in 32 bits and relative to GS, if that absorbs an
// addition or a truncation. It reports whether it did. An access with an offset cannot use this
// form, since adding the offset must not wrap.
func (s *selector) setWrapping(a *address, x ssa.Value) bool {
	if wrap := s.f.Inst(x); wrap.Op == ssa.WrapI64 && s.IsLocal(x) {
		a.Base = wrap.Args[0]
		a.Wraps = true
		if sum, ok := s.Owned(a.Base, ssa.Add); ok && s.IsUsedOnce(x) {
			s.setTerms(a, &sum)
		}
	} else if sum, ok := s.Owned(x, ssa.Add); ok && sum.Type == ssa.I32 {
		a.Wraps = true
		s.setTerms(a, &sum)
	}
	return a.Wraps
}

// setTerms makes a the low 32 bits of a sum: up to two registers, one of them scaled, and a constant.
func (s *selector) setTerms(a *address, sum *ssa.Inst) {
	x := s.Low(sum.Args[0])
	y := sum.Args[1]
	bits, isConst := s.f.Scalar(y)
	if !isConst {
		s.setSum(a, x, s.Low(y))
		return
	}
	a.Disp = int32(bits)
	if inner, ok := s.Owned(x, ssa.Add); ok {
		s.setSum(a, s.Low(inner.Args[0]), s.Low(inner.Args[1]))
		return
	}
	a.Base = ssa.None
	s.setScaled(a, x)
	if a.Scale == 0 { // a base alone has a shorter encoding than an index alone
		a.Base, a.Index = a.Index, ssa.None
	}
}

// setIndex makes x the index of a, and absorbs x as the scale if it is a small shift. If wide is
// set, all 64 bits of the address count, so a 32-bit shift is absorbed only if it cannot overflow.
func (s *selector) setIndex(a *address, x ssa.Value, wide bool) {
	const maxScale = 3
	a.Index = x
	shift := s.f.Inst(x)
	if shift.Op != ssa.Shl || !s.IsLocal(x) {
		return
	}
	count, isConst := s.f.Scalar(shift.Args[1])
	if !isConst || count > maxScale {
		return
	}
	if wide && shift.Type != ssa.I64 && s.f.UpperBound(shift.Args[0]) > math.MaxUint32>>count {
		return
	}
	a.Index = shift.Args[0]
	a.Scale = uint8(count)
}

// setSum makes x and y the base and the index of a. The index is the one that can be scaled, if
// either can.
func (s *selector) setSum(a *address, x, y ssa.Value) {
	a.Base = x
	s.setScaled(a, y)
	if a.Scale == 0 {
		a.Base = y
		s.setScaled(a, x)
	}
}

// setScaled is setIndex for an address that is no wider than x. It absorbs only an owned shift.
func (s *selector) setScaled(a *address, x ssa.Value) {
	a.Index = x
	if _, ok := s.Owned(x, ssa.Shl); ok {
		s.setIndex(a, x, false)
	}
}
