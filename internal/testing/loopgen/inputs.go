package loopgen

import (
	endian "encoding/binary"
	"math"
)

const (
	callsPerModule = 12
	// slotSize is the room of an array that is apart from the others.
	slotSize = pageSize / 4
	// maxSpan leaves a slot some room for stencils, and the first slot for the cells.
	maxSpan = slotSize - 2048
)

var (
	extremeIntegers = []int64{
		0, 0, 1, -1, 2, 0x7f, 0x80, 0xff, 0x100, -0x80, 0x7fff, 0x8000, 0xffff, -0x8000,
		math.MaxInt32, math.MinInt32, math.MaxUint32, math.MaxInt64, math.MinInt64,
	}
	extremeFloats = []float64{
		0, math.Copysign(0, -1), 1, -1, 0.5, -0.5, 1.5, 2.5, 255.5, 0x1p23, 0x1p31, -0x1p31, 0x1p31 - 128, 0x1p32, 0x1p63,
		3e38, -3e38, 1e-40, 1e308, 5e-324, math.Inf(1), math.Inf(-1),
	}
)

// contents returns random bytes, with runs of values that suit the arrays.
func (g *generator) contents(size int) []byte {
	data := make([]byte, 0, size+pageSize/16)
	randomShare := pick(g.dice, 10, 50, 50, 90)
	for len(data) < size {
		e := pick(g.dice, g.arrays...).element
		if e.typ == v128 {
			e = pick(g.dice, elements...)
		}
		end := len(data) + 8*g.between(1, 24)
		isRandom := g.chance(randomShare)
		palette := [4]uint64{g.extreme(e), g.extreme(e), g.extreme(e), g.extreme(e)}
		mask := pick(g.dice, uint64(0), 1, 3, 3)
		for len(data) < end {
			word := g.Uint64()
			if !isRandom {
				word = packed(palette[:mask+1], word, e.size)
			}
			data = endian.LittleEndian.AppendUint64(data, word)
		}
	}
	return data[:size]
}

// packed fills a word with values of some size from a palette, which the bits of choices select.
func packed(palette []uint64, choices uint64, size int) (word uint64) {
	bits := 8 * size
	for shift := 0; shift < 64; shift += bits {
		value := palette[choices>>shift&uint64(len(palette)-1)]
		word |= value & (1<<bits - 1) << shift
	}
	return word
}

func (g *generator) extreme(e element) uint64 {
	switch e.typ {
	case f32:
		return uint64(math.Float32bits(float32(g.float())))
	case f64:
		return math.Float64bits(g.float())
	}
	return uint64(pick(g.dice, extremeIntegers...))
}

func (g *generator) float() float64 {
	if g.chance(60) {
		return float64(g.between(-4000, 4000)) / 12
	}
	return pick(g.dice, extremeFloats...)
}

func (g *generator) integer() int64 {
	return pick(g.dice, int64(g.between(0, 40)), int64(g.between(-300, 300)), pick(g.dice, extremeIntegers...), int64(g.Uint64()))
}

// count returns a number of records that every array has room for.
func (g *generator) count() int {
	var n int
	switch g.IntN(6) {
	case 0:
		n = g.between(0, 40)
	case 1:
		n = 16*g.between(1, 12) + g.between(-2, 2)
	case 2, 3:
		n = 64*g.between(1, 10) + g.between(-2, 2)
	default:
		n = g.between(0, 700)
	}
	for _, a := range g.arrays {
		n = min(n, maxSpan/max(a.step, -a.step))
	}
	return n
}

// span returns the bytes that a walk over n records covers, measured from the first record.
func (a *array) span(n int) (low, high int) {
	last := max(n-1, 0) * a.step
	return min(last, 0) + a.low, max(last, 0) + a.high
}

// arguments returns values for the function's parameters.
func (g *generator) arguments(memorySize int) []any {
	n := g.count()
	addresses := g.layout(n-n%g.unroll, memorySize)
	start := pick(g.dice, 0, 1, g.between(0, 1000), g.between(0, 1000), -g.between(0, n), math.MinInt32+g.between(-n-1, n+1))
	length := pick(g.dice, n, n, n+1, n+1000, max(n-1, 0), g.between(0, n))
	cells := 8
	if g.chance(30) {
		cells = addresses[0] + g.between(-2, n+2)*g.arrays[0].step
	}
	pitch := pick(g.dice, 0, 4, 64, g.between(-200, 200))
	args := []any{
		int32(n), int32(start), int32(length), int32(cells), int32(pitch),
		int32(g.integer()), g.integer(), float32(g.float()), g.float(),
	}
	for k, address := range addresses {
		if k < len(g.arrays) {
			address -= g.arrays[k].bias
		}
		args = append(args, int32(address))
	}
	return args
}

// layout returns the address of each array's first record.
func (g *generator) layout(n, memorySize int) (addresses [4]int) {
	for k, a := range g.arrays {
		low, _ := a.span(n)
		addresses[k] = k*slotSize + 1024 + g.IntN(64)*pick(g.dice, 8, 8, 8, 1) - low
		if a.home != 0 {
			addresses[k] = a.home
		}
	}
	order := g.Perm(len(g.arrays))
	if g.chance(30) {
		addresses[order[0]] = g.atEdge(g.arrays[order[0]], n, memorySize)
	}
	for _, k := range order[1:] {
		if g.chance(35) {
			addresses[k] = addresses[order[0]] + g.overlap(g.arrays[k], g.arrays[order[0]], n)
		}
	}
	return addresses
}

// atEdge places an array so that it just fits at one end of memory, or does not.
func (g *generator) atEdge(a *array, n, memorySize int) int {
	low, high := a.span(n)
	excess := pick(g.dice, 0, 0, 0, 1, 1, a.size, g.between(0, high-low), g.between(0, high-low), pick(g.dice, pageSize, -1<<31))
	if g.chance(30) {
		return -low - excess
	}
	return memorySize - high + excess
}

// overlap returns a distance from another array at which an array overlaps it, or nearly does.
func (g *generator) overlap(a, other *array, n int) int {
	low, high := a.span(n)
	otherLow, otherHigh := other.span(n)
	switch g.IntN(8) {
	case 0, 1:
		return 0
	case 2:
		return g.between(-8, 8) * a.size
	case 3:
		return g.between(-40, 40)
	case 4:
		return pick(g.dice, -1, 1)*pick(g.dice, 16, 32, 64, 128, 256, 512) + g.between(-1, 1)*pick(g.dice, 1, a.size)
	case 5: // end to end
		return pick(g.dice, otherHigh-low, otherLow-high) + g.between(-1, 1)*pick(g.dice, 1, a.size)
	}
	return g.between(-600, 600)
}
