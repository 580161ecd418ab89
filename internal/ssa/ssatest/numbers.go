package ssatest

import (
	"math/rand/v2"

	"github.com/tamarack/tamarack/internal/ssa"
)

// Extremes returns the values of an integer type at which arithmetic is most likely
// to go wrong: small numbers, those around each power of two, and their negations.
func Extremes(t ssa.Type) []uint64 {
	values := []uint64{6, 10, 11, 12, 24, 25, 48, 56, 100, 641, 1000, 0x5555555555555555, 0x123456789abcdef}
	for shift := range t.Bits() {
		values = append(values, 1<<shift-1, 1<<shift, 1<<shift+1)
	}
	for i, x := range values {
		values[i] &= t.Mask()
		values = append(values, -x&t.Mask())
	}
	return values
}

// Number returns the bits of a t, mostly special ones.
func Number(r *rand.Rand, t ssa.Type) uint64 {
	candidates := [...]uint64{
		r.Uint64(),
		r.Uint64() >> r.IntN(64),
		r.Uint64N(2),
		r.Uint64N(9) * 8, // a shift by whole bytes
		1 << r.IntN(64),
		1 << (8<<r.IntN(4) - r.IntN(2)), // the sign bit of some width, or the bit above it
	}
	x := candidates[r.IntN(len(candidates))]
	switch r.IntN(6) {
	case 0:
		x = -x
	case 1, 2:
		x--
	}
	return x & t.Mask()
}
