// Package irtest makes random control-flow graphs and numbers for tests.
package irtest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tamarack/tamarack/internal/ir"
)

// Graph returns a function of n empty blocks with random edges and hints. It may
// have irreducible loops, blocks that nothing reaches, blocks that lead to
// themselves, wide switches, and branches with one successor twice.
func Graph(r *rand.Rand, n int) *ir.Func {
	f := new(ir.Func)
	f.Reset()
	for i := range n {
		f.NewBlock().Cold = i > 0 && r.IntN(12) == 0
	}
	if n == 1 {
		return f
	}
	reach, backward := 1+r.IntN(n), r.IntN(5)
	for i, b := range f.Blocks {
		succs := [...]int{1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 5, 24, 0}[r.IntN(13)]
		for j := range succs {
			to := i + 1 + r.IntN(reach)
			if j == 0 && r.IntN(4) > 0 {
				to = i + 1
			} else if r.IntN(8) < backward {
				to = i - r.IntN(reach)
			}
			target := f.Blocks[min(max(to, 1), n-1)]
			if succs <= 2 || !slices.ContainsFunc(b.Succs, func(e ir.Edge) bool { return e.Block == target }) {
				b.AddSucc(target)
			}
		}
		if len(b.Succs) > 1 && r.IntN(4) == 0 {
			b.Hint = ir.FirstLikely + ir.Hint(r.IntN(2))
		}
	}
	return f
}

// Terminate ends b with the terminator that suits its successors. A choice
// among them depends on the I32 selector.
func Terminate(f *ir.Func, b *ir.Block, selector ir.Value) {
	op := [...]ir.Op{ir.Return, ir.Jump, ir.Branch, ir.Switch}[min(len(b.Succs), 3)]
	v := f.Add(ir.Inst{Op: op})
	b.Insts = append(b.Insts, v)
	if len(b.Succs) > 1 {
		f.SetArgs(v, []ir.Value{selector})
	}
	if op == ir.Switch {
		cases := make([]uint32, len(b.Succs))
		for i := range cases {
			cases[i] = uint32(i)
		}
		f.SetCases(v, cases)
	}
}

// Edges lists the successors of each block, for a test's message.
func Edges(f *ir.Func) string {
	var s strings.Builder
	for _, b := range f.Blocks {
		fmt.Fprintf(&s, "\nb%d ->", b.ID)
		for _, e := range b.Succs {
			fmt.Fprintf(&s, " b%d", e.Block.ID)
		}
	}
	return s.String()
}
