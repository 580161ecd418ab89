package loopgen

import (
	"fmt"
	"slices"
	"strings"
)

// expr returns an expression with at most depth levels of rules above its leaves.
func (b *body) expr(typ string, depth int) string {
	if depth <= 0 {
		return b.leaf(typ)
	}
	other := pick(b.dice, b.types...)
	rules := operators[class(typ)]
	switch {
	case b.miss == hardOperator && b.chance(50):
		rules = hardOperators[class(typ)]
	case other != typ && b.chance(40):
		return b.converted(other, typ, depth-1)
	case b.narrow && typ == i32 && b.chance(35):
		rules = narrowOperators
	case typ != v128 && b.chance(20):
		rules = choices
	case b.chance(4):
		rules = particular[typ]
	}
	if isFloat(typ) {
		b.inexact++
	}
	return b.expand(pick(b.dice, rules...), typ, depth-1)
}

// exact returns an expression all of whose bits are defined, even if it is a NaN.
func (b *body) exact(typ string, depth int) string {
	before := b.inexact
	value := b.expr(typ, depth)
	if b.inexact == before {
		return value
	}
	return b.canonical(typ, value)
}

func (b *body) converted(from, to string, depth int) string {
	if isFloat(to) {
		b.inexact++
	}
	return b.expand(pick(b.dice, conversions[[2]string{from, to}]...), to, depth)
}

// condition returns an i32 that is 0 or 1.
func (b *body) condition(depth int) string {
	typ := pick(b.dice, b.types...)
	if depth > 0 && b.chance(25) {
		return b.expand(pick(b.dice, logic...), i32, depth-1)
	}
	return b.expand(pick(b.dice, comparisons[class(typ)]...), typ, depth-1)
}

func (b *body) leaf(typ string) string {
	reusable := ofType(b.values, typ)
	switch kind := b.IntN(100); {
	case kind < 15 && len(reusable) > 0:
		return pick(b.dice, reusable...).get()
	case kind >= 96 && typ == i32:
		return b.indexOf(b.record)
	case kind >= 90:
		return b.invariant(typ)
	}
	var sources []*cursor
	for k, c := range b.cursors {
		// The first array is the usual destination, so it is read less often.
		if c.typ == typ && (k > 0 || b.chance(40)) {
			sources = append(sources, c)
		}
	}
	if len(sources) > 0 {
		return b.read(pick(b.dice, sources...))
	}
	c := pick(b.dice, b.cursors...)
	if c.typ == typ {
		return b.read(c)
	}
	return b.converted(c.typ, typ, 0)
}

func ofType(locals []local, typ string) []local {
	return slices.DeleteFunc(slices.Clone(locals), func(l local) bool { return l.typ != typ })
}

// invariant returns a value that the loop does not change, unless it overwrites the cells.
func (b *body) invariant(typ string) string {
	earlier := ofType(b.earlier, typ)
	switch {
	case b.miss == factorInMemory:
		return "(" + typ + ".load offset=16 (local.get $cells))"
	case len(earlier) > 0 && b.chance(70):
		return pick(b.dice, earlier...).get()
	case typ == i32 && b.chance(50):
		return b.expand("(i32.and (local.get $i32) (i32.const {1|15|127|255|256|32767|65535}))", i32, 0)
	}
	return b.parameter(typ)
}

func (b *body) parameter(typ string) string {
	if typ == v128 {
		return pick(b.dice, splats...)
	}
	return "(local.get $" + typ + ")"
}

// constantOf returns a constant, using choose to pick one of so many.
func (b *body) constantOf(typ string, choose func(int) int) string {
	values := constants[typ]
	if b.narrow && typ == i32 {
		values = narrowConstants
	}
	return "(" + typ + ".const " + values[choose(len(values))] + ")"
}

// expand fills in a rule, whose language rules.go describes.
func (b *body) expand(rule, typ string, depth int) string {
	return b.expandWith(rule, typ, depth, map[string]string{})
}

// expandWith starts with some holes bound to text.
func (b *body) expandWith(rule, typ string, depth int, bound map[string]string) string {
	var out strings.Builder
	rest := strings.ReplaceAll(rule, "T", typ)
	for {
		before, after, found := strings.Cut(rest, "{")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		hole, after, _ := strings.Cut(after, "}")
		rest = after
		out.WriteString(b.fill(hole, typ, depth, bound))
	}
}

func (b *body) fill(hole, typ string, depth int, bound map[string]string) string {
	if text, ok := bound[hole]; ok {
		return text
	}
	if strings.Contains(hole, "|") {
		words := strings.Split(hole, "|")
		return words[b.detail(len(words))]
	}
	name, explicitType, hasType := strings.Cut(hole, ":")
	if hasType {
		typ = explicitType
	}
	switch name {
	case "x", "y":
		value := b.newLocal("t", typ)
		bound[name] = value.get()
		return value.tee(b.expr(typ, b.shallower(depth)))
	case "t":
		bound[name] = b.newLocal("t", typ).name
		return bound[name]
	case "c", "d":
		bound[name] = b.constantOf(typ, b.detail)
		return bound[name]
	case "operand":
		return b.operand(typ, depth)
	case "arm":
		return b.arm(typ, depth)
	case "exact":
		return b.exact(typ, depth)
	case "if":
		return b.condition(depth)
	case "count":
		return b.shiftCount(typ)
	case "lanes":
		return b.shuffleLanes()
	}
	return b.expr(name, b.shallower(depth))
}

// shallower keeps trees from being full, and so too large.
func (b *body) shallower(depth int) int { return pick(b.dice, depth, depth, 0) }

func (b *body) operand(typ string, depth int) string {
	switch kind := b.IntN(10); {
	case kind < 3:
		return b.constantOf(typ, b.detail)
	case kind < 4, kind < 8 && b.miss == factorInMemory:
		return b.invariant(typ)
	}
	return b.expr(typ, b.shallower(depth))
}

// arm returns an operand that is evaluated on a condition. Its loads may be conditional too, or come before.
func (b *body) arm(typ string, depth int) string {
	if b.miss != conditionalAccess && b.chance(80) {
		return b.operand(typ, depth)
	}
	b.arms++
	value := b.operand(typ, depth)
	b.arms--
	return value
}

func (b *body) shiftCount(typ string) string {
	if b.chance(15) {
		return b.parameter(typ)
	}
	counts := []int{1, 1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 63}
	if b.narrow {
		counts = counts[:10]
	}
	return number(typ, counts[b.detail(len(counts))])
}

func (b *body) shuffleLanes() string {
	size := pick(b.dice, 1, 2, 4, 8)
	var lanes []string
	for range 16 / size {
		first := b.detail(32/size) * size
		for k := range size {
			lanes = append(lanes, fmt.Sprint(first+k))
		}
	}
	return strings.Join(lanes, " ")
}
