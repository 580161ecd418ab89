package codegen

import (
	"math"

	"github.com/tamarack/tamarack/internal/ssa"
)

// FloatConst returns the scalar constant of type t for a number.
func (s *Selector) FloatConst(t ssa.Type, x float64) ssa.Value {
	if t == ssa.F32 {
		return s.f.Const(t, uint64(math.Float32bits(float32(x))))
	}
	return s.f.Const(t, math.Float64bits(x))
}

// TruncationRange returns the range of the floats of type from whose truncation fits the integer
// type to. They lie above least, or at it if closed is set, and below limit.
//
// The exact lower end is one less than the least integer, and open. Where the float type cannot
// hold that number, it holds nothing between the two either, so the least integer serves as a
// closed end.
func TruncationRange(to, from ssa.Type, signed bool) (least float64, closed bool, limit float64) {
	half := float64(uint64(1) << (to.Bits() - 1))
	switch {
	case !signed:
		return -1, false, 2 * half
	case from == ssa.F64 && to == ssa.I32:
		return -half - 1, false, half
	}
	return -half, true, half
}
