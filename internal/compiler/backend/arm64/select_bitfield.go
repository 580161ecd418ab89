package arm64

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A field is some bits of a value, moved: those from one bit on, for a width, go to
// another bit. Below them are zeros, and above them zeros or copies of their top bit.
// Shifts by constants, masks and extensions are all fields, and so is a field of a
// field. One instruction computes any that starts at bit zero on either side.
type field struct {
	of              ssa.Value
	from, width, to uint64
	signed          bool
}

// fieldOf returns inst as a field of its first operand, if it is one.
func (s *selector) fieldOf(inst *ssa.Inst) (field, bool) {
	x, all := inst.Args[0], inst.Type.Bits()
	switch inst.Op {
	case ssa.Shl:
		count, ok := s.constantShift(inst)
		return field{of: x, width: all - count, to: count}, ok
	case ssa.ShrS, ssa.ShrU:
		count, ok := s.constantShift(inst)
		return field{of: x, from: count, width: all - count, signed: inst.Op == ssa.ShrS}, ok
	case ssa.And:
		mask, ok := s.f.Scalar(inst.Args[1])
		low, width := uint64(bits.TrailingZeros64(mask)), uint64(bits.OnesCount64(mask))
		return field{of: x, from: low, width: width, to: low}, ok && mask != 0 && mask>>low == 1<<width-1
	case ssa.WrapI64, ssa.ExtendI32U:
		return field{of: x, width: 32}, true
	case ssa.Extend8S:
		return field{of: x, width: 8, signed: true}, true
	case ssa.Extend16S:
		return field{of: x, width: 16, signed: true}, true
	case ssa.Extend32S, ssa.ExtendI32S:
		return field{of: x, width: 32, signed: true}, true
	}
	return field{}, false
}

// deepen returns f, whose result has the given bits, as a field of the furthest
// value that one instruction can start from.
func (s *selector) deepen(f field, all uint64) field {
	for {
		inst, _ := s.ownedInst(f.of)
		inner, ok := s.fieldOf(&inst)
		low, high := max(f.from, inner.to), min(f.from+f.width, inner.to+inner.width)
		if !ok || low >= high {
			return f
		}
		both := field{inner.of, inner.from + low - inner.to, high - low, f.to + low - f.from, f.signed}
		if high < f.from+f.width { // f takes in what is above inner
			if both.signed = inner.signed; inner.signed && !f.signed && f.to+f.width < all {
				return f
			}
		}
		if !both.isOneInstruction(all) {
			return f
		}
		f = both
	}
}

func (f field) isOneInstruction(all uint64) bool {
	// A 32-bit result from a wider source must not leave copies of its sign above it.
	return (f.from == 0 || f.to == 0) && (f.from+f.width <= all || !f.signed)
}

func (f field) encode(all uint64) (size int, fields a64.Word) {
	if f.from+f.width > all {
		all = 64
	}
	return int(all / 8), a64.Bitfield((f.from-f.to)%all, f.from+f.width-1)
}

// bitfield selects inst if it moves a field, inserts one or rotates by a constant.
func (s *selector) bitfield(v ssa.Value, inst *ssa.Inst) bool {
	all, size, x, y := inst.Type.Bits(), inst.Type.Size(), inst.Args[0], inst.Args[1]
	switch inst.Op {
	case ssa.Or:
		return s.funnel(v, size, x, y) || s.funnel(v, size, y, x) || s.insert(v, x, y) || s.insert(v, y, x)
	case ssa.Rotl, ssa.Rotr:
		count, ok := s.constantShift(inst)
		if x = s.Narrowed(x, size); ok {
			s.put(a64.Extr, size, v, x, x, a64.Lowest(count))
		}
		return ok
	}
	f, ok := s.fieldOf(inst)
	if !ok {
		return false
	}
	if f = s.deepen(f, all); f.of == x && (inst.Op == ssa.And || inst.Op == ssa.WrapI64) {
		return false // these have plainer instructions
	}
	op := a64.Ubfm
	if f.signed {
		op = a64.Sbfm
	}
	size, fields := f.encode(all)
	s.put(op, size, v, f.of, ssa.None, fields)
	return true
}

// funnel selects the low bits of one value above the high bits of another.
func (s *selector) funnel(v ssa.Value, size int, x, y ssa.Value) bool {
	high, _ := s.Owned(x, ssa.Shl)
	low, _ := s.Owned(y, ssa.ShrU)
	left, isLeft := s.constantShift(&high)
	right, isRight := s.constantShift(&low)
	ok := isLeft && isRight && left+right == 8*uint64(size)
	if ok {
		s.put(a64.Extr, size, v, high.Args[0], low.Args[0], a64.Lowest(right))
	}
	return ok
}

// insert selects the union of the field y with x, if x clears just its place.
func (s *selector) insert(v, x, y ssa.Value) bool {
	cleared, ok := s.Owned(x, ssa.And)
	if !ok {
		return false
	}
	inst, _ := s.ownedInst(y)
	kept, isConst := s.f.Scalar(cleared.Args[1])
	f, ok := s.fieldOf(&inst)
	if !isConst || !ok {
		return false
	}
	all := cleared.Type.Bits()
	if f = s.deepen(f, all); f.signed || !f.isOneInstruction(all) || f.from+f.width > all || kept^cleared.Type.Mask() != (1<<f.width-1)<<f.to {
		return false
	}
	size, fields := f.encode(all)
	s.define(v, s.update(cleared.Args[0], a64.Bfm, size, f.of, ssa.None, fields))
	return true
}
