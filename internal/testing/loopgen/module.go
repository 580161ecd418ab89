// Package loopgen generates random loops over arrays, to test a vectorizer. Most have the shapes
// that LLVM emits. The rest are near misses, which a vectorizer must refuse or guard.
//
// Every call ends or traps soon, because each iteration advances through memory. Nothing
// that can be observed depends on the bits of a NaN that arithmetic has produced.
//
// module.go assembles the function from the loops of loop.go, whose statements (body.go) access
// arrays (array.go) and compute expressions (expr.go, rules.go). inputs.go makes the data.
package loopgen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A Module is one test case. It exports the function "run" and the memory "memory".
type Module struct {
	Text   string  // in the text format
	Memory []byte  // what the memory should hold before each call
	Calls  [][]any // the arguments of each call
}

// parameters are, in order: the number of elements, the counter's first value, the number of
// elements before a bounds check fails, the address of the cells in which some loops keep
// what others keep in locals, the distance between rows, four values and four arrays.
const parameters = `(param $n i32) (param $start i32) (param $length i32) (param $cells i32) (param $pitch i32)
    (param $i32 i32) (param $i64 i64) (param $f32 f32) (param $f64 f64)
    (param $a0 i32) (param $a1 i32) (param $a2 i32) (param $a3 i32)`

// The value types.
const (
	i32  = "i32"
	i64  = "i64"
	f32  = "f32"
	f64  = "f64"
	v128 = "v128"
)

const pageSize = 1 << 16

func isFloat(typ string) bool { return typ == f32 || typ == f64 }

// A local is a local variable or a parameter.
type local struct{ name, typ string }

func (l local) get() string             { return "(local.get " + l.name + ")" }
func (l local) set(value string) string { return "(local.set " + l.name + " " + value + ")" }
func (l local) tee(value string) string { return "(local.tee " + l.name + " " + value + ")" }

func (l local) add(amount int) string {
	return l.set(binary(l.typ, "add", l.get(), number(l.typ, amount)))
}

func number(typ string, value int) string { return fmt.Sprintf("(%s.const %d)", typ, value) }

func binary(typ, operator, x, y string) string {
	return "(" + typ + "." + operator + " " + x + " " + y + ")"
}

// dice are a source of random choices.
type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 0x6c6f6f70))} }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

// between includes both ends.
func (d dice) between(low, high int) int { return low + d.IntN(high-low+1) }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// A generator builds one module.
type generator struct {
	dice
	narrow  bool     // only 8- and 16-bit elements, and small constants
	types   []string // those that expressions may have
	arrays  []*array
	unroll  int // how many elements an iteration handles
	locals  []local
	results []local
	code    []string
}

// Generate returns the module of a seed.
func Generate(seed uint64) Module {
	g := &generator{dice: newDice(seed)}
	g.unroll = pick(g.dice, 1, 1, 1, 1, 2, 2, 3, 4, 4, 8)
	g.chooseArrays()
	switch g.IntN(10) {
	case 0:
		g.emitLoop()
		g.emitLoop()
	case 1:
		g.emitNest()
	default:
		g.emitLoop()
	}
	pages := pick(g.dice, 1, 1, 1, 2)
	m := Module{Text: g.text(pages), Memory: g.contents(pages * pageSize)}
	for range callsPerModule {
		m.Calls = append(m.Calls, g.arguments(len(m.Memory)))
	}
	return m
}

func (g *generator) newLocal(role, typ string) local {
	l := local{fmt.Sprint("$", role, len(g.locals)), typ}
	g.locals = append(g.locals, l)
	return l
}

func (g *generator) emit(lines ...string) { g.code = append(g.code, lines...) }

// emitNest emits a loop that runs an inner loop on a few rows.
func (g *generator) emitNest() {
	row := g.newLocal("row", i32)
	g.emit("(loop $rows")
	g.emitLoop()
	for _, a := range g.arrays {
		if g.chance(70) {
			g.emit(a.parameter.set(binary(i32, "add", a.parameter.get(), "(local.get $pitch)")))
		}
	}
	more := binary(i32, "ne", row.get(), number(i32, g.between(2, 3)))
	g.emit(row.add(1), "(br_if $rows "+more+"))")
}

func (g *generator) text(pages int) string {
	var types, values, locals []string
	for _, result := range g.results {
		if result.typ == v128 {
			types = append(types, i64, i64)
			values = append(values, "(i64x2.extract_lane 0 "+result.get()+")", "(i64x2.extract_lane 1 "+result.get()+")")
			continue
		}
		types = append(types, result.typ)
		values = append(values, g.canonical(result.typ, result.get()))
	}
	for _, l := range g.locals {
		locals = append(locals, "(local "+l.name+" "+l.typ+")")
	}
	head := []string{parameters, "(result " + strings.Join(types, " ") + ")", strings.Join(locals, " ")}
	function := strings.Join(slices.Concat(head, g.code, values), "\n    ")
	return fmt.Sprintf("(module\n  (memory (export \"memory\") %d)\n  (func (export \"run\")\n    %s))\n", pages, function)
}

// canonical returns an expression with the same value, but with only one kind of NaN.
func (g *generator) canonical(typ, value string) string {
	if !isFloat(typ) {
		return value
	}
	x := g.newLocal("t", typ)
	return fmt.Sprintf("(select (%s.const nan) %s %s)", typ, x.tee(value), binary(typ, "ne", x.get(), x.get()))
}
