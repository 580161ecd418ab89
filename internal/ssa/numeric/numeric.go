// Package numeric is WebAssembly's arithmetic, for the folder and the
// interpreter.
//
// Values are bits: a scalar is zero-extended, and a vector has its lower half
// first. Results are the same on every host. Where the specification leaves a
// choice, for NaNs and the relaxed operations, they are those of x86-64-v3.
//
// Start with table.go, which has a row for each operation. One function serves for a scalar and
// for each lane of a vector, and numeric.go applies it. The functions that the rows name are in
// integer.go, float.go and convert.go, and in lanes.go if they move values between lanes.
package numeric

import (
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Has reports whether Eval knows op on shape.
func Has(op ssa.Op, shape ssa.Type) bool { return table[op].shapes>>shape&1 != 0 }

// Eval performs op on a shape that it Has. Imm is the lane of an operation that
// names one. Operands that op does not take are ignored.
func Eval(op ssa.Op, shape ssa.Type, imm uint64, x, y, z [2]uint64) ([2]uint64, trap.Code) {
	if !shape.IsVector() {
		result, code := Scalar(op, shape, x[0], y[0])
		return [2]uint64{result}, code
	}
	result := EvalVector(op, shape, imm, Vector{x[0], x[1]}, Vector{y[0], y[1]}, Vector{z[0], z[1]})
	return [2]uint64{result.Low, result.High}, trap.None
}

// Scalar is Eval for a shape that is not a vector.
func Scalar(op ssa.Op, shape ssa.Type, x, y uint64) (uint64, trap.Code) {
	r := &table[op]
	if r.traps != nil {
		if code := r.traps(shape, x, y); code != trap.None {
			return 0, code
		}
	}
	return r.lane(shape, x, y, 0) & shape.Mask(), trap.None
}

// A Vector is a vector or, in Low, a scalar. Unlike an array it travels in registers.
type Vector struct{ Low, High uint64 }

// EvalVector is Eval for a vector shape, on which nothing traps.
func EvalVector(op ssa.Op, shape ssa.Type, imm uint64, x, y, z Vector) Vector {
	r := &table[op]
	t := shape.Lane()
	if r.whole != nil {
		return r.whole(t, imm, x, y, z)
	}
	switch r.feed {
	case byCount:
		y.Low = count(t, y.Low) * ones(t)
		y.High = y.Low
	case fromLow:
		x, y = spread(t, x.Low), spread(t, y.Low)
	case fromHigh:
		x, y = spread(t, x.High), spread(t, y.High)
	case fromDoubles:
		return Vector{Low: r.lane(t, x.Low, 0, 0)&t.Mask() | r.lane(t, x.High, 0, 0)<<32}
	}
	if shape == ssa.V128 {
		t = ssa.I64
	}
	var result Vector
	lane := r.lane
	width, mask := t.Bits(), t.Mask()
	// Each trip does the lane at one bit position of both halves.
	for at := uint64(0); at < 64; at += width {
		result.Low |= lane(t, x.Low>>at&mask, y.Low>>at&mask, z.Low>>at&mask) & mask << at
		result.High |= lane(t, x.High>>at&mask, y.High>>at&mask, z.High>>at&mask) & mask << at
	}
	if op.IsComparison() { // each lane's 1 becomes all ones
		return Vector{result.Low * t.Mask(), result.High * t.Mask()}
	}
	return result
}

// spread extends with zeros the lanes of x, which have half the width of t, to lanes of type t.
func spread(t ssa.Type, x uint64) Vector {
	v := Vector{x & 0xffffffff, x >> 32}
	if t.Bits() < 64 {
		const shorts = 0x0000ffff_0000ffff
		v = Vector{(v.Low | v.Low<<16) & shorts, (v.High | v.High<<16) & shorts}
	}
	if t == ssa.I16 {
		const bytes = 0x00ff00ff_00ff00ff
		v = Vector{(v.Low | v.Low<<8) & bytes, (v.High | v.High<<8) & bytes}
	}
	return v
}

// ones returns the 64 bits that hold 1 in each lane of type t. Multiplying by it repeats a lane.
func ones(t ssa.Type) uint64 {
	result := uint64(1)
	for width := t.Bits(); width < 64; width *= 2 {
		result |= result << width
	}
	return result
}
