package wasmgen

import "slices"

// spend adds to the function's cost, for code that runs at the present place.
func (g *generator) spend(cost int) { g.self.cost += cost * g.repeats() }

// repeats returns how often the present place may run in one call.
func (g *generator) repeats() int {
	if g.loops > 0 {
		return maxTrips
	}
	return 1
}

// callee returns a function that fits and that this one can afford to call, or nil.
func (g *generator) callee(fits func(*function) bool) *function {
	if g.isLeaf {
		return nil
	}
	first := g.IntN(len(g.funcs))
	for i := range g.funcs {
		f := g.funcs[(first+i)%len(g.funcs)]
		affordable := g.self.cost+f.cost*g.repeats() < maxCost
		if fits(f) && affordable {
			g.spend(f.cost)
			return f
		}
	}
	return nil
}

// call returns a call of f. A leaf may instead be called through a reference or a table,
// which may reach another leaf of its type. The prefix "return_" makes it a tail call.
func (g *generator) call(prefix string, f *function, depth int) *node {
	args := g.values(f.params, min(depth-1, 2))
	leaf := slices.Index(g.leaves, f)
	switch {
	case leaf < 0 || g.oneIn(2):
		return piece("", "(%scall %s %s)", prefix, f.name, args)
	case g.oneIn(4):
		callee := piece("", "(ref.func %s)", f.name)
		if g.risk() {
			callee = piece("", "(ref.cast (ref null $type%d) %s)", leaf, g.expr(funcRef, depth-1))
		}
		return piece("", "(%scall_ref $type%d %s %s)", prefix, leaf, args, callee)
	}
	t := pick(g, g.tables[:funcTables])
	return piece("", "(%scall_indirect %s (type $type%d) %s %s)", prefix, t.name, leaf, args, g.entryLike(t, leaf, depth))
}

// callStatement returns a call whose results are consumed, or nil.
func (g *generator) callStatement(depth int) *node {
	if g.oneIn(12) && !g.isLeaf {
		return g.recursion(depth)
	}
	f := g.callee(func(*function) bool { return true })
	if f == nil {
		return nil
	}
	return stmt("%s %s", g.call("", f, depth), g.consume(f.results))
}

// recursion returns a call of the present function, which is made while $recursions lasts.
func (g *generator) recursion(depth int) *node {
	const guarded = "(if (i32.gt_s (global.get $recursions) (i32.const 0)) (then" +
		" (global.set $recursions (i32.sub (global.get $recursions) (i32.const 1))) %s))"
	if g.tailCalls && g.oneIn(2) {
		return stmt(guarded, g.call("return_", g.self, depth))
	}
	return stmt(guarded, row(g.call("", g.self, depth), g.consume(g.self.results)))
}

// exit returns code that leaves the function.
func (g *generator) exit(depth int) *node {
	if g.tailCalls {
		sameResults := func(f *function) bool { return slices.Equal(f.results, g.self.results) }
		if f := g.callee(sameResults); f != nil {
			return g.call("return_", f, depth)
		}
	}
	return piece("", "(return %s)", g.values(g.self.results, min(depth-1, 2)))
}
