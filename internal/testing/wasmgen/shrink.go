package wasmgen

import "slices"

// Shrink cuts m down for as long as fails holds of its text. Some of the texts
// that it tries are not valid, and fails must be false of those.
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
	if *n = simpler; s.stillFails() {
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
	if n.typ != "" && n.typ != statement && n.text != n.typ.zero() && s.try(n, node{text: n.typ.zero(), typ: n.typ}) {
		return
	}
	for n.typ != "" && s.promote(n, n, maxPromotion) {
	}
	for _, kid := range slices.Backward(n.kids) {
		s.shrink(kid)
	}
}

// dropStatements removes runs of statements, long ones first.
func (s *shrinker) dropStatements(list *node) {
	for size := len(list.kids); size > 0; size /= 2 {
		for end := len(list.kids); end >= size; end -= size {
			if !slices.ContainsFunc(list.kids[end-size:end], func(n *node) bool { return n.typ != statement }) {
				s.try(list, *lines(slices.Delete(slices.Clone(list.kids), end-size, end)...))
			}
		}
	}
}

// maxPromotion is how many levels a node may rise in one step.
const maxPromotion = 3

// promote tries to replace n with something of its type from below under.
func (s *shrinker) promote(n, under *node, levels int) bool {
	for _, kid := range under.kids {
		if kid.typ == n.typ && !kid.inexact && s.try(n, *kid) || levels > 1 && s.promote(n, kid, levels-1) {
			return true
		}
	}
	return false
}
