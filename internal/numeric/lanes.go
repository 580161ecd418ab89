package numeric

import "github.com/tamarack/tamarack/internal/ir"

// These operations move values between lanes, or between lanes and scalars.

func lanes(t ir.Type) uint64 { return 128 / t.Bits() }

func laneOf(t ir.Type, x *Vector, i uint64) uint64 {
	at := i * t.Bits()
	return x[at/64%2] >> (at % 64) & t.Mask()
}

func setLane(t ir.Type, x *Vector, i, value uint64) {
	at := i * t.Bits()
	half := &x[at/64%2]
	*half = bitselect(t, value<<(at%64), *half, t.Mask()<<(at%64))
}

func splat(t ir.Type, _ uint64, x, _, _ Vector) Vector {
	half := x[0] & t.Mask() * ones(t)
	return Vector{half, half}
}

func extract(t ir.Type, i uint64, x, _, _ Vector) Vector { return Vector{laneOf(t, &x, i)} }

func extractSigned(t ir.Type, i uint64, x, _, _ Vector) Vector {
	return Vector{uint64(uint32(signed(t, laneOf(t, &x, i))))}
}

func replace(t ir.Type, i uint64, x, y, _ Vector) Vector {
	setLane(t, &x, i, y[0])
	return x
}

func shuffle(_ ir.Type, _ uint64, x, y, picks Vector) Vector {
	from := [32]uint64{x[0], x[1], y[0], y[1]} // a pick beyond the operands gives zero
	var result Vector
	for half, eight := range picks {
		for at := 0; at < 64; at += 8 {
			pick := uint8(eight >> at)
			result[half] |= from[pick/8] >> (pick % 8 * 8) & 0xff << at
		}
	}
	return result
}

func swizzle(t ir.Type, _ uint64, x, picks, _ Vector) Vector {
	return shuffle(t, 0, x, Vector{}, picks)
}

// relaxedSwizzle is pshufb: only the top bit of a pick makes a zero.
func relaxedSwizzle(t ir.Type, _ uint64, x, picks, _ Vector) Vector {
	heeded := 0x8f * ones(t)
	return shuffle(t, 0, x, Vector{}, Vector{picks[0] & heeded, picks[1] & heeded})
}

func anyTrue(_ ir.Type, _ uint64, x, _, _ Vector) Vector { return Vector{Bool(x != Vector{})} }

func allTrue(t ir.Type, _ uint64, x, _, _ Vector) Vector {
	for i := range lanes(t) {
		if laneOf(t, &x, i) == 0 {
			return Vector{0}
		}
	}
	return Vector{1}
}

func bitmask(t ir.Type, _ uint64, x, _, _ Vector) (result Vector) {
	for i := range lanes(t) {
		result[0] |= laneOf(t, &x, i) >> (t.Bits() - 1) << i
	}
	return result
}

func narrowSigned(t ir.Type, _ uint64, x, y, _ Vector) Vector { return narrow(t, x, y, clampSigned) }

func narrowUnsigned(t ir.Type, _ uint64, x, y, _ Vector) Vector {
	return narrow(t, x, y, clampUnsigned)
}

func narrow(t ir.Type, x, y Vector, clamp func(ir.Type, int64) uint64) (result Vector) {
	wide := ir.I32
	if t == ir.I8 {
		wide = ir.I16
	}
	n := lanes(wide)
	for i := range n {
		setLane(t, &result, i, clamp(t, signed(wide, laneOf(wide, &x, i))))
		setLane(t, &result, n+i, clamp(t, signed(wide, laneOf(wide, &y, i))))
	}
	return result
}
