package wasmgen

import (
	"fmt"
	"strings"
)

// A node is a piece of a module's text, and its kids are the pieces inside it. Whatever
// makes a module end and keeps it deterministic is in the text of a node and never in a
// kid, so the shrinker can remove or replace kids freely.
type node struct {
	text string // with a hole for each kid; empty for a list
	kids []*node
	// typ is that of an expression's one value, or statement, or empty for any
	// other piece.
	typ valType
	// inexact marks an expression that may give any NaN.
	inexact bool
	lines   bool // a list that gives each kid a line
}

// hole marks the place of a kid in a node's text.
const hole = "\x00"

// String stands for n in the text of its parent.
func (n *node) String() string { return hole }

// piece formats a node's text. Arguments that are nodes become its kids.
func piece(t valType, format string, args ...any) *node {
	n := &node{typ: t, text: fmt.Sprintf(format, args...)}
	for _, arg := range args {
		if kid, ok := arg.(*node); ok {
			n.kids = append(n.kids, kid)
		}
	}
	return n
}

func stmt(format string, args ...any) *node { return piece(statement, format, args...) }

// binop applies the instruction t.verb to two operands.
func binop(t valType, verb string, x, y *node) *node { return piece(t, "(%s.%s %s %s)", t, verb, x, y) }

// lines returns a list with each kid on a line of its own.
func lines(kids ...*node) *node { return &node{kids: kids, lines: true} }

// row returns a list on one line.
func row(kids ...*node) *node { return &node{kids: kids} }

func (n *node) write(s *strings.Builder, depth int) {
	if n.text == "" {
		separator := " "
		if n.lines {
			depth++
			separator = "\n" + strings.Repeat("  ", depth)
		}
		for i, kid := range n.kids {
			if n.lines || i > 0 {
				s.WriteString(separator)
			}
			kid.write(s, depth)
		}
		return
	}
	rest := n.text
	for _, kid := range n.kids {
		before, after, _ := strings.Cut(rest, hole)
		s.WriteString(before)
		kid.write(s, depth)
		rest = after
	}
	s.WriteString(rest)
}

func (n *node) clone() *node {
	c := *n
	c.kids = make([]*node, len(n.kids))
	for i, kid := range n.kids {
		c.kids[i] = kid.clone()
	}
	return &c
}
