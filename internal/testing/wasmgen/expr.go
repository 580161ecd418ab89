package wasmgen

import "slices"

// maxDepth is the depth of a function's outermost statements.
const maxDepth = 6

// expr returns an expression of type t, nested about depth deep at most.
func (g *generator) expr(t valType, depth int) *node {
	g.budget--
	exhausted := depth <= 0 || g.budget < 0
	if exhausted || g.oneIn(4) {
		return g.atom(t)
	}
	x := g.operation(t, depth)
	maySpy := !t.isRef() && !g.isSmall
	if maySpy && g.oneIn(g.spyOdds) {
		return g.spy(t, x)
	}
	return x
}

// spy returns x, of type t, and observes its value on the way.
func (g *generator) spy(t valType, x *node) *node {
	observation := g.observe(piece(t, "(local.get $spy_%s)", t))
	return piece(t, "(local.tee $spy_%s %s) %s", t, x, observation)
}

func (g *generator) operation(t valType, depth int) *node {
	if n := g.compound(t, depth); n != nil {
		return n
	}
	if t.isRef() {
		return g.reference(t, depth)
	}
	if len(g.operators[t]) == 0 {
		return g.atom(t)
	}
	return g.apply(pick(g, g.operators[t]), depth)
}

// compound returns an expression that is not a plain operator, or nil.
func (g *generator) compound(t valType, depth int) *node {
	switch n := g.IntN(40); {
	case n < 2:
		return piece(t, "(select (result %s) %s %s %s)", t, g.expr(t, depth-1), g.expr(t, depth-1), g.condition(depth-1))
	case n < 4:
		if local, ok := g.find(g.locals, t); ok {
			return piece(t, "(local.tee %s %s)", local, g.expr(t, depth-1))
		}
	case n < 6:
		return piece(t, "%s", g.structured([]valType{t}, depth))
	case n < 8:
		givesT := func(f *function) bool { return slices.Equal(f.results, []valType{t}) }
		if f := g.callee(givesT); f != nil {
			return piece(t, "%s", g.call("", f, depth))
		}
	case n < 12 && g.gc:
		return g.fromAggregate(t, depth)
	case n == 12 && t.isInt():
		return g.size(t)
	case n > 33 && !t.isRef():
		return g.idiom(t, depth)
	}
	return nil
}

// atom returns an expression without operands to speak of: a variable, a constant or a simple load.
func (g *generator) atom(t valType) *node {
	if local, ok := g.find(g.locals, t); ok && !g.oneIn(5) {
		return piece(t, "(local.get %s)", local)
	}
	globals := pick(g, [][]variable{g.globals, g.globals, g.constants, nil})
	if global, ok := g.find(globals, t); ok {
		return piece(t, "(global.get %s)", global)
	}
	if t.isRef() {
		return g.reference(t, 0)
	}
	if g.oneIn(3) {
		return g.load(t, 0)
	}
	return g.constant(t)
}

// values returns code that leaves values of the given types.
func (g *generator) values(types []valType, depth int) *node {
	mayNest := depth > 0 && g.budget > 0
	if len(types) > 1 && mayNest && g.oneIn(8) {
		return g.structured(types, depth)
	}
	list := row()
	for _, t := range types {
		list.kids = append(list.kids, g.expr(t, depth))
	}
	return list
}

// condition returns an i32 that is zero about as often as not.
func (g *generator) condition(depth int) *node {
	t := pick(g, g.numbers)
	switch n := g.IntN(10); {
	case n == 0:
		return g.expr(i32, depth)
	case n == 1 && depth > 0:
		return piece(i32, "(i32.eqz %s)", g.condition(depth-1))
	case n == 2:
		return piece(i32, "(i32.and %s (i32.const %d))", g.expr(i32, depth-1), 1<<g.IntN(8))
	case n < 5 && !g.isSmall: // differs from one time to the next
		return piece(i32, "(i32.and (i32.popcnt (i32.wrap_i64 (global.get $sum))) (i32.const 1))")
	case n == 5:
		return g.atom(i32) // likely to be tested again
	case t == v128:
		test := pick(g, []string{"v128.any_true", "i8x16.all_true", "i16x8.all_true", "i32x4.all_true", "i64x2.all_true"})
		return piece(i32, "(%s %s)", test, g.expr(t, depth-1))
	case t.isInt():
		return piece(i32, "(%s.%s %s %s)", t, pick(g, comparisons), g.expr(t, depth-1), g.expr(t, depth-2))
	}
	return piece(i32, "(%s.%s %s %s)", t, pick(g, floatComparisons), g.expr(t, depth-1), g.expr(t, depth-2))
}

// below returns an integer under limit, which is a power of two, unless it takes a risk.
func (g *generator) below(t valType, limit, depth int) *node {
	switch {
	case g.risk():
		return pick(g, []*node{g.expr(t, depth-1), g.constant(t), intConst(t, limit*(1+g.IntN(2)))})
	case g.oneIn(3):
		return intConst(t, g.IntN(limit))
	}
	return piece(t, "(%s.and %s (%s.const %d))", t, g.expr(t, depth-1), t, limit-1)
}

// size returns the size of a memory or a table whose index type is t, or nil.
func (g *generator) size(t valType) *node {
	if m := pick(g, g.memories); m.index == t && g.oneIn(2) {
		return piece(t, "(memory.size %s)", m.name)
	}
	if table := pick(g, g.tables); table.index == t {
		return piece(t, "(table.size %s)", table.name)
	}
	return nil
}
