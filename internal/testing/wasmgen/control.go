package wasmgen

import (
	"fmt"
	"slices"
	"strings"
)

// A label is a target for branches, which pass it values of the given types.
type label struct {
	name  string
	types []valType
}

// anotherTrip counts a trip, and is true while the function has trips left. It is part
// of the condition of every branch to a loop.
var anotherTrip = fmt.Sprintf("(i32.lt_u (local.tee $trips (i32.add (local.get $trips) (i32.const 1))) (i32.const %d))", maxTrips)

func (g *generator) newLabel() string {
	g.labelCount++
	return fmt.Sprint("$l", g.labelCount)
}

// hint returns, now and then, a hint for the branch that follows.
func (g *generator) hint() string {
	if g.oneIn(6) {
		return fmt.Sprintf(`(@metadata.code.branch_hint "\0%d") `, g.IntN(2))
	}
	return ""
}

// within calls write with l among the labels that can be branched to.
func (g *generator) within(l label, write func() *node) *node {
	g.labels = append(g.labels, l)
	n := write()
	g.labels = g.labels[:len(g.labels)-1]
	return n
}

// controlStatement returns a statement that holds other statements or branches, or nil.
func (g *generator) controlStatement(depth int) *node {
	switch n := g.IntN(16); {
	case n < 5:
		types := g.blockTypes()
		block := g.structured(types, depth)
		return stmt("%s %s", block, g.consume(types))
	case n < 7:
		return g.loop(depth)
	case n < 8:
		if g.oneIn(2) {
			return g.dispatchLoop(depth)
		}
		return g.switchStatement(depth)
	case n < 10 && len(g.labels) > 0:
		return g.branchIf()
	case n < 12:
		return g.leaveIf(depth)
	case n < 15 && g.exceptions:
		return g.tryStatement(depth)
	}
	return nil
}

// blockTypes returns the types of the values that a block passes, mostly none.
func (g *generator) blockTypes() []valType { return g.typeList(pick(g, []int{0, 0, 3}), g.types) }

func (g *generator) branchIf() *node {
	target := pick(g, g.labels)
	hint := g.hint()
	values := g.values(target.types, 2)
	condition := g.condition(3)
	return stmt("%s(br_if %s %s %s) %s", hint, target.name, values, condition, g.consume(target.types))
}

// leaveIf returns an if whose arm is likely to jump away, and then has dead code.
func (g *generator) leaveIf(depth int) *node {
	hint := g.hint()
	condition := g.condition(3)
	before := g.statements(depth - 2)
	jump := g.leave(depth)
	dead := g.statements(0)
	return stmt("%s(if %s (then%s %s%s))", hint, condition, before, jump, dead)
}

// leave returns a trap, a throw, a branch or a return, and now and then a nop.
func (g *generator) leave(depth int) *node {
	switch {
	case g.risk():
		return stmt("(unreachable)")
	case g.exceptions && g.chooseToThrow():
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

// branchTable returns a br_table to labels of the given types, of which there is at least one.
func (g *generator) branchTable(types []valType) *node {
	count := 1 + g.IntN(pick(g, []int{3, 8, 24}))
	var targets []string
	for len(targets) < count {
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
	case 2: // an if without an else, which has its results as parameters
		values := g.values(types, depth-2)
		condition := g.condition(min(depth-1, 3))
		drop := g.consume(types)
		then := g.within(l, arm)
		return piece("", "(if %s%v %s %s (then %s%s))", l.name, signature{types, types}, values, condition, drop, then)
	}
	hint := g.hint()
	condition := g.condition(min(depth-1, 3))
	then := g.within(l, arm)
	otherwise := g.within(l, arm)
	return piece("", "%s(if %s%s %s (then%s) (else%s))", hint, l.name, clause("result", types), condition, then, otherwise)
}

func (g *generator) loop(depth int) *node {
	name := g.newLabel()
	types := g.blockTypes()
	entry := g.values(types, 2)
	g.loops++
	defer func() { g.loops-- }()
	if g.oneIn(3) && len(types) == 0 { // tested at the top
		exit := label{name: g.newLabel()}
		body := g.within(exit, func() *node { return g.statements(depth - 1) })
		return stmt("(block %s (loop %s (br_if %s (i32.eqz %s))%s (br %s)))", exit.name, name, exit.name, anotherTrip, body, name)
	}
	takeParams := g.consume(types)
	body := g.sequence(types, depth)
	condition := g.condition(2)
	always := g.IntN(2) // if 1, the loop runs until the trips are used up
	takeResults := g.consume(types)
	return stmt("%s (loop %s%v %s%s (br_if %s (i32.and (i32.or %s (i32.const %d)) %s))) %s",
		entry, name, signature{types, types}, takeParams, body, name, condition, always, anotherTrip, takeResults)
}

// cases returns count nested blocks around a br_table on selector, as a compiler writes
// a switch. The code of each case ends with what ending returns, and then falls into the next.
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
		block := piece("", "(block %s%s)", l.name, code)
		body := g.statements(depth - 3)
		code = lines(slices.Concat([]*node{block}, body.kids, []*node{ending()})...)
	}
	return code
}

func (g *generator) switchStatement(depth int) *node {
	exit := label{name: g.newLabel()}
	leave := func() *node { return stmt("(br %s)", exit.name) }
	body := g.within(exit, func() *node {
		count := 2 + g.IntN(6)
		selector := g.below(i32, 8, 3)
		return g.cases(count, selector, depth, leave)
	})
	return stmt("(block %s%s)", exit.name, body)
}

// dispatchLoop returns a loop around a br_table on a local, as in an interpreter or in
// the output of Go's compiler. A case jumps to another by setting the local and
// branching to the loop.
func (g *generator) dispatchLoop(depth int) *node {
	name := g.newLabel()
	count := 2 + g.IntN(pick(g, []int{4, 8, 20}))
	selector := "$next"
	startsWithI32 := len(g.self.params) > 0 && g.self.params[0] == i32
	if startsWithI32 && g.oneIn(2) {
		selector = g.locals[0].name
	}
	start := stmt("(local.set %s %s)", selector, g.below(i32, 4, 2))
	jump := func() *node { return g.dispatchJump(name, selector, count) }
	g.loops++
	code := g.cases(count, piece("", "(local.get %s)", selector), depth, jump)
	g.loops--
	return stmt("%s (loop %s%s)", start, name, code)
}

// dispatchJump returns a conditional jump to one of the count cases of a dispatch loop.
func (g *generator) dispatchJump(loop, selector string, count int) *node {
	target := intConst(i32, g.IntN(count+1))
	switch g.IntN(6) {
	case 0:
		target = g.below(i32, 8, 3)
	case 1:
		return stmt("(local.set %s %s) (br_if %s %s)", selector, target, loop, anotherTrip)
	}
	return stmt("(if (i32.and (i32.ne %s (i32.const 0)) %s) (then (local.set %s %s) (br %s)))",
		g.condition(2), anotherTrip, selector, target, loop)
}
