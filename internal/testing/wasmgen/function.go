package wasmgen

import (
	"fmt"
	"slices"
	"strings"
)

// A function calls only those before it, and itself while $recursions lasts. Its
// loops share a few trips, counted in $trips.
type function struct {
	name string
	signature
	cost int // roughly, the most statements that a call runs
}

const (
	maxTrips = 12
	maxCost  = 20_000
)

// body is the state of the function being written.
type body struct {
	self    *function
	isLeaf  bool
	isSmall bool
	locals  []variable
	labels  []label // those that lead forward
	named   int     // labels so far
	loops   int     // open ones
	catches bool    // something around here catches exceptions
	budget  int     // of nodes
}

func (g *generator) defineFunctions() {
	for i := range 1 + g.IntN(3) {
		f := &function{name: fmt.Sprint("$leaf", i), signature: g.signature(g.types)}
		if i > 0 && g.oneIn(2) {
			f.signature = pick(g, g.leaves).signature
		}
		g.leaves = append(g.leaves, f)
	}
	g.declareTables()
	for _, f := range g.leaves[len(g.funcs):] {
		g.define(f, true, pick(g, []int{2, 4, 8, smallBody, 40}))
	}
	count := pick(g, []int{1, 1, 2, 2, 3})
	for i := range count {
		f, budget := &function{name: fmt.Sprint("$f", i), signature: g.signature(g.types)}, pick(g, []int{30, 50, 80, 120, 250})
		switch {
		case g.oneIn(600):
			budget = 5000
		case g.oneIn(20):
			budget = 800
		case i < count-1 && g.oneIn(4):
			budget = smallBody
		}
		if i == count-1 {
			f.signature = g.signature(g.numbers)
		} else if g.tailCalls && g.oneIn(2) {
			f.results = pick(g, g.funcs).results
		}
		g.define(f, false, budget)
	}
}

// smallBody is the budget up to which a function stays small enough to be inlined.
const smallBody = 12

func (g *generator) define(f *function, isLeaf bool, budget int) {
	g.body = body{self: f, isLeaf: isLeaf, isSmall: budget <= smallBody, budget: budget}
	var header strings.Builder
	for i, t := range f.params {
		g.locals = append(g.locals, variable{fmt.Sprint("$a", i), t})
		fmt.Fprintf(&header, " (param $a%d %s)", i, t)
	}
	var declarations, code []*node
	for i, t := range g.typeList(min(budget, pick(g, []int{4, 4, 12, 12, 48, 48, budget / 8})), g.types) {
		local := variable{fmt.Sprint("$x", i), t}
		if !g.isSmall && !g.oneIn(8) {
			code = append(code, stmt("(local.set %s %s)", local.name, g.initial(t)))
		}
		g.locals = append(g.locals, local)
		declarations = append(declarations, stmt("(local %s %s)", local.name, t))
	}
	if !g.isSmall && g.oneIn(4) {
		code = append(code, g.dispatchLoop(maxDepth))
	}
	for g.budget > smallBody/2 || len(code)+len(f.results) == 0 {
		code = append(code, g.statement(maxDepth))
	}
	for _, local := range g.locals {
		if !g.isSmall && !g.oneIn(6) {
			code = append(code, g.observe(piece(local.typ, "(local.get %s)", local.name)))
		}
	}
	g.budget += len(f.results)
	code = append(code, g.values(f.results, 3))
	export, wrapped := "", slices.ContainsFunc(slices.Concat(f.params, f.results), g.staysInside)
	if !wrapped {
		export = fmt.Sprintf(` (export "%s")`, f.name[1:])
	}
	f.cost++
	g.field("(func %s%s%s%s%s)", f.name, export, header.String(), clause("result", f.results), lines(slices.Concat(declarations, scratch(), code)...))
	g.funcs = append(g.funcs, f)
	if wrapped {
		g.body = body{self: new(function), isLeaf: true, budget: 40}
		call := row(g.call("", f, maxDepth), g.consume(f.results))
		g.field(`(func (export "%s")%s)`, f.name[1:], lines(append(scratch(), call)...))
	}
}

func scratch() (declarations []*node) {
	for _, local := range scratchLocals {
		declarations = append(declarations, stmt("(local %s %s)", local.name, local.typ))
	}
	return declarations
}

// scratchLocals are in every function, apart from the locals that code picks from.
var scratchLocals = []variable{
	{"$trips", i32}, {"$next", i32}, {"$p0", i32}, {"$p1", i32}, {"$q0", i64},
	{"$f32", f32}, {"$f64", f64}, {"$v128", v128},
	{"$spy_i32", i32}, {"$spy_i64", i64}, {"$spy_f32", f32}, {"$spy_f64", f64}, {"$spy_v128", v128},
}

// initial returns a first value for a local, mostly one that cannot be folded.
func (g *generator) initial(t valType) *node {
	if t.isRef() || g.oneIn(4) {
		return g.atom(t)
	}
	m := pick(g, g.memories)
	return piece(t, "(%s.load %s (%s.const %d))", t, m.name, m.index, g.IntN(window/4)*4)
}

// spend counts work that the code being written does.
func (g *generator) spend(cost int) { g.self.cost += cost * g.repeats() }

func (g *generator) repeats() int {
	if g.loops > 0 {
		return maxTrips
	}
	return 1
}

// callee returns a function that this one can afford to call, or nil.
func (g *generator) callee(fits func(*function) bool) *function {
	if g.isLeaf {
		return nil
	}
	first := g.IntN(len(g.funcs))
	for i := range g.funcs {
		if f := g.funcs[(first+i)%len(g.funcs)]; fits(f) && g.self.cost+f.cost*g.repeats() < maxCost {
			g.spend(f.cost)
			return f
		}
	}
	return nil
}

// call returns a call of f, or of something like it. The prefix makes it a tail call.
func (g *generator) call(prefix string, f *function, depth int) *node {
	args, leaf := g.values(f.params, min(depth-1, 2)), slices.Index(g.leaves, f)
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
		if f := g.callee(func(f *function) bool { return slices.Equal(f.results, g.self.results) }); f != nil {
			return g.call("return_", f, depth)
		}
	}
	return piece("", "(return %s)", g.values(g.self.results, min(depth-1, 2)))
}

// consume returns code that takes values of the given types off the stack.
func (g *generator) consume(types []valType) *node {
	code := row()
	for _, t := range slices.Backward(types) {
		if local, ok := g.find(g.locals, t); ok && !g.oneIn(10) {
			code.kids = append(code.kids, piece("", "(local.set %s)", local))
		} else if g.oneIn(4) {
			code.kids = append(code.kids, piece("", "(drop)"))
		} else {
			code.kids = append(code.kids, g.observe(piece(t, "(nop)"))) // the operand is on the stack
		}
	}
	return code
}

// find returns the name of some variable of type t.
func (g *generator) find(among []variable, t valType) (string, bool) {
	first := g.IntN(len(among) + 1)
	for i := range among {
		if v := among[(first+i)%len(among)]; v.typ == t {
			return v.name, true
		}
	}
	return "", false
}
