package wasmgen

import (
	"fmt"
	"slices"
	"strings"
)

type label struct {
	name  string
	types []valType
}

// anotherTrip is the condition on every branch to a loop.
var anotherTrip = fmt.Sprintf("(i32.lt_u (local.tee $trips (i32.add (local.get $trips) (i32.const 1))) (i32.const %d))", maxTrips)

func (g *generator) newLabel() string {
	g.named++
	return fmt.Sprint("$l", g.named)
}

// hint returns, now and then, a hint for the branch that follows.
func (g *generator) hint() string {
	if g.oneIn(6) {
		return fmt.Sprintf(`(@metadata.code.branch_hint "\0%d") `, g.IntN(2))
	}
	return ""
}

// within writes code from which l can be branched to.
func (g *generator) within(l label, write func() *node) *node {
	g.labels = append(g.labels, l)
	n := write()
	g.labels = g.labels[:len(g.labels)-1]
	return n
}

func (g *generator) statements(depth int) *node {
	list := lines()
	for n := 1 + g.IntN(4); n > 0 && g.budget > 0; n-- {
		list.kids = append(list.kids, g.statement(depth))
	}
	if g.copies > 0 && len(list.kids) > 0 && g.oneIn(3) {
		list.kids, g.copies = slices.Repeat(list.kids, g.copies), 0
		return list
	}
	if depth < 3 && len(list.kids) > 0 && g.oneIn(6) { // the same again invites reuse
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

func (g *generator) statement(depth int) *node {
	g.budget--
	g.spend(1)
	if depth > 1 && g.oneIn(3) {
		if n := g.controlStatement(depth); n != nil {
			return n
		}
	}
	depth = 1 + g.IntN(4)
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

func (g *generator) controlStatement(depth int) *node {
	switch n := g.IntN(16); {
	case n < 5:
		types := g.typeList(pick(g, []int{0, 0, 3}), g.types)
		return stmt("%s %s", g.structured(types, depth), g.consume(types))
	case n < 7:
		return g.loop(depth)
	case n < 8:
		return pick(g, []func(int) *node{g.dispatchLoop, g.switchStatement})(depth)
	case n < 10 && len(g.labels) > 0:
		l := pick(g, g.labels)
		return stmt("%s(br_if %s %s %s) %s", g.hint(), l.name, g.values(l.types, 2), g.condition(3), g.consume(l.types))
	case n < 12:
		return stmt("%s(if %s (then%s %s%s))", g.hint(), g.condition(3), g.statements(depth-2), g.leave(depth), g.statements(0))
	case n < 15 && g.exceptions:
		return g.tryStatement(depth)
	}
	return nil
}

// leave returns code after which nothing runs, or else nothing.
func (g *generator) leave(depth int) *node {
	switch {
	case g.risk():
		return stmt("(unreachable)")
	case g.exceptions && (g.catches && g.oneIn(2) || g.oneIn(5)):
		return g.throw()
	case len(g.labels) > 0 && !g.oneIn(6):
		l := pick(g, g.labels)
		if g.oneIn(3) {
			return g.branchTable(l.types)
		}
		return stmt("(br %s %s)", l.name, g.values(l.types, 2))
	case g.oneIn(3) || g.tailCalls:
		return stmt("%s", g.exit(depth))
	}
	return stmt("(nop)")
}

func (g *generator) branchTable(types []valType) *node {
	var targets []string
	for count := 1 + g.IntN(pick(g, []int{3, 8, 24})); len(targets) < count; {
		if l := pick(g, g.labels); slices.Equal(l.types, types) {
			targets = append(targets, l.name)
		}
	}
	index := g.below(i32, pick(g, []int{2, 8, 32}), 3)
	if g.oneIn(4) {
		index = g.expr(i32, 2)
	}
	return stmt("(br_table %s %s %s)", strings.Join(targets, " "), g.values(types, 2), index)
}

// structured returns a block or an if that leaves values of the given types.
func (g *generator) structured(types []valType, depth int) *node {
	l := label{g.newLabel(), types}
	arm := func() *node { return g.sequence(types, depth) }
	switch g.IntN(6) {
	case 0, 1:
		return piece("", "(block %s%s%s)", l.name, clause("result", types), g.within(l, arm))
	case 2: // without an else, what goes in comes out
		values, condition := g.values(types, depth-2), g.condition(min(depth-1, 3))
		return piece("", "(if %s%v %s %s (then %s%s))", l.name, signature{types, types}, values, condition, g.consume(types), g.within(l, arm))
	}
	return piece("", "%s(if %s%s %s (then%s) (else%s))", g.hint(), l.name, clause("result", types),
		g.condition(min(depth-1, 3)), g.within(l, arm), g.within(l, arm))
}

func (g *generator) loop(depth int) *node {
	name, types := g.newLabel(), g.typeList(pick(g, []int{0, 0, 3}), g.types)
	entry := g.values(types, 2)
	g.loops++
	defer func() { g.loops-- }()
	if g.oneIn(3) && len(types) == 0 { // tested at the top
		exit := label{name: g.newLabel()}
		body := g.within(exit, func() *node { return g.statements(depth - 1) })
		return stmt("(block %s (loop %s (br_if %s (i32.eqz %s))%s (br %s)))", exit.name, name, exit.name, anotherTrip, body, name)
	}
	return stmt("%s (loop %s%v %s%s (br_if %s (i32.and (i32.or %s (i32.const %d)) %s))) %s", entry, name, signature{types, types},
		g.consume(types), g.sequence(types, depth), name, g.condition(2), g.IntN(2), anotherTrip, g.consume(types))
}

// cases returns blocks around a br_table on selector. The code of each case falls
// into the next, and ends with what ending returns.
func (g *generator) cases(count int, selector *node, depth int, ending func() *node) *node {
	outer := len(g.labels)
	for range count {
		g.labels = append(g.labels, label{name: g.newLabel()})
	}
	var targets []string
	for i := range count + g.IntN(3) {
		targets = append(targets, g.labels[len(g.labels)-1-min(i, count-1)].name)
		if g.oneIn(6) {
			targets[i] = pick(g, g.labels[outer:]).name
		}
	}
	code := lines(piece("", "(br_table %s %s)", strings.Join(targets, " "), selector))
	for len(g.labels) > outer {
		l := g.labels[len(g.labels)-1]
		g.labels = g.labels[:len(g.labels)-1]
		g.budget += 2
		code = lines(slices.Concat([]*node{piece("", "(block %s%s)", l.name, code)}, g.statements(depth-3).kids, []*node{ending()})...)
	}
	return code
}

func (g *generator) switchStatement(depth int) *node {
	exit := label{name: g.newLabel()}
	return stmt("(block %s%s)", exit.name, g.within(exit, func() *node {
		return g.cases(2+g.IntN(6), g.below(i32, 8, 3), depth, func() *node { return stmt("(br %s)", exit.name) })
	}))
}

// dispatchLoop returns a loop around a br_table on a local, in which a jump sets
// the local and branches to the loop.
func (g *generator) dispatchLoop(depth int) *node {
	name, count, selector := g.newLabel(), 2+g.IntN(pick(g, []int{4, 8, 20})), "$next"
	if len(g.self.params) > 0 && g.self.params[0] == i32 && g.oneIn(2) {
		selector = g.locals[0].name
	}
	start := stmt("(local.set %s %s)", selector, g.below(i32, 4, 2))
	g.loops++
	code := g.cases(count, piece("", "(local.get %s)", selector), depth, func() *node {
		target := intConst(i32, g.IntN(count+1))
		switch g.IntN(6) {
		case 0:
			target = g.below(i32, 8, 3)
		case 1:
			return stmt("(local.set %s %s) (br_if %s %s)", selector, target, name, anotherTrip)
		}
		return stmt("(if (i32.and (i32.ne %s (i32.const 0)) %s) (then (local.set %s %s) (br %s)))", g.condition(2), anotherTrip, selector, target, name)
	})
	g.loops--
	return stmt("%s (loop %s%s)", start, name, code)
}
