package numeric

import (
	"encoding/binary"

	"github.com/tamarack/tamarack/internal/ssa"
)

// These operations move values between lanes, or between lanes and scalars.

func lanes(t ssa.Type) uint64 { return 128 / t.Bits() }

func (v Vector) lane(t ssa.Type, i uint64) uint64 {
	at := i * t.Bits()
	return choose(at < 64, v.Low, v.High) >> (at % 64) & t.Mask()
}

// with returns v with value in its lane i.
func (v Vector) with(t ssa.Type, i, value uint64) Vector {
	at := i * t.Bits()
	value <<= at % 64
	mask := t.Mask() << (at % 64)
	if at < 64 {
		return Vector{bitselect(t, value, v.Low, mask), v.High}
	}
	return Vector{v.Low, bitselect(t, value, v.High, mask)}
}

func splat(t ssa.Type, _ uint64, x, _, _ Vector) Vector {
	half := x.Low & t.Mask() * ones(t)
	return Vector{half, half}
}

func extract(t ssa.Type, i uint64, x, _, _ Vector) Vector { return Vector{Low: x.lane(t, i)} }

func extractSigned(t ssa.Type, i uint64, x, _, _ Vector) Vector {
	return Vector{Low: uint64(uint32(signed(t, x.lane(t, i))))}
}

func replace(t ssa.Type, i uint64, x, y, _ Vector) Vector { return x.with(t, i, y.Low) }

func shuffle(_ ssa.Type, _ uint64, x, y, picks Vector) (result Vector) {
	var from [33]byte // a pick beyond the operands gives zero
	binary.LittleEndian.PutUint64(from[0:], x.Low)
	binary.LittleEndian.PutUint64(from[8:], x.High)
	binary.LittleEndian.PutUint64(from[16:], y.Low)
	binary.LittleEndian.PutUint64(from[24:], y.High)
	for range 8 { // the bytes of each half, from the highest down
		result.Low = result.Low<<8 | uint64(from[min(picks.Low>>56, 32)])
		result.High = result.High<<8 | uint64(from[min(picks.High>>56, 32)])
		picks = Vector{picks.Low << 8, picks.High << 8}
	}
	return result
}

func swizzle(t ssa.Type, _ uint64, x, picks, _ Vector) Vector {
	return shuffle(t, 0, x, Vector{}, picks)
}

// relaxedSwizzle is pshufb: only the top bit of a pick makes a zero.
func relaxedSwizzle(t ssa.Type, _ uint64, x, picks, _ Vector) Vector {
	heeded := 0x8f * ones(t) // in each pick, the top bit and the number of a lane
	return shuffle(t, 0, x, Vector{}, Vector{picks.Low & heeded, picks.High & heeded})
}

func anyTrue(_ ssa.Type, _ uint64, x, _, _ Vector) Vector { return Vector{Low: Bool(x != Vector{})} }

func allTrue(t ssa.Type, _ uint64, x, _, _ Vector) Vector {
	for i := range lanes(t) {
		if x.lane(t, i) == 0 {
			return Vector{Low: 0}
		}
	}
	return Vector{Low: 1}
}

func bitmask(t ssa.Type, _ uint64, x, _, _ Vector) (result Vector) {
	for i := range lanes(t) {
		result.Low |= x.lane(t, i) >> (t.Bits() - 1) << i
	}
	return result
}

func narrowSigned(t ssa.Type, _ uint64, x, y, _ Vector) Vector { return narrow(t, x, y, clampSigned) }

func narrowUnsigned(t ssa.Type, _ uint64, x, y, _ Vector) Vector {
	return narrow(t, x, y, clampUnsigned)
}

func narrow(t ssa.Type, x, y Vector, clamp func(ssa.Type, int64) uint64) (result Vector) {
	wide := ssa.I32
	if t == ssa.I8 {
		wide = ssa.I16
	}
	for i := range lanes(wide) {
		result.Low |= clamp(t, signed(wide, x.lane(wide, i))) & t.Mask() << (i * t.Bits())
		result.High |= clamp(t, signed(wide, y.lane(wide, i))) & t.Mask() << (i * t.Bits())
	}
	return result
}
