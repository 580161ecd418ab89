package regalloc

import "testing"

// BanishEagerly makes the allocator treat every function as too large, until the test ends.
func BanishEagerly(t *testing.T, blocks int) {
	usual := liveInBudget
	liveInBudget = func(int) (total, each int) { return 0, blocks }
	t.Cleanup(func() { liveInBudget = usual })
}
