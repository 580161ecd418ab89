package wasmgen

import (
	"fmt"
	"strings"
)

type table struct {
	name        string
	index, elem valType
}

// The first funcTables tables are filled with the leaves in order, repeated as needed.
// Writes keep to the entries from steadyPart on, so that a call through an earlier one
// finds the type that it expects.
const (
	funcTables = 2
	tableSize  = 16
	steadyPart = tableSize / 2
)

func (g *generator) declareTables() {
	var entries strings.Builder
	for i := range tableSize - 1 {
		entries.WriteString(" " + g.leaves[i%len(g.leaves)].name)
	}
	for i, f := range g.leaves {
		g.field("(type $type%d (func%v))", i, f.signature)
	}
	elems := []valType{funcRef, funcRef}
	if g.gc {
		elems = append(elems, pick(g, []valType{anyRef, externRef}))
	}
	for i, elem := range elems {
		t := table{fmt.Sprint("$t", i), pick(g, []valType{i32, i32, i32, i64}), elem}
		g.field("(table %s %s %d %d %s)", t.name, t.index, tableSize, tableSize+g.IntN(2)*8, elem)
		if elem == funcRef {
			g.field("(elem (table %s) (%s.const 0) func%s)", t.name, t.index, entries.String())
		}
		if elem == funcRef && g.oneIn(3) {
			at := steadyPart + g.IntN(4)
			leaf := pick(g, g.leaves)
			g.field("(elem (table %s) (%s.const %d) funcref (ref.null func) (ref.func %s))", t.name, t.index, at, leaf.name)
		}
		g.tables = append(g.tables, t)
	}
	g.field("(elem $entries func%s)", entries.String())
}

// entryLike returns the index in t of a function with the type of the given leaf.
func (g *generator) entryLike(t table, leaf, depth int) *node {
	if g.risk() {
		return g.below(t.index, 2*tableSize, depth)
	}
	other := g.IntN(steadyPart)
	wanted := g.leaves[leaf].signature
	found := g.leaves[other%len(g.leaves)].signature
	if found.String() != wanted.String() {
		other = leaf
	}
	if g.oneIn(3) {
		return intConst(t.index, leaf)
	}
	return piece("", "(select %s %s %s)", intConst(t.index, leaf), intConst(t.index, other), g.condition(depth-1))
}

func (g *generator) tableWrite(depth int) *node {
	t := pick(g, g.tables)
	at := piece(t.index, "(%s.add %s %s)", t.index, g.below(t.index, 4, depth), intConst(t.index, steadyPart))
	switch n := g.IntN(10); {
	case n == 0:
		return g.observe(piece(t.index, "(table.grow %s %s %s)", t.name, g.expr(t.elem, depth-1), g.below(t.index, 4, depth)))
	case n == 1:
		return stmt("(table.fill %s %s %s %s)", t.name, at, g.expr(t.elem, depth-1), g.below(t.index, 4, depth))
	case n == 2:
		return stmt("(table.copy %s %s %s %s %s)", t.name, t.name, at, g.below(t.index, steadyPart, depth), g.below(t.index, 4, depth))
	case n == 3 && t.elem == funcRef:
		return stmt("(table.init %s $entries %s %s %s)", t.name, at, g.below(i32, steadyPart, depth), g.below(i32, 4, depth))
	case g.risk():
		return stmt("(elem.drop $entries)")
	}
	return stmt("(table.set %s %s %s)", t.name, at, g.expr(t.elem, depth-1))
}

// defineFuncDigest defines a function that tells functions apart by their types.
func (g *generator) defineFuncDigest() {
	var tests []*node
	for i := range g.leaves {
		tests = append(tests, stmt("(if (ref.test (ref $type%d) (local.get 0)) (then (return (i64.const %d))))", i, i+1))
	}
	g.field("(func $digest_func (param funcref) (result i64)%s (i64.const 0))", lines(tests...))
}
