package numeric

import (
	"math"

	"github.com/tamarack/tamarack/internal/ssa"
)

// An f32 is computed as a float64 and then rounded. That format has more than
// twice the digits, so for one arithmetic operation the first rounding cannot
// change the second. No expression here lets Go fuse two operations.

// float returns the number that the bits x stand for in the type t.
func float(t ssa.Type, x uint64) float64 {
	if t == ssa.F32 {
		return float64(math.Float32frombits(uint32(x)))
	}
	return math.Float64frombits(x)
}

// nanBits returns infinity, and the bit that makes a NaN quiet.
func nanBits(t ssa.Type) (infinity, quiet uint64) {
	if t == ssa.F32 {
		return 0xff << 23, 1 << 22
	}
	return 0x7ff << 52, 1 << 51
}

func isNaN(t ssa.Type, x uint64) bool {
	infinity, _ := nanBits(t)
	return x&^signBit(t) > infinity
}

// round returns the bits of result as a t. A NaN is the first one among the
// operands, made quiet, or else the negative canonical one.
func round(t ssa.Type, result float64, operands ...uint64) uint64 {
	switch {
	case math.IsNaN(result):
		infinity, quiet := nanBits(t)
		for _, x := range operands {
			if isNaN(t, x) {
				return x | quiet
			}
		}
		return signBit(t) | infinity | quiet
	case t == ssa.F32:
		return uint64(math.Float32bits(float32(result)))
	}
	return math.Float64bits(result)
}

func equal(t ssa.Type, x, y, _ uint64) uint64 {
	if t.IsFloat() {
		return Bool(float(t, x) == float(t, y))
	}
	return Bool(x == y)
}

func add(t ssa.Type, x, y, _ uint64) uint64 {
	if t.IsFloat() {
		return round(t, float(t, x)+float(t, y), x, y)
	}
	return x + y
}

func subtract(t ssa.Type, x, y, _ uint64) uint64 {
	if t.IsFloat() {
		return round(t, float(t, x)-float(t, y), x, y)
	}
	return x - y
}

func multiply(t ssa.Type, x, y, _ uint64) uint64 {
	if t.IsFloat() {
		return round(t, float(t, x)*float(t, y), x, y)
	}
	return x * y
}

func negate(t ssa.Type, x, _, _ uint64) uint64 { return choose(t.IsFloat(), x^signBit(t), -x) }

func absolute(t ssa.Type, x, _, _ uint64) uint64 {
	return choose(x&signBit(t) != 0, negate(t, x, 0, 0), x)
}

// fuse returns factor*y + z, rounded once. The factor is x or its negation.
func fuse(t ssa.Type, factor float64, x, y, z uint64) uint64 {
	addend := float(t, z)
	if t == ssa.F64 {
		return round(t, math.FMA(factor, float(t, y), addend), x, y, z)
	}
	// The product is exact. Rounding the sum to odd keeps what it loses visible
	// to the final rounding; the loss itself comes from Knuth's two-sum.
	product := float64(factor * float(t, y))
	sum := product + addend
	part := sum - product
	loss := (product - (sum - part)) + (addend - part)
	if math.Abs(loss) > 0 && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), loss))
	}
	return round(t, sum, x, y, z)
}
