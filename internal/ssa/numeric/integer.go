package numeric

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Bool returns the i32 that stands for b.
func Bool(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func choose(first bool, x, y uint64) uint64 {
	if first {
		return x
	}
	return y
}

func signBit(t ssa.Type) uint64 { return 1 << (t.Bits() - 1) }

func signed(t ssa.Type, x uint64) int64 { return SignExtend(x, t.Bits()) }

// SignExtend returns the low bits of x, of which there are width, as a signed number.
func SignExtend(x, width uint64) int64 {
	spare := (64 - width) & 63 // the mask spares Go a test for a count that is too large
	return int64(x<<spare) >> spare
}

// lower and upper return the signed halves of a t.
func lower(t ssa.Type, x uint64) int64 { return SignExtend(x, t.Bits()/2) }
func upper(t ssa.Type, x uint64) int64 { return signed(t, x) >> (t.Bits() / 2) }

// count reduces a shift count to the width of t.
func count(t ssa.Type, y uint64) uint64 { return y & (t.Bits() - 1) & 63 }

func clampSigned(t ssa.Type, x int64) uint64 {
	limit := int64(signBit(t))
	return uint64(min(max(x, -limit), limit-1))
}

func clampUnsigned(t ssa.Type, x int64) uint64 { return min(uint64(max(x, 0)), t.Mask()) }

func identity(_ ssa.Type, x, _, _ uint64) uint64 { return x }

func extend[From int8 | int16 | int32](_ ssa.Type, x, _, _ uint64) uint64 { return uint64(From(x)) }

func extendLower(t ssa.Type, x, _, _ uint64) uint64 { return uint64(lower(t, x)) }

func multiplyLower(t ssa.Type, x, y, _ uint64) uint64 { return uint64(lower(t, x) * lower(t, y)) }

func mulHigh(_ ssa.Type, x, y, _ uint64) uint64 {
	high, _ := bits.Mul64(x, y)
	return high
}

// mulHighSigned corrects the unsigned product, which reads a negative factor as 2^64 too large.
func mulHighSigned(t ssa.Type, x, y, _ uint64) uint64 {
	return mulHigh(t, x, y, 0) - x>>63*y - y>>63*x
}

func divisorTraps(_ ssa.Type, _, y uint64) trap.Code {
	if y == 0 {
		return trap.DivideByZero
	}
	return trap.None
}

func quotientTraps(t ssa.Type, x, y uint64) trap.Code {
	if x == signBit(t) && y == t.Mask() {
		return trap.IntegerOverflow
	}
	return divisorTraps(t, x, y)
}

// q15Product multiplies two fractions of 15 bits, and rounds to the nearest.
func q15Product(x, y uint64) int64 { return (int64(int16(x))*int64(int16(y)) + 0x4000) >> 15 }

func dot(t ssa.Type, x, y, _ uint64) uint64 {
	return uint64(lower(t, x)*lower(t, y) + upper(t, x)*upper(t, y))
}

// dotMixed is pmaddubsw, with the bytes of x signed and those of y unsigned.
func dotMixed(_ ssa.Type, x, y, _ uint64) uint64 {
	low := int64(int8(x)) * int64(uint8(y))
	high := int64(int8(x>>8)) * int64(uint8(y>>8))
	return clampSigned(ssa.I16, low+high)
}

func dotMixedAdd(t ssa.Type, x, y, z uint64) uint64 {
	return dotMixed(t, x, y, 0) + dotMixed(t, x>>16, y>>16, 0) + z
}

func bitselect(_ ssa.Type, x, y, mask uint64) uint64 { return x&mask | y&^mask }

// laneselect looks only at the mask's top bit, as x86's blends do. There is none for 16 bits.
func laneselect(t ssa.Type, x, y, mask uint64) uint64 {
	if t == ssa.I16 {
		return bitselect(t, x, y, mask)
	}
	return choose(mask&signBit(t) != 0, x, y)
}
