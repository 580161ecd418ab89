package wasmgen

// reference returns an expression of a reference type.
func (g *generator) reference(t valType, depth int) *node {
	if table := pick(g, g.tables); table.elem == t && depth > 0 && g.oneIn(3) {
		return piece(t, "(table.get %s %s)", table.name, g.below(table.index, tableSize, depth))
	}
	switch n := g.IntN(8); {
	case n == 0 || depth < -1:
		return piece(t, "%s", t.zero())
	case t == funcRef:
		return piece(t, "(ref.func %s)", pick(g, g.leaves).name)
	case t == externRef:
		return piece(t, "(extern.convert_any %s)", g.expr(anyRef, depth-1))
	case t == anyRef && n == 1 && depth > 0:
		return piece(t, "(any.convert_extern %s)", g.expr(externRef, depth-1))
	case t == anyRef && n < 4:
		return piece(t, "(ref.i31 %s)", g.expr(i32, depth-1))
	case t == anyRef:
		return piece(t, "%s", g.expr(refTo(pick(g, g.aggregates).name), depth))
	case n < 3 && depth > 0:
		return g.cast(t, depth)
	}
	a := g.aggregateNamed(t.heap())
	if a.name == "$s0" { // every struct is a subtype of it
		a = pick(g, g.aggregates[:structCount])
	}
	return piece(t, "%s", g.allocate(a, depth))
}

// cast returns some anyref as a t, or another t if it is none.
func (g *generator) cast(t valType, depth int) *node {
	target := pick(g, []valType{t, valType("(ref " + t.heap() + ")")})
	x := g.expr(anyRef, depth-1)
	l := g.newLabel()
	switch {
	case g.risk():
		return piece(t, "(ref.cast %s %s)", target, x)
	case g.oneIn(2):
		return piece(t, "(block %s (result %s) (drop (br_on_cast %s anyref %s %s)) %s)", l, t, l, target, x, g.expr(t, depth-1))
	}
	failed := g.newLabel()
	return piece(t, "(block %s (result %s) (drop (block %s (result anyref) (br %s (br_on_cast_fail %s anyref %s %s)))) %s)",
		l, t, failed, l, failed, target, x, g.expr(t, depth-1))
}

// object returns a reference to an a that is not null, unless it takes a risk.
func (g *generator) object(a aggregate, depth int) *node {
	t := refTo(a.name)
	l := g.newLabel()
	x := g.expr(t, min(depth-1, 2))
	switch {
	case g.risk():
		return pick(g, []*node{x, piece(t, "(ref.as_non_null %s)", x)})
	case g.oneIn(2):
		return piece("", "(block %s (result %s) (br_on_non_null %s %s) %s)", l, t, l, x, g.allocate(a, 0))
	}
	null := g.newLabel()
	return piece("", "(block %s (result %s) (block %s (br %s (br_on_null %s %s))) %s)", l, t, null, l, null, x, g.allocate(a, 0))
}

// fromAggregate returns a t that comes from a reference, or nil.
func (g *generator) fromAggregate(t valType, depth int) *node {
	a := pick(g, g.aggregates)
	if i := g.IntN(len(a.fields)); a.fields[i].unpacked() == t {
		return g.read(a, i, g.object(a, depth), g.below(i32, minLength, depth))
	}
	if t != i32 {
		return nil
	}
	x := g.expr(anyRef, depth-1)
	switch g.IntN(6) {
	case 0:
		return piece(t, "(ref.is_null %s)", x)
	case 1:
		return piece(t, "(ref.eq (ref.cast eqref %s) (ref.cast eqref %s))", x, g.expr(anyRef, depth-1))
	case 2:
		return piece(t, "(i31.get%s %s)", pick(g, []string{"_s", "_u"}), g.i31(x))
	case 3:
		array := g.aggregates[len(g.aggregates)-1]
		return piece(t, "(array.len %s)", g.object(array, depth))
	default:
		heap := pick(g, []string{a.name, a.name, a.name, "any", "eq", "i31", "struct", "array", "none"})
		return piece(t, "(ref.test (ref %s%s) %s)", pick(g, []string{"", "null "}), heap, x)
	}
}

// i31 returns x if that is an i31, and otherwise another i31, unless it takes a risk.
func (g *generator) i31(x *node) *node {
	if g.risk() {
		return piece("", "(ref.cast i31ref %s)", x)
	}
	l := g.newLabel()
	return piece("", "(block %s (result i31ref) (drop (br_on_cast %s anyref (ref i31) %s)) (ref.i31 %s))", l, l, x, g.atom(i32))
}
