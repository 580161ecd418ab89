package ir

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/tamarack/tamarack/internal/ssa"
)

// A Const is a constant: an operand, the first value of a global, or an [Item].
type Const struct {
	t     ssa.Type
	bits  [2]uint64
	fault string
}

// Int returns a constant of type I32, I64 or Ptr or, for data, of I8 or I16. The
// value must fit that as a signed or an unsigned number.
func Int(t Type, value int64) Const {
	c := Const{t: t.core(), bits: [2]uint64{uint64(value)}}
	switch t {
	case I64, Ptr:
	case I8, I16, I32:
		if c.bits[0] &= c.t.Mask(); int64(c.bits[0]) != value && c.t.Signed(c.bits[0]) != value {
			c.fault = fmt.Sprintf("%d does not fit %v", value, t)
		}
	default:
		c.fault = fmt.Sprintf("an integer cannot have the type %v", t)
	}
	return c
}

// Float returns a constant of type F32 or F64.
func Float(t Type, value float64) Const {
	switch t {
	case F32:
		return Const{t: ssa.F32, bits: [2]uint64{uint64(math.Float32bits(float32(value)))}}
	case F64:
		return Const{t: ssa.F64, bits: [2]uint64{math.Float64bits(value)}}
	}
	return Const{fault: fmt.Sprintf("a float cannot have the type %v", t)}
}

// Vector returns a constant of type V128. Lane 0 comes first, little-endian.
func Vector(bytes [16]byte) Const {
	return Const{t: ssa.V128, bits: [2]uint64{binary.LittleEndian.Uint64(bytes[:]), binary.LittleEndian.Uint64(bytes[8:])}}
}

// Zero returns the constant of any type that has no bit set: for Ref and Exn, null.
func Zero(t Type) Const { return Const{t: t.core()} }
