package wasmgen

import (
	"fmt"
	"strings"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

type memory struct {
	name   string
	index  valType // the type of its addresses
	size   int     // in bytes, at the start
	shared bool
}

// Most addresses are below window, so that loads meet earlier stores. The locals
// $p0, $p1 and $q0 always hold such addresses.
const window = 256

func (g *generator) declareMemories() {
	for i := range pick(g, []int{1, 1, 1, 2, 3}) {
		m := memory{name: fmt.Sprint("$m", i), index: pick(g, []valType{i32, i32, i32, i64}), size: 1 << 16}
		limits := pick(g, []string{"1 1", "1 3"})
		m.shared = g.atomics && g.oneIn(2)
		if m.shared {
			limits += " shared"
		} else if g.oneIn(8) && !g.config.Portable {
			m.size = 8*window + g.IntN(64)
			limits = fmt.Sprintf("%d %d (pagesize 1)", m.size, m.size+g.IntN(8))
		}
		g.field(`(memory %s (export "m%d") %s %s)`, m.name, i, m.index, limits)
		g.field("(data (memory %s) (%s.const 0) %s)", m.name, m.index, g.data(window+32))
		g.field("(data (memory %s) (%s.const %d) %s)", m.name, m.index, m.size-32, g.data(32))
		g.memories = append(g.memories, m)
	}
	g.field("(data $passive %s)", g.data(window))
}

// load returns a plain load of a t.
func (g *generator) load(t valType, depth int) *node {
	m := pick(g, g.memories)
	offset, address := g.address(m, t.size(), 1, depth)
	return piece(t, "(%s.load %s offset=%d %s)", t, m.name, offset, address)
}

// access returns op, which accesses memory, with operands.
func (g *generator) access(op *operator, depth int) *node {
	m := pick(g, g.memories)
	align := 1
	if op.Effects&wasm.Atomic != 0 && !g.risk() {
		align = int(op.Width)
	}
	lane := ""
	if op.Immediates == wasm.ImmMemArgLane {
		lane = fmt.Sprint(" ", g.IntN(int(op.Lanes)))
	}
	offset, address := g.address(m, int(op.Width), align, depth)
	if !strings.HasPrefix(op.verb, "atomic.wait") {
		operands := g.values(op.params[1:], depth-1)
		return piece(op.result(), "(%s %s offset=%d%s %s %s)", op.Name, m.name, offset, lane, address, operands)
	}
	// A wait traps on a memory that is not shared. Its timeout is zero, so that it never blocks.
	if !m.shared && !g.risk() {
		return g.atom(i32)
	}
	return piece(i32, "(%s %s offset=%d %s %s (i64.const 0))", op.Name, m.name, offset, address, g.expr(op.params[1], depth-1))
}

// address returns the offset and the address for an access of width bytes. Unless it takes
// a risk, the access is in bounds and aligned. The address has one of the forms from which
// a compiler builds addressing modes, or concludes that a bounds check is not needed.
func (g *generator) address(m memory, width, align, depth int) (uint64, *node) {
	t := m.index
	aligned := func(x int) int { return x & -align }
	offset := aligned(pick(g, []int{0, 0, 0, 1, 2, 4, 4, 8, 8, 12, 16, 127, 128}))
	last := aligned(m.size - width - offset) // the highest address that is in bounds
	// masked returns an unknown, aligned number below limit.
	masked := func(t valType, limit int) *node {
		return piece(t, "(%s.and %s (%s.const %d))", t, g.expr(t, depth-1), t, aligned(limit-1))
	}
	// negative returns an unknown, aligned number from -limit to -1.
	negative := func(limit int) *node { return binop(t, "or", masked(t, limit), intConst(t, -limit)) }
	mayUsePointer := align == 1 // pointers are not aligned

	var address *node
	switch n := g.IntN(19); {
	case g.risk():
		return g.riskyAddress(m, width, depth)
	case n < 2:
		address = intConst(t, last)
	case n < 3:
		address = binop(t, "sub", intConst(t, last), masked(t, 2))
	case n < 6, depth <= 0 && !mayUsePointer:
		address = intConst(t, aligned(g.IntN(8)*4))
	case n < 10 && mayUsePointer, depth <= 0:
		address = piece(t, "(local.get %s)", g.pointer(t))
	case n < 11: // a base and a displacement
		base := masked(t, window)
		address = binop(t, "add", base, intConst(t, aligned(g.IntN(64))))
	case n < 12: // a base and a scaled index
		base := masked(t, window)
		index := masked(t, 16)
		address = piece(t, "(%s.add %s (%s.shl %s %s))", t, base, t, index, intConst(t, g.IntN(5)))
	case n < 13: // a sum that wraps
		address = piece(t, "(%s.add (%s.or %s %s) %s)", t, t, masked(t, window), intConst(t, -window), intConst(t, window))
	case n < 14 && t == i32: // as Go's compiler writes it, with bits that the wrap must drop
		base := masked(i64, window)
		high := int64(g.IntN(3)) << 32
		low := int64(g.IntN(8) * 8)
		address = piece(t, "(i32.wrap_i64 (i64.add %s %s))", base, intConst(i64, high+low))
	case n < 14:
		address = piece(t, "(i64.extend_i32_u %s)", masked(i32, window))
	case n == 14 && mayUsePointer: // a field, after the pointer's own check
		address = piece(t, "(%s.add (local.get %s) %s)", t, g.pointer(t), intConst(t, g.IntN(24)))
	case n == 15: // three terms, of which the last two wrap
		base := masked(t, window)
		address = piece(t, "(%s.add (%s.add %s %s) %s)", t, t, base, negative(16), intConst(t, 16))
	case n == 16 && t == i32: // an index with unknown high bits, which the wrap must drop
		base := masked(i64, window)
		index := g.expr(i64, depth-1)
		mask := -1<<32 | int64(aligned(15))
		address = piece(t, "(i32.wrap_i64 (i64.add %s (i64.and %s (i64.const %d))))", base, index, mask)
	default:
		address = masked(t, window)
	}
	return uint64(offset), address
}

// riskyAddress is address for an access that is likely to be just, or far, out of bounds.
func (g *generator) riskyAddress(m memory, width, depth int) (uint64, *node) {
	t := m.index
	last := m.size - width
	bits := 8 * t.size()
	switch g.IntN(5) {
	case 0:
		return 0, intConst(t, last+1+g.IntN(width))
	case 1:
		return uint64(last), g.below(t, 2, depth)
	case 2:
		return g.edgeInt(bits), g.below(t, window, depth)
	case 3: // in bounds, were the offset to wrap
		return 16, piece(t, "(%s.or %s %s)", t, g.expr(t, depth-1), intConst(t, -16))
	}
	return g.edgeInt(bits), g.expr(t, depth-1)
}

// pointer returns the name of a local of type t that holds an address below window.
func (g *generator) pointer(t valType) string {
	if t == i64 {
		return "$q0"
	}
	return pick(g, []string{"$p0", "$p1"})
}

func (g *generator) setPointer(depth int) *node {
	t := pick(g, g.memories).index
	return stmt("(local.set %s (%s.and %s (%s.const %d)))", g.pointer(t), t, g.expr(t, depth-1), t, window-1)
}

// update returns a statement that changes a number in memory in place.
func (g *generator) update(depth int) *node {
	m := pick(g, g.memories)
	t := pick(g, []valType{i32, i64})
	place := fmt.Sprintf("%s offset=%d (local.get %s)", m.name, g.IntN(4)*4, g.pointer(m.index))
	verb := pick(g, []string{"add", "sub", "and", "or", "xor"})
	var load, store string // the suffixes of a narrow access
	if g.oneIn(3) {
		store = pick(g, []string{"8", "16"})
		load = store + pick(g, []string{"_s", "_u"})
	}
	operands := []*node{piece(t, "(%s.load%s %s)", t, load, place), g.expr(t, depth-2)}
	first := g.IntN(2)
	return stmt("(%s.store%s %s (%s.%s %s %s))", t, store, place, t, verb, operands[first], operands[1-first])
}

// span returns the start and the length of a range of m. The length has the given type.
func (g *generator) span(m memory, length valType, depth int) (start, count *node) {
	n := pick(g, []int{0, 1, 2, 3, 4, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 129, 300, 1100})
	switch {
	case g.oneIn(6): // at the very end, or one byte beyond
		beyond := pickIf(g.risk(), 1, 0)
		return intConst(m.index, m.size-n+beyond), intConst(length, n)
	case g.oneIn(2):
		return g.below(m.index, window, depth), intConst(length, n)
	}
	return g.below(m.index, window, depth), g.below(length, pick(g, []int{8, 64, 1024}), depth)
}

func (g *generator) bulkMemory(depth int) *node {
	to := pick(g, g.memories)
	from := pick(g, g.memories)
	switch n := g.IntN(10); {
	case n < 4:
		length := to.index
		if from.index == i32 {
			length = i32
		}
		start, count := g.span(to, length, depth)
		return stmt("(memory.copy %s %s %s %s %s)", to.name, from.name, start, g.below(from.index, window, depth), count)
	case n < 7:
		start, count := g.span(to, to.index, depth)
		return stmt("(memory.fill %s %s %s %s)", to.name, start, g.expr(i32, depth-1), count)
	case n < 8:
		start := g.below(to.index, window, depth)
		source := g.below(i32, window/2, depth)
		count := g.below(i32, window/2, depth)
		return stmt("(memory.init %s $passive %s %s %s)", to.name, start, source, count)
	case g.risk():
		return stmt("(data.drop $passive)")
	}
	return g.observe(piece(to.index, "(memory.grow %s %s)", to.name, g.below(to.index, 2, depth)))
}
