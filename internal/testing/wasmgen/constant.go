package wasmgen

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
)

// edgeInt returns an integer of the given width that is likely to be a special case:
// a small number, a shift count, a mask, or the neighbour of a power of two.
func (g *generator) edgeInt(bits int) uint64 {
	var x uint64
	switch g.IntN(8) {
	case 0:
		x = g.Uint64()
	case 1:
		x = g.Uint64N(2)
	case 2, 3:
		x = g.Uint64N(10)
	case 4:
		x = pick(g, []uint64{10, 16, 24, 31, 32, 33, 48, 56, 63, 64, 100, 255, 1000, 0xffff, 0xff00})
	case 5:
		x = 1 << g.IntN(bits)
		x += g.Uint64N(3) - 1
	default:
		x = 1 << pick(g, []int{7, 8, 15, 16, 31, 32, bits - 1, bits})
		x -= g.Uint64N(2)
	}
	if g.oneIn(6) {
		x = -x
	}
	return x & (1<<bits - 1)
}

// edgeFloats are the values at which rounding, conversion or overflow changes.
var edgeFloats = []float64{
	0, 0.5, 1, 1.5, 2, 2.5, 3, 0.1, 0.49999997, 255, 1 << 23, 1<<31 - 128, 1<<31 - 1, 1<<31 - 0.5, 1 << 31, 1<<31 + 1,
	1<<32 - 256, 1<<32 - 1, 1 << 32, 1 << 52, 1 << 63, 1 << 64, math.MaxFloat32, math.MaxFloat64,
	math.SmallestNonzeroFloat32, math.SmallestNonzeroFloat64, math.Inf(1),
}

// The layouts of the two types of float.
const (
	f32FractionBits = 23
	f64FractionBits = 52
	f32Infinity     = 0xff << f32FractionBits
	f64Infinity     = 0x7ff << f64FractionBits
)

// edgeFloat returns the bits of a float of the given width that is likely to be a special case.
func (g *generator) edgeFloat(bits int) uint64 {
	x := pick(g, edgeFloats)
	var sign uint64
	if g.Uint64N(3) == 2 {
		sign = 1 << (bits - 1)
	}
	switch {
	case g.oneIn(12) && bits == 32: // a NaN
		return sign | f32Infinity | 1<<g.IntN(f32FractionBits)
	case g.oneIn(12) && bits == 64:
		return sign | f64Infinity | 1<<g.IntN(f64FractionBits)
	case g.oneIn(3):
		x = float64(g.IntN(4000)) / 16
	}
	if bits == 32 {
		return sign | uint64(math.Float32bits(float32(x)))
	}
	return sign | math.Float64bits(x)
}

// edgeVector returns 16 bytes of special lanes, which are sometimes all the same.
func (g *generator) edgeVector() (v []byte) {
	if g.oneIn(8) {
		return []byte(strings.Repeat(pick(g, []string{"\x00", "\xff"}), 16))
	}
	bits := 8 << g.IntN(4)
	same := g.oneIn(4)
	newLane := g.edgeInt
	if bits >= 32 && g.floats && g.oneIn(2) {
		newLane = g.edgeFloat
	}
	lane := newLane(bits)
	for len(v) < 16 {
		v = binary.LittleEndian.AppendUint64(v, lane)[:len(v)+bits/8]
		if !same {
			lane = newLane(bits)
		}
	}
	return v
}

func (g *generator) constant(t valType) *node {
	switch t {
	case i32:
		return intConst(t, int64(int32(g.edgeInt(32))))
	case i64:
		return intConst(t, int64(g.edgeInt(64)))
	case f32:
		bits := g.edgeFloat(32)
		return floatConst(t, float64(math.Float32frombits(uint32(bits))), bits>>31 != 0, bits&(1<<f32FractionBits-1))
	case f64:
		bits := g.edgeFloat(64)
		return floatConst(t, math.Float64frombits(bits), bits>>63 != 0, bits&(1<<f64FractionBits-1))
	}
	v := g.edgeVector()
	return piece(t, "(v128.const i64x2 %#x %#x)", binary.LittleEndian.Uint64(v), binary.LittleEndian.Uint64(v[8:]))
}

func intConst[T int | int64](t valType, x T) *node { return piece(t, "(%s.const %d)", t, x) }

// floatConst spells x. The sign and the payload are given apart, because converting a NaN may change them.
func floatConst(t valType, x float64, negative bool, payload uint64) *node {
	minus := pickIf(negative, "-", "")
	switch {
	case math.IsNaN(x):
		return piece(t, "(%s.const %snan:%#x)", t, minus, payload)
	case math.IsInf(x, 0):
		return piece(t, "(%s.const %sinf)", t, minus)
	}
	return piece(t, "(%s.const %g)", t, x)
}

// data returns a string literal of n special bytes, where n is a multiple of 16.
func (g *generator) data(n int) string {
	var s strings.Builder
	for range n / 16 {
		v := g.edgeVector()
		if g.oneIn(3) {
			v = binary.LittleEndian.AppendUint64(nil, g.Uint64())
			v = binary.LittleEndian.AppendUint64(v, g.Uint64())
		}
		for _, b := range v {
			fmt.Fprintf(&s, `\%02x`, b)
		}
	}
	return `"` + s.String() + `"`
}

// shuffleLanes returns the 16 byte indices of a shuffle, mostly one that a machine has
// an instruction for. It permutes lanes of 1, 2, 4 or 8 bytes.
func (g *generator) shuffleLanes() string {
	size := 1 << g.IntN(4)
	count := 16 / size
	from := g.IntN(32) // the parameter of the pattern
	operands := pick(g, []int{1, 2, 2})
	// source returns the lane of the two operands that goes to lane i of the result.
	source := pick(g, []func(i int) int{
		func(int) int { return g.IntN(2 * count) }, // arbitrary, with twice the weight
		func(int) int { return g.IntN(2 * count) },
		func(int) int { return from },                                                  // a broadcast
		func(i int) int { return from + i },                                            // a rotation
		func(i int) int { return i + count*g.IntN(2) },                                 // a blend
		func(i int) int { return i/2 + i%2*count + from%2*count/2 },                    // interleaved
		func(i int) int { return 2*i + from%2 },                                        // every other lane
		func(i int) int { return i ^ from },                                            // reversed in groups
		func(i int) int { return i/(count/2)*count + g.IntN(count) },                   // a half from each operand
		func(i int) int { return pickIf(i == from%count, g.IntN(2*count), i) },         // one lane replaced
		func(i int) int { return pickIf(i/(count/2) == from%2, i^g.IntN(count/2), i) }, // one half permuted
		func(i int) int { return pickIf(i < from%count, count, i-from%count) },         // shifted up
	})
	var s strings.Builder
	for i := range count {
		lane := source(i) % (operands * count)
		for b := range size {
			fmt.Fprint(&s, " ", lane*size+b)
		}
	}
	return s.String()
}
