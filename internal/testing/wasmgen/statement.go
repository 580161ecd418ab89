package wasmgen

import "slices"

// statements returns a few statements, or none if the budget is spent.
func (g *generator) statements(depth int) *node {
	list := lines()
	for n := 1 + g.IntN(4); n > 0 && g.budget > 0; n-- {
		list.kids = append(list.kids, g.statement(depth))
	}
	if len(list.kids) == 0 {
		return list
	}
	if g.copies > 0 && g.oneIn(3) {
		list.kids = slices.Repeat(list.kids, g.copies)
		g.copies = 0
		return list
	}
	if depth < 3 && g.oneIn(6) { // a repeated statement lets the compiler reuse values
		list.kids = append(list.kids, pick(g, list.kids).clone())
	}
	return list
}

// sequence returns statements, and then values of the given types.
func (g *generator) sequence(types []valType, depth int) *node {
	list := g.statements(depth - 1)
	if len(types) > 0 {
		list.kids = append(list.kids, g.values(types, depth-1))
	}
	return list
}

// statement returns code that leaves the stack as it was.
func (g *generator) statement(depth int) *node {
	g.budget--
	g.spend(1)
	if depth > 1 && g.oneIn(3) {
		if n := g.controlStatement(depth); n != nil {
			return n
		}
	}
	return g.simpleStatement(1 + g.IntN(4))
}

func (g *generator) simpleStatement(depth int) *node {
	switch n := g.IntN(32); {
	case n < 4:
		return g.apply(pick(g, g.operators[statement]), depth)
	case n < 5:
		return g.update(depth)
	case n < 6:
		return g.setPointer(depth)
	case n < 8 && len(g.globals) > 0:
		global := pick(g, g.globals)
		return stmt("(global.set %s %s)", global.name, g.expr(global.typ, depth))
	case n < 10 && g.bulk:
		return g.bulkMemory(depth)
	case n == 10 && g.tableWrites:
		return g.tableWrite(depth)
	case n > 10 && n < 15 && g.gc:
		return g.aggregateWrite(depth)
	case n == 15 && g.atomics:
		return stmt("(atomic.fence)")
	case n > 15 && n < 19:
		if call := g.callStatement(depth); call != nil {
			return call
		}
	case n > 20 && len(g.locals) > 0:
		local := pick(g, g.locals)
		return stmt("(local.set %s %s)", local.name, g.expr(local.typ, depth-g.IntN(2)))
	}
	return g.observe(g.expr(pick(g, g.types), depth))
}
