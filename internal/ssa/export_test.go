package ssa

import "testing"

// LimitSearch lets ResolveLarge search only so many edges, until the test ends.
func LimitSearch(t *testing.T, edges int) {
	usual := searchBudget
	t.Cleanup(func() { searchBudget = usual })
	searchBudget = func(int) int { return edges }
}
