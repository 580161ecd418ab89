package arm64

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A field is a run of bits that is taken from a value and moved. The result has zeros below the
// run, and above it zeros or, if the field is signed, copies of the run's top bit.
//
// Shifts by constants, masks and extensions are all fields, and so is a field of a field. One
// instruction, Ubfm or Sbfm, computes any field that starts at bit zero in its source or in its
// result. So (x >> 8) & 0xff, which is the field {from: 8, width: 8, to: 0} of x, takes one.
type field struct {
	of     ssa.Value
	from   uint64 // the run's lowest bit in the source
	width  uint64
	to     uint64 // its lowest bit in the result
	signed bool
}

// fieldOf returns inst as a field of its first operand, if it is one.
func (s *selector) fieldOf(inst *ssa.Inst) (field, bool) {
	x := inst.Args[0]
	all := inst.Type.Bits()
	switch inst.Op {
	case ssa.Shl:
		count, ok := s.constantShift(inst)
		return field{of: x, width: all - count, to: count}, ok
	case ssa.ShrS, ssa.ShrU:
		count, ok := s.constantShift(inst)
		return field{of: x, from: count, width: all - count, signed: inst.Op == ssa.ShrS}, ok
	case ssa.And:
		mask, ok := s.f.Scalar(inst.Args[1])
		low := uint64(bits.TrailingZeros64(mask))
		width := uint64(bits.OnesCount64(mask))
		isOneRun := mask != 0 && mask>>low == 1<<width-1
		return field{of: x, from: low, width: width, to: low}, ok && isOneRun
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

// deepen absorbs into f, whose result has the given bits, the owned fields that its source is
// computed by, for as long as one instruction can compute the whole.
func (s *selector) deepen(f field, all uint64) field {
	for {
		inst, _ := s.ownedInst(f.of)
		inner, ok := s.fieldOf(&inst)
		if !ok {
			return f
		}
		both, ok := f.compose(inner, all)
		if !ok || !both.isOneInstruction(all) {
			return f
		}
		f = both
	}
}

// compose returns f, which is a field of inner's result, as a field of inner's source, if it is
// one. The run that survives is the overlap of the bits that inner writes and those that f reads.
func (f field) compose(inner field, all uint64) (field, bool) {
	end := f.from + f.width
	low := max(f.from, inner.to)
	high := min(end, inner.to+inner.width)
	if low >= high {
		return f, false
	}
	both := field{
		of:     inner.of,
		from:   inner.from + low - inner.to,
		width:  high - low,
		to:     f.to + low - f.from,
		signed: f.signed,
	}
	if high == end {
		return both, true
	}
	// f also reads the filling above inner's run, so that decides what is above the result's. But
	// copies of the sign with zeros above them are no field.
	both.signed = inner.signed
	zerosAbove := !f.signed && f.to+f.width < all
	return both, !inner.signed || !zerosAbove
}

func (f field) isOneInstruction(all uint64) bool {
	// A 32-bit result from a wider source must not leave copies of its sign above it.
	return (f.from == 0 || f.to == 0) && (f.from+f.width <= all || !f.signed)
}

// encode returns the size and the immediates of the instruction for f. A field that reads beyond
// the result's bits needs the 64-bit form.
func (f field) encode(all uint64) (size int, fields a64.Word) {
	if f.from+f.width > all {
		all = 64
	}
	return int(all / 8), a64.Bitfield((f.from-f.to)%all, f.from+f.width-1)
}

// bitfield selects inst if it moves a field, inserts one or rotates by a constant, and reports
// whether it did.
func (s *selector) bitfield(v ssa.Value, inst *ssa.Inst) bool {
	all := inst.Type.Bits()
	size := inst.Type.Size()
	x, y := inst.Args[0], inst.Args[1]
	switch inst.Op {
	case ssa.Or:
		return s.funnel(v, size, x, y) || s.funnel(v, size, y, x) || s.insert(v, x, y) || s.insert(v, y, x)
	case ssa.Rotl, ssa.Rotr:
		count, ok := s.constantShift(inst)
		if ok { // a rotation is a funnel shift of a value with itself
			x = s.Narrowed(x, size)
			s.put(a64.Extr, size, v, x, x, a64.Lowest(count))
		}
		return ok
	}
	f, ok := s.fieldOf(inst)
	if !ok {
		return false
	}
	f = s.deepen(f, all)
	absorbsNothing := f.of == x
	if absorbsNothing && (inst.Op == ssa.And || inst.Op == ssa.WrapI64) {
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

// funnel selects x | y if that is a<<n | b>>(bits-n), and reports whether it is. Extr computes it,
// by taking a register's worth of bits from a and b laid end to end.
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

// insert selects x | y if y is an unsigned field and x is some value with exactly the bits of that
// field cleared, and reports whether it did. Bfm then writes the field into that value, and keeps
// the other bits.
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
	f = s.deepen(f, all)
	if f.signed || !f.isOneInstruction(all) || f.from+f.width > all {
		return false
	}
	written := uint64(1<<f.width-1) << f.to
	if kept^cleared.Type.Mask() != written {
		return false
	}
	size, fields := f.encode(all)
	s.define(v, s.update(cleared.Args[0], a64.Bfm, size, f.of, ssa.None, fields))
	return true
}
