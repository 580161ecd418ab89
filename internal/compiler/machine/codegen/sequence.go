package codegen

import (
	"encoding/binary"
	"math"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Rename makes v the result of the sequence that has just computed the temporary x.
// It reports false if x is anything else, and must be copied.
func (s *Selector) Rename(v, x ssa.Value) bool {
	n := len(s.Insts)
	if n == 0 || s.f.Insts[x].Op != ssa.Invalid {
		return false
	}
	result := &s.OperandsOf(&s.Insts[n-1])[0]
	if result.Value != x || result.Role != mach.Def {
		return false
	}
	if result.Value = v; int(x) == len(s.f.Insts)-1 {
		s.f.Insts = s.f.Insts[:x]
	}
	return true
}

// OwnedLane returns the vector and the offset in it of the low size bytes of x,
// if x is a lane that its user may read in place.
func (s *Selector) OwnedLane(x ssa.Value, size int) (vector ssa.Value, offset int, ok bool) {
	op := s.f.Insts[x].Op
	extract, ok := s.Owned(x, op)
	if !ok || !op.Has(ssa.ExtractsLane) || extract.Shape.Lane().Size() < size {
		return ssa.None, 0, false
	}
	return extract.Args[0], int(extract.Imm) * extract.Shape.Lane().Size(), true
}

// Picks says which byte of two operands goes to each byte of a result.
type Picks [16]byte

// Second is the first pick that names a byte of the second operand.
const Second = 16

// PicksOf returns the bytes of a vector constant.
func (s *Selector) PicksOf(constant ssa.Value) (p Picks) {
	for i, half := range s.f.ConstBits(constant) {
		binary.LittleEndian.PutUint64(p[8*i:], half)
	}
	return p
}

// PicksConst returns the vector constant that has the given bytes.
func (s *Selector) PicksConst(p Picks) ssa.Value {
	return s.f.VectorConst([2]uint64{binary.LittleEndian.Uint64(p[:]), binary.LittleEndian.Uint64(p[8:])})
}

// Lanes returns p for lanes of the given size, if it moves only whole ones.
func (p Picks) Lanes(size int) (lanes Picks, ok bool) {
	for i, pick := range p {
		if lanes[i/size] = p[i-i%size] / byte(size); int(pick) != int(lanes[i/size])*size+i%size {
			return lanes, false
		}
	}
	return lanes, true
}

// FloatConst returns the scalar constant of type t for a number.
func (s *Selector) FloatConst(t ssa.Type, x float64) ssa.Value {
	if t == ssa.F32 {
		return s.f.Const(t, uint64(math.Float32bits(float32(x))))
	}
	return s.f.Const(t, math.Float64bits(x))
}

// TruncationRange returns the floats of type from that truncate to an integer of
// type to: those above least, or also least itself if closed is set, and below limit.
func TruncationRange(to, from ssa.Type, signed bool) (least float64, closed bool, limit float64) {
	half := float64(uint64(1) << (to.Bits() - 1))
	switch {
	case !signed:
		return -1, false, 2 * half
	case from == ssa.F64 && to == ssa.I32: // only here are there fractions below the least integer
		return -half - 1, false, half
	}
	return -half, true, half
}
