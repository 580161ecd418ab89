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

// A generator holds the state of the module being written.
type generator struct {
	*rand.Rand
	features
	config Config
	copies int // Config.Copies, or 0 once the copies are made
	// One in riskOdds of the operations that can trap is left free to.
	riskOdds int
	// One in spyOdds of the numbers that expressions compute is folded into $sum.
	// That shows more faults, and hides those that need a value to have one use.
	spyOdds int
	fields  []*node // the module's fields so far

	numbers, types []valType               // the numeric types, and all types, to pick from
	operators      map[valType][]*operator // by result
	memories       []memory
	tables         []table
	globals        []variable
	constants      []variable  // immutable globals
	tags           [][]valType // the payload of each
	aggregates     []aggregate
	funcs          []*function // those that may be called by now
	leaves         []*function // those that references may name; they call nothing

	body
}

// Generate returns the module that belongs to a seed.
func Generate(seed uint64, config Config) *Module {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), config: config, copies: config.Copies}
	g.features = features{
		floats:      g.oneIn(2),
		vectors:     g.oneIn(3),
		atomics:     g.oneIn(4),
		bulk:        g.oneIn(3),
		tableWrites: g.oneIn(3),
		tailCalls:   g.oneIn(3),
		exceptions:  g.oneIn(3),
		gc:          g.oneIn(3),
	}
	const never = 1 << 30
	g.riskOdds = pick(g, []int{20, 200, 1000, never})
	g.spyOdds = pick(g, []int{1, 2, 4, never})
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

// pickIf is a conditional expression. Both alternatives are evaluated, with their draws.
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
		g.funcs = append(g.funcs, f)
		g.leaves = append(g.leaves, f)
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
		initial := piece(global.typ, "%s", global.typ.zero())
		if !global.typ.isRef() {
			initial = g.constant(global.typ)
		}
		export := ""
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
