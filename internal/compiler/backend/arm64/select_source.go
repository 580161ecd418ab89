package arm64

import (
	"math"

	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A source is the second source of an instruction, with the shift or the extension that the
// instruction applies to it for free.
type source struct {
	value    ssa.Value
	fields   a64.Word
	extended bool
}

func (src source) isModified() bool { return src.fields != 0 || src.extended }

var shifts = [...]a64.Shift{ssa.Shl: a64.LSL, ssa.ShrU: a64.LSR, ssa.ShrS: a64.ASR, ssa.Rotl: a64.ROR, ssa.Rotr: a64.ROR}

// constantShift returns the count of inst, if it is a shift or a rotation by a constant. A rotation
// is counted to the right.
func (s *selector) constantShift(inst *ssa.Inst) (count uint64, ok bool) {
	if !inst.Op.Has(ssa.Shifts) {
		return 0, false
	}
	count, ok = s.f.Scalar(inst.Args[1])
	if inst.Op == ssa.Rotl {
		count = -count
	}
	return count % inst.Type.Bits(), ok
}

// second returns y as a second source, absorbing what it can. Any instruction can shift. An
// arithmetic one can also extend, and then shift a little to the left; a logical one can rotate.
func (s *selector) second(y ssa.Value, size int, arithmetic bool) source {
	x := y // y is x, shifted by count
	shift := a64.LSL
	inst, _ := s.ownedInst(y)
	count, isShift := s.constantShift(&inst)
	if isShift && inst.Type.Size() == size {
		x = inst.Args[0]
		shift = shifts[inst.Op]
	} else {
		count = 0
	}
	if arithmetic && shift == a64.LSL && count <= a64.MaxExtendShift {
		if narrow, extend, ok := s.extension(x, size); ok {
			return source{value: narrow, fields: extend.By(count), extended: true}
		}
	}
	if arithmetic && shift == a64.ROR {
		return source{value: y}
	}
	return source{value: s.Narrowed(x, size), fields: shift.By(count)}
}

// isBetterSecond reports whether an addition could absorb something of x as its second source, but not of y.
func (s *selector) isBetterSecond(x, y ssa.Value, size int) bool {
	return !s.second(y, size, true).isModified() && s.second(x, size, true).isModified()
}

// extension reports whether y is an owned extension to the given size, and returns what it extends
// and how.
func (s *selector) extension(y ssa.Value, size int) (ssa.Value, a64.Extend, bool) {
	inst, _ := s.ownedInst(y)
	x := s.Low(inst.Args[0])
	fits := inst.Type.Size() == size
	switch mask, isConst := s.f.Scalar(inst.Args[1]); {
	case inst.Op == ssa.Extend8S:
		return x, a64.SXTB, fits
	case inst.Op == ssa.Extend16S:
		return x, a64.SXTH, fits
	case inst.Op == ssa.Extend32S, inst.Op == ssa.ExtendI32S:
		return x, a64.SXTW, fits
	case inst.Op == ssa.ExtendI32U: // it is free anyway, unless it absorbs a truncation
		return x, a64.UXTW, fits && x != inst.Args[0]
	case inst.Op != ssa.And || !isConst:
	case mask == math.MaxUint8:
		return x, a64.UXTB, true
	case mask == math.MaxUint16:
		return x, a64.UXTH, true
	case mask == math.MaxUint32:
		return x, a64.UXTW, true
	}
	return ssa.None, 0, false
}

// inverted returns what x is the complement of, if x is an owned complement, and else None.
func (s *selector) inverted(x ssa.Value) ssa.Value {
	if not, ok := s.Owned(x, ssa.Xor); ok {
		if c, ok := s.f.Scalar(not.Args[1]); ok && c == not.Type.Mask() {
			return not.Args[0]
		}
	}
	return ssa.None
}
