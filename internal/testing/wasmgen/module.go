// Package wasmgen writes random WebAssembly modules, for comparing engines.
//
// A module is valid, its functions end soon, and they give the same results on
// any engine, for NaNs are made canonical wherever their bits could be seen. Each
// module draws on a few features and a few favourite instructions, so that rare
// combinations come up. Most operations are kept from trapping, so that code runs
// far, and functions fold their locals into an exported global.
//
// Imports are functions over numbers from the module "host", which may return anything,
// and from "state" a mutable global of each type of number, under the type's name.
package wasmgen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Config chooses what modules may contain.
type Config struct {
	// Relaxed admits the relaxed vector instructions, on whose results engines
	// need not agree.
	Relaxed bool
	// Portable suits an engine that is driven through a narrow interface: a module imports
	// nothing, exports no vector, and has neither legacy exceptions nor small pages.
	Portable bool
	// Copies, if set, is how often one run of statements is repeated. It makes no other
	// difference to the module, whose functions may then take long.
	Copies int
}

// A Module is a generated module.
type Module struct{ root *node }

// String returns the module in the text format.
func (m *Module) String() string {
	var s strings.Builder
	m.root.write(&s, 0)
	return s.String()
}

// features are the parts of the language that one module uses.
type features struct {
	floats, vectors, atomics, bulk, tableWrites, tailCalls, exceptions, gc bool
}

type generator struct {
	*rand.Rand
	features
	config Config
	copies int // 0 once they are made
	// One in riskOdds of the operations that can trap is left free to.
	riskOdds int
	// One in spyOdds of the numbers that expressions compute is folded into $sum.
	// That shows more faults, and hides those that need a value to have one use.
	spyOdds int
	fields  []*node

	numbers, types []valType // with repeats, as weights
	operators      map[valType][]*operator
	memories       []memory
	tables         []table
	globals        []variable
	constants      []variable // immutable globals
	tags           [][]valType
	aggregates     []aggregate
	funcs          []*function // those that may be called by now
	leaves         []*function // those that references may name; they call nothing

	body
}

// Generate returns the module that belongs to a seed.
func Generate(seed uint64, config Config) *Module {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), config: config, copies: config.Copies}
	g.features = features{
		floats: g.oneIn(2), vectors: g.oneIn(3), atomics: g.oneIn(4), bulk: g.oneIn(3),
		tableWrites: g.oneIn(3), tailCalls: g.oneIn(3), exceptions: g.oneIn(3), gc: g.oneIn(3),
	}
	g.riskOdds = pick(g, []int{20, 200, 1000, 1 << 30})
	g.spyOdds = pick(g, []int{1, 2, 4, 1 << 30})
	g.chooseTypes()
	g.chooseOperators()
	g.declareImports()
	g.declareMemories()
	g.declareGlobals()
	g.declareTags()
	g.defineFunctions()
	g.defineDigest()
	return &Module{piece("", "(module%s)\n", lines(g.fields...))}
}

func pick[T any](g *generator, from []T) T { return from[g.IntN(len(from))] }

func pickIf[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// risk reports whether to let an operation trap.
func (g *generator) risk() bool { return g.oneIn(g.riskOdds) }

// staysInside reports whether no export may have a t.
func (g *generator) staysInside(t valType) bool { return t.isRef() || t == v128 && g.config.Portable }

// field adds a module field. The shrinker may drop it, if nothing refers to it.
func (g *generator) field(format string, args ...any) {
	g.fields = append(g.fields, stmt(format, args...))
}

func (g *generator) chooseTypes() {
	g.numbers = []valType{i32, i32, i32, i64, i64}
	if g.floats {
		g.numbers = append(g.numbers, f32, f32, f64, f64)
	}
	if g.vectors {
		g.numbers = append(g.numbers, v128, v128, v128, v128, v128)
	}
	g.types = slices.Clone(g.numbers)
	if g.tableWrites {
		g.types = append(g.types, funcRef)
	}
	if g.gc {
		g.declareAggregates()
	}
}

func (g *generator) declareImports() {
	for i := range pickIf(g.config.Portable, 0, pick(g, []int{0, 0, 1, 2})) {
		f := &function{name: fmt.Sprint("$host", i), signature: g.signature(g.numbers), cost: 1}
		g.field(`(import "host" "%d" (func %s%v))`, i, f.name, f.signature)
		g.funcs, g.leaves = append(g.funcs, f), append(g.leaves, f)
	}
	if !g.config.Portable && g.oneIn(4) { // two names for one global
		t := pick(g, g.numbers)
		for _, name := range []string{"$shared0", "$shared1"} {
			g.field(`(import "state" "%s" (global %s (mut %s)))`, t, name, t)
			g.globals = append(g.globals, variable{name, t})
		}
	}
}

func (g *generator) declareGlobals() {
	g.field(`(global $sum (export "sum") (mut i64) (i64.const 0))`)
	g.field(`(global $recursions (mut i32) (i32.const %d))`, g.IntN(12))
	for i := range 1 + g.IntN(6) {
		global := variable{fmt.Sprint("$g", i), pick(g, g.types)}
		initial, export := piece(global.typ, "%s", global.typ.zero()), ""
		if !global.typ.isRef() {
			initial = g.constant(global.typ)
		}
		if g.oneIn(2) && !g.staysInside(global.typ) {
			export = fmt.Sprintf(` (export "g%d")`, i)
		}
		if g.oneIn(5) {
			g.field("(global %s%s %s %s)", global.name, export, global.typ, initial)
			g.constants = append(g.constants, global)
		} else {
			g.field("(global %s%s (mut %s) %s)", global.name, export, global.typ, initial)
			g.globals = append(g.globals, global)
		}
	}
}

// defineDigest exports a function that folds the globals and tables into $sum.
func (g *generator) defineDigest() {
	var code []*node
	for _, global := range g.globals {
		code = append(code, g.observe(piece(global.typ, "(global.get %s)", global.name)))
	}
	for _, t := range g.tables {
		for i := steadyPart; i < tableSize && g.tableWrites; i++ {
			code = append(code, g.observe(piece(t.elem, "(table.get %s (%s.const %d))", t.name, t.index, i)))
		}
	}
	g.field(`(func (export "digest") (local $v128 v128)%s)`, lines(code...))
	g.defineFuncDigest()
	if g.gc {
		g.defineAnyDigest()
	}
}

// observe returns a statement that folds a value into $sum.
func (g *generator) observe(x *node) *node {
	const mix = "(global.set $sum (i64.add %s (i64.mul (global.get $sum) (i64.const 1000003))))"
	switch x.typ {
	case i64:
		return stmt(mix, x)
	case i32:
		x = piece(i64, "(i64.extend_i32_u %s)", x)
	case f32:
		x = piece(i64, "(i64.extend_i32_u (i32.reinterpret_f32 %s))", x)
	case f64:
		x = piece(i64, "(i64.reinterpret_f64 %s)", x)
	case v128:
		x = piece(i64, "(i64.sub (i64x2.extract_lane 0 (local.tee $v128 %s)) (i64.rotl (i64x2.extract_lane 1 (local.get $v128)) (i64.const 7)))", x)
	case funcRef:
		x = piece(i64, "(call $digest_func %s)", x)
	case externRef:
		x = piece(i64, "(call $digest_any (any.convert_extern %s))", x)
	default:
		x = piece(i64, "(call $digest_any %s)", x)
	}
	return stmt(mix, x)
}
