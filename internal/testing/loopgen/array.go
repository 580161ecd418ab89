package loopgen

import (
	"fmt"
	"math/bits"
	"slices"
)

// An element says how an array's values are kept. Its instructions lack the type's prefix.
type element struct {
	typ, load, store string
	size             int
}

var elements = []element{
	{i32, "load8_u", "store8", 1}, {i32, "load8_s", "store8", 1},
	{i32, "load16_u", "store16", 2}, {i32, "load16_s", "store16", 2},
	{i32, "load", "store", 4}, {i64, "load", "store", 8},
	{f32, "load", "store", 4}, {f64, "load", "store", 8},
	{i64, "load8_u", "store8", 1}, {i64, "load8_s", "store8", 1},
	{i64, "load16_u", "store16", 2}, {i64, "load16_s", "store16", 2},
	{i64, "load32_u", "store32", 4}, {i64, "load32_s", "store32", 4},
}

var vectorElements = []element{
	{v128, "load", "store", 16},
	{v128, "load8x8_u", "store64_lane", 8}, {v128, "load8x8_s", "store64_lane", 8},
	{v128, "load16x4_u", "store64_lane", 8}, {v128, "load16x4_s", "store64_lane", 8},
	{v128, "load32x2_u", "store64_lane", 8}, {v128, "load32x2_s", "store64_lane", 8},
	{v128, "load64_zero", "store64_lane", 8}, {v128, "load32_splat", "store32_lane", 4},
}

// An array is a sequence of records, each of one or more fields, which all loops of a module walk through.
type array struct {
	element
	parameter local // the address of the first record visited, less the bias
	fields    int
	step      int  // bytes from one record to the next; negative for a walk downwards
	bias      int  // a constant that every access adds
	immediate bool // constants go in offset= where they can
	stencil   bool // loads also read neighbouring records
	home      int  // if not 0, the first record's address, which the code may have as a constant
	low, high int  // the bytes that accesses cover, measured from the current record
}

func (g *generator) chooseArrays() {
	choices := g.chooseElements()
	uniform, strided, downwards := g.chance(40), g.chance(15), g.chance(12)
	for k := range g.between(2, 4) {
		a := &array{element: pick(g.dice, choices...), parameter: local{fmt.Sprint("$a", k), i32}, fields: 1}
		if uniform && k > 0 {
			a.element = g.arrays[0].element
		}
		if strided && g.chance(60) {
			a.fields = g.between(2, 4)
		}
		a.step = a.size * a.fields
		reversed := g.chance(3)
		if downwards != reversed {
			a.step = -a.step
		}
		a.immediate = g.chance(60)
		a.stencil = g.chance(20) && (k > 0 || g.chance(20))
		if g.chance(30) {
			a.bias = pick(g.dice, 1, 4, 16, 100, 1024, -1, -4, -64, -70000, -1<<31+4096)
		}
		if g.chance(8) {
			a.home = k*slotSize + slotSize/2
		}
		g.arrays = append(g.arrays, a)
		g.types = append(g.types, a.typ)
	}
}

// chooseElements returns the elements that the module's arrays may have.
func (g *generator) chooseElements() []element {
	switch kind := g.IntN(20); {
	case kind < 9:
		g.narrow = true
		return elements[:pick(g.dice, 1, 2, 4, 4)]
	case kind < 11:
		return elements[:5]
	case kind < 14:
		only := g.between(4, 7)
		return elements[only : only+1]
	case kind < 18:
		g.types = append(g.types, pick(g.dice, i32, i64, f32, f64))
		return slices.Concat(elements, elements[4:8], elements[4:8])
	case kind < 19:
		return vectorElements[:1]
	}
	return slices.Concat(vectorElements, slices.Repeat(vectorElements[:1], 8))
}

// A cursor is one loop's way to address an array.
type cursor struct {
	*array
	pointer  local  // if it has a name, it is bumped, and the counter is not used
	base     string // otherwise the address is base + counter*factor; empty for none
	factor   int
	multiply bool // by i32.mul even where a shift would do
	inIndex  bool // the number of the copy is added to the counter, not to the address
	unsteady bool // the base is in memory, so the address need not advance
}

// newCursor emits what an array's addresses need before the loop.
func (l *loop) newCursor(a *array) *cursor {
	c := &cursor{array: a, factor: a.step / l.step, multiply: l.chance(15), inIndex: l.chance(30)}
	first := a.parameter.get()
	if a.home != 0 {
		first = number(i32, int(int32(a.home-a.bias)))
	}
	if l.isPointer && a == l.arrays[0] {
		return c
	}
	unsteady := l.miss == baseInMemory && a == l.arrays[1]
	if a.step%l.step != 0 || !unsteady && l.chance(l.bumping) {
		c.pointer = l.newLocal("p", i32)
		l.emit(c.pointer.set(first))
		return c
	}
	c.base = first
	if !l.fromZero {
		base := l.newLocal("base", i32)
		l.emit(base.set(binary(i32, "sub", first, c.scaled(l.index(), c.factor))))
		c.base = base.get()
	}
	if unsteady {
		l.emit("(i32.store offset=8 (local.get $cells) " + c.base + ")")
		c.base = "(i32.load offset=8 (local.get $cells))"
		c.unsteady = true
	}
	return c
}

func (c *cursor) scaled(index string, factor int) string {
	switch {
	case factor == 1:
		return index
	case c.multiply || !isPowerOfTwo(factor):
		return binary(i32, "mul", index, number(i32, factor))
	}
	return binary(i32, "shl", index, number(i32, bits.TrailingZeros(uint(factor))))
}

func isPowerOfTwo(n int) bool { return n > 0 && n&(n-1) == 0 }

// address returns the immediate and the operand of an access at some bytes from the start of
// a record, which is counted from the iteration's first.
func (l *loop) address(c *cursor, record, bytes int) (immediate, operand string) {
	constant := c.bias + record*c.step + bytes
	operand = c.pointer.get()
	if c.pointer.name == "" {
		index := l.index()
		if c.inIndex && record > 0 {
			index = l.indexOf(record)
			constant = c.bias + bytes
		}
		switch {
		case c.base == "":
			operand = index
		case c.factor < 0 && !c.multiply:
			operand = binary(i32, "sub", c.base, c.scaled(index, -c.factor))
		default:
			operand = binary(i32, "add", c.base, c.scaled(index, c.factor))
		}
	}
	switch {
	case constant == 0:
		return "", operand
	case constant > 0 && c.immediate:
		return fmt.Sprint(" offset=", constant), operand
	}
	return "", binary(i32, "add", operand, number(i32, constant))
}

func (l *loop) load(c *cursor, record, bytes int) string {
	immediate, operand := l.address(c, record, bytes)
	return fmt.Sprintf("(%s.%s%s %s)", c.typ, c.load, immediate, operand)
}

func (l *loop) store(c *cursor, record, bytes int, value string) string {
	immediate, operand := l.address(c, record, bytes)
	if c.typ == v128 && c.store != "store" {
		immediate += " 0" // the lane
	}
	return fmt.Sprintf("(%s.%s%s %s %s)", c.typ, c.store, immediate, operand, value)
}
