package ir

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/tamarack/tamarack/internal/ssa"
)

// A Const is a typed constant. It can be an operand (see [Builder.Const]), the initial value of a
// [Global], or an [Item] of data. [Int], [Float], [Vector] and [Zero] make one. If their arguments
// are invalid, the module in which the constant is used reports the error.
type Const struct {
	t     ssa.Type
	bits  [2]uint64
	fault string // why it is invalid, if it is
}

// Int returns an integer constant of type I32, I64 or Ptr. For data, the type may also be I8 or I16.
// The value must fit the type, as either a signed or an unsigned number.
func Int(t Type, value int64) Const {
	c := Const{t: t.core(), bits: [2]uint64{uint64(value)}}
	switch t {
	case I64, Ptr:
	case I8, I16, I32:
		c.bits[0] &= c.t.Mask()
		fitsUnsigned := int64(c.bits[0]) == value
		fitsSigned := c.t.Signed(c.bits[0]) == value
		if !fitsUnsigned && !fitsSigned {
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
	low := binary.LittleEndian.Uint64(bytes[:8])
	high := binary.LittleEndian.Uint64(bytes[8:])
	return Const{t: ssa.V128, bits: [2]uint64{low, high}}
}

// Zero returns the zero of any type. For Ref and Exn, that is null.
func Zero(t Type) Const { return Const{t: t.core()} }
