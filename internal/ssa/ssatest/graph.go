// Package ssatest makes random control-flow graphs and numbers for tests.
package ssatest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tamarack/tamarack/internal/ssa"
)

// succCounts is the distribution of a block's number of successors.
var succCounts = [...]int{1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 5, 24, 0}

// Graph returns a function of n empty blocks with random edges and hints. It may
// have irreducible loops, blocks that nothing reaches, blocks that lead to
// themselves, wide switches, and branches with one successor twice.
func Graph(r *rand.Rand, n int) *ssa.Func {
	f := new(ssa.Func)
	f.Reset()
	for i := range n {
		f.NewBlock().Cold = i > 0 && r.IntN(12) == 0
	}
	if n == 1 {
		return f
	}
	reach := 1 + r.IntN(n) // how many blocks an edge may skip
	backward := r.IntN(5)  // the eighths of edges that go back
	for i, b := range f.Blocks {
		succs := succCounts[r.IntN(len(succCounts))]
		for j := range succs {
			to := i + 1 + r.IntN(reach)
			if j == 0 && r.IntN(4) > 0 {
				to = i + 1
			} else if r.IntN(8) < backward {
				to = i - r.IntN(reach)
			}
			target := f.Blocks[min(max(to, 1), n-1)]
			repeated := slices.ContainsFunc(b.Succs, func(e ssa.Edge) bool { return e.Block == target })
			if succs <= 2 || !repeated { // a switch may not have a successor twice
				b.AddSucc(target)
			}
		}
		if len(b.Succs) > 1 && r.IntN(4) == 0 {
			b.Hint = ssa.FirstLikely + ssa.Hint(r.IntN(2))
		}
	}
	return f
}

// Terminate ends b with the terminator that suits its successors. A choice
// among them depends on the I32 selector.
func Terminate(f *ssa.Func, b *ssa.Block, selector ssa.Value) {
	op := [...]ssa.Op{ssa.Return, ssa.Jump, ssa.Branch, ssa.Switch}[min(len(b.Succs), 3)]
	v := f.Add(ssa.Inst{Op: op})
	b.Insts = append(b.Insts, v)
	if len(b.Succs) > 1 {
		f.SetArgs(v, []ssa.Value{selector})
	}
	if op == ssa.Switch {
		cases := make([]uint32, len(b.Succs))
		for i := range cases {
			cases[i] = uint32(i)
		}
		f.SetCases(v, cases)
	}
}

// Edges lists the successors of each block, for a test's message.
func Edges(f *ssa.Func) string {
	var s strings.Builder
	for _, b := range f.Blocks {
		fmt.Fprintf(&s, "\nb%d ->", b.ID)
		for _, e := range b.Succs {
			fmt.Fprintf(&s, " b%d", e.Block.ID)
		}
	}
	return s.String()
}
