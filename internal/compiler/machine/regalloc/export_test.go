package regalloc

import "testing"

// BanishEagerly makes the allocator treat every function as too large, until the test ends.
func BanishEagerly(t *testing.T, blocks int) {
	usual, remembered := liveInBudget, maxRemembered
	liveInBudget, maxRemembered = func(int) (total, each int) { return 0, blocks }, blocks
	t.Cleanup(func() { liveInBudget, maxRemembered = usual, remembered })
}
