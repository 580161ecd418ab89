package wasmgen

import (
	"fmt"
	"slices"
	"strings"
)

// A function is one that the module defines or imports. To be sure to end, it calls only
// those before it, and itself while the global $recursions lasts. All of its loops
// together take at most maxTrips trips, which the local $trips counts.
type function struct {
	name string
	signature
	cost int // roughly, the most statements that a call runs
}

const (
	maxTrips = 12
	maxCost  = 20_000 // no call is added to a function that would then cost more
)

// A body is the state of the function being written.
type body struct {
	self       *function
	isLeaf     bool // it may call nothing
	isSmall    bool // it is kept small enough to be inlined
	locals     []variable
	labels     []label // the open labels that lead forward; those of loops are not listed
	labelCount int     // how many label names have been used
	loops      int     // how many loops are open
	catches    bool    // an open block catches exceptions
	budget     int     // how many more expressions and statements to write
}

// defineFunctions defines the leaves, the tables that hold them, and the functions that call them.
func (g *generator) defineFunctions() {
	imported := len(g.leaves)
	g.declareLeaves()
	g.declareTables()
	for _, f := range g.leaves[imported:] {
		g.define(f, true, pick(g, []int{2, 4, 8, smallBody, 40}))
	}
	count := pick(g, []int{1, 1, 2, 2, 3})
	for i := range count {
		g.defineCaller(fmt.Sprint("$f", i), i == count-1)
	}
}

// declareLeaves chooses the leaves' signatures. Some share one, so that an indirect call has a choice.
func (g *generator) declareLeaves() {
	for i := range 1 + g.IntN(3) {
		f := &function{name: fmt.Sprint("$leaf", i), signature: g.signature(g.types)}
		if i > 0 && g.oneIn(2) {
			f.signature = pick(g, g.leaves).signature
		}
		g.leaves = append(g.leaves, f)
	}
}

// defineCaller defines a function that may call others. The last one takes and returns
// only numbers, so that the host can pass it arguments.
func (g *generator) defineCaller(name string, isLast bool) {
	f := &function{name: name, signature: g.signature(g.types)}
	budget := pick(g, []int{30, 50, 80, 120, 250})
	switch {
	case g.oneIn(600):
		budget = 5000
	case g.oneIn(20):
		budget = 800
	case !isLast && g.oneIn(4):
		budget = smallBody
	}
	if isLast {
		f.signature = g.signature(g.numbers)
	} else if g.tailCalls && g.oneIn(2) {
		f.results = pick(g, g.funcs).results // so that it can tail-call that function
	}
	g.define(f, false, budget)
}

// smallBody is the budget up to which a function stays small enough to be inlined.
const smallBody = 12

// define writes f and exports it, directly if its signature allows.
func (g *generator) define(f *function, isLeaf bool, budget int) {
	g.body = body{self: f, isLeaf: isLeaf, isSmall: budget <= smallBody, budget: budget}
	params := g.declareParams()
	locals, code := g.declareLocals()
	code = g.appendCode(code)
	f.cost++

	needsWrapper := slices.ContainsFunc(slices.Concat(f.params, f.results), g.staysInside)
	export := ""
	if !needsWrapper {
		export = fmt.Sprintf(` (export "%s")`, f.exportName())
	}
	text := lines(slices.Concat(locals, declareScratch(), code)...)
	g.field("(func %s%s%s%s%s)", f.name, export, params, clause("result", f.results), text)
	g.funcs = append(g.funcs, f)
	if needsWrapper {
		g.defineWrapper(f)
	}
}

func (f *function) exportName() string { return strings.TrimPrefix(f.name, "$") }

func (g *generator) declareParams() string {
	var text strings.Builder
	for i, t := range g.self.params {
		g.locals = append(g.locals, variable{fmt.Sprint("$a", i), t})
		fmt.Fprintf(&text, " (param $a%d %s)", i, t)
	}
	return text.String()
}

// declareLocals returns the declarations of some locals, and code that sets most of them.
func (g *generator) declareLocals() (declarations, code []*node) {
	most := min(g.budget, pick(g, []int{4, 4, 12, 12, 48, 48, g.budget / 8}))
	for i, t := range g.typeList(most, g.types) {
		local := variable{fmt.Sprint("$x", i), t}
		if !g.isSmall && !g.oneIn(8) {
			code = append(code, stmt("(local.set %s %s)", local.name, g.initial(t)))
		}
		g.locals = append(g.locals, local)
		declarations = append(declarations, stmt("(local %s %s)", local.name, t))
	}
	return declarations, code
}

// appendCode spends the budget on statements, observes most locals, and leaves the results.
func (g *generator) appendCode(code []*node) []*node {
	results := g.self.results
	if !g.isSmall && g.oneIn(4) {
		code = append(code, g.dispatchLoop(maxDepth))
	}
	for g.budget > smallBody/2 || len(code)+len(results) == 0 {
		code = append(code, g.statement(maxDepth))
	}
	for _, local := range g.locals {
		if !g.isSmall && !g.oneIn(6) {
			code = append(code, g.observe(piece(local.typ, "(local.get %s)", local.name)))
		}
	}
	g.budget += len(results)
	return append(code, g.values(results, 3))
}

// defineWrapper exports a function without parameters or results, which calls f.
func (g *generator) defineWrapper(f *function) {
	g.body = body{self: new(function), isLeaf: true, budget: 40}
	call := row(g.call("", f, maxDepth), g.consume(f.results))
	g.field(`(func (export "%s")%s)`, f.exportName(), lines(append(declareScratch(), call)...))
}

func declareScratch() (declarations []*node) {
	for _, local := range scratchLocals {
		declarations = append(declarations, stmt("(local %s %s)", local.name, local.typ))
	}
	return declarations
}

// scratchLocals are in every function. Random code never picks them, so each keeps its meaning.
var scratchLocals = []variable{
	{"$trips", i32},                          // see anotherTrip
	{"$next", i32},                           // the selector of a dispatch loop
	{"$p0", i32}, {"$p1", i32}, {"$q0", i64}, // addresses; see window
	{"$f32", f32}, {"$f64", f64}, {"$v128", v128}, // temporaries of canonical and observe
	{"$spy_i32", i32}, {"$spy_i64", i64}, {"$spy_f32", f32}, {"$spy_f64", f64}, {"$spy_v128", v128}, // of spy
}

// initial returns a first value for a local, mostly one that cannot be folded.
func (g *generator) initial(t valType) *node {
	if t.isRef() || g.oneIn(4) {
		return g.atom(t)
	}
	m := pick(g, g.memories)
	return piece(t, "(%s.load %s (%s.const %d))", t, m.name, m.index, g.IntN(window/4)*4)
}

// consume returns code that takes values of the given types off the stack.
func (g *generator) consume(types []valType) *node {
	code := row()
	for _, t := range slices.Backward(types) {
		code.kids = append(code.kids, g.consumeOne(t))
	}
	return code
}

func (g *generator) consumeOne(t valType) *node {
	if local, ok := g.find(g.locals, t); ok && !g.oneIn(10) {
		return piece("", "(local.set %s)", local)
	}
	if g.oneIn(4) {
		return piece("", "(drop)")
	}
	return g.observe(piece(t, "(nop)")) // the operand is on the stack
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
