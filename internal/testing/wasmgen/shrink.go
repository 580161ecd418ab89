package wasmgen

import "slices"

// Shrink makes m as small as it can while fails stays true of its text. It removes
// statements, replaces expressions with zero, and replaces nodes with their descendants,
// until none of that helps. Some of the texts that it tries are not valid, and fails must
// be false of those.
func (m *Module) Shrink(fails func(text string) bool) {
	s := shrinker{stillFails: func() bool { return fails(m.String()) }}
	for s.progress = true; s.progress; {
		s.progress = false
		s.shrink(m.root)
	}
}

type shrinker struct {
	stillFails func() bool
	progress   bool
}

// try puts simpler in n's place, and leaves it there if the module still fails.
func (s *shrinker) try(n *node, simpler node) bool {
	old := *n
	*n = simpler
	if s.stillFails() {
		s.progress = true
		return true
	}
	*n = old
	return false
}

func (s *shrinker) shrink(n *node) {
	if n.lines {
		s.dropStatements(n)
	}
	if s.tryZero(n) {
		return
	}
	for promoted := n.typ != ""; promoted; {
		promoted = s.promote(n, n, maxPromotion)
	}
	for _, kid := range slices.Backward(n.kids) {
		s.shrink(kid)
	}
}

// tryZero tries to replace an expression with the zero of its type.
func (s *shrinker) tryZero(n *node) bool {
	isExpression := n.typ != "" && n.typ != statement
	if !isExpression || n.text == n.typ.zero() {
		return false
	}
	return s.try(n, node{text: n.typ.zero(), typ: n.typ})
}

// dropStatements removes runs of statements, long ones first.
func (s *shrinker) dropStatements(list *node) {
	mustStay := func(n *node) bool { return n.typ != statement }
	for size := len(list.kids); size > 0; size /= 2 {
		for end := len(list.kids); end >= size; end -= size {
			if slices.ContainsFunc(list.kids[end-size:end], mustStay) {
				continue
			}
			rest := slices.Delete(slices.Clone(list.kids), end-size, end)
			s.try(list, *lines(rest...))
		}
	}
}

// maxPromotion is how many levels a node may rise in one step.
const maxPromotion = 3

// promote tries to replace n with a node of its type that is at most levels below under.
// An inexact node is not promoted, since it would lose the parent that makes its NaNs canonical.
func (s *shrinker) promote(n, under *node, levels int) bool {
	for _, kid := range under.kids {
		fits := kid.typ == n.typ && !kid.inexact
		if fits && s.try(n, *kid) {
			return true
		}
		if levels > 1 && s.promote(n, kid, levels-1) {
			return true
		}
	}
	return false
}
