package wasmgen

import (
	"fmt"
	"strings"
)

// A node is a piece of a module's text. What keeps a module terminating and
// deterministic is in the text of nodes, so their kids can be cut freely.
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

func lines(kids ...*node) *node { return &node{kids: kids, lines: true} }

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
