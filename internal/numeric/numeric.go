// Package numeric is WebAssembly's arithmetic, for the folder and the
// interpreter.
//
// Values are bits: a scalar is zero-extended, and a vector has its lower half
// first. Results are the same on every host. Where the specification leaves a
// choice, for NaNs and the relaxed operations, they are those of x86-64-v3.
package numeric

import (
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/trap"
)

// A Vector is a vector or, in its first half, a scalar.
type Vector = [2]uint64

// Has reports whether Eval knows op on shape.
func Has(op ir.Op, shape ir.Type) bool { return table[op].shapes>>shape&1 != 0 }

// Eval performs op on a shape that it Has. Imm is the lane of an operation that
// names one. Operands that op does not take are ignored.
func Eval(op ir.Op, shape ir.Type, imm uint64, x, y, z Vector) (Vector, trap.Code) {
	if !shape.IsVector() {
		result, code := Scalar(op, shape, x[0], y[0])
		return Vector{result}, code
	}
	return EvalVector(op, shape, imm, &x, &y, &z), trap.None
}

// Scalar is Eval for a shape that is not a vector.
func Scalar(op ir.Op, shape ir.Type, x, y uint64) (uint64, trap.Code) {
	r := &table[op]
	if r.traps != nil {
		if code := r.traps(shape, x, y); code != trap.None {
			return 0, code
		}
	}
	return r.lane(shape, x, y, 0) & shape.Mask(), trap.None
}

// EvalVector is Eval for a vector shape, on which nothing traps.
func EvalVector(op ir.Op, shape ir.Type, imm uint64, x, y, z *Vector) Vector {
	r := &table[op]
	if r.whole != nil {
		return r.whole(shape.Lane(), imm, *x, *y, *z)
	}
	t := shape.Lane()
	if shape == ir.V128 {
		t = ir.I64
	}
	switch r.feed {
	case byCount:
		count := y[0] % t.Bits() * ones(t)
		return Vector{r.half(t, x[0], count, 0), r.half(t, x[1], count, 0)}
	case fromLow, fromHigh:
		a, b := x[r.feed-fromLow], y[r.feed-fromLow]
		return Vector{r.half(t, spread(t, a), spread(t, b), 0), r.half(t, spread(t, a>>32), spread(t, b>>32), 0)}
	case fromDoubles:
		return Vector{r.lane(t, x[0], 0, 0)&t.Mask() | r.lane(t, x[1], 0, 0)<<32}
	}
	low, high := r.half(t, x[0], y[0], z[0]), r.half(t, x[1], y[1], z[1])
	if op.IsComparison() {
		return Vector{low * t.Mask(), high * t.Mask()}
	}
	return Vector{low, high}
}

// half applies r to each lane of type t in one half of the operands.
func (r *row) half(t ir.Type, x, y, z uint64) (result uint64) {
	width, mask := t.Bits(), t.Mask()
	for at := uint64(0); at < 64; at += width {
		result |= r.lane(t, x>>at&mask, y>>at&mask, z>>at&mask) & mask << at
	}
	return result
}

// spread gives each half-width lane in the lower 32 bits of x a lane of type t.
func spread(t ir.Type, x uint64) (result uint64) {
	narrow := t.Bits() / 2
	for at := uint64(0); at < 32; at += narrow {
		result |= x >> at & (1<<narrow - 1) << (2 * at)
	}
	return result
}

// ones returns a half that holds 1 in each lane of type t.
func ones(t ir.Type) uint64 {
	result := uint64(1)
	for width := t.Bits(); width < 64; width *= 2 {
		result |= result << width
	}
	return result
}
