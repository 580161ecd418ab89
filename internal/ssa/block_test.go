package ssa_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/ssatest"
	"github.com/tamarack/tamarack/internal/ssa/tir"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// A route is an edge as its source sees it: where it goes, and its phi operand.
type route struct {
	to      *ssa.Block
	operand ssa.Value
}

func routes(f *ssa.Func, b *ssa.Block) (all []route) {
	for _, e := range b.Succs {
		r := route{to: e.Block}
		if phis := f.Phis(e.Block); len(phis) > 0 {
			r.operand = f.Args(phis[0])[e.Index]
		}
		all = append(all, r)
	}
	return all
}

// edit changes b's edges at random, and makes the same change in want.
func edit(r *rand.Rand, f *ssa.Func, b *ssa.Block, want map[*ssa.Block][]route) {
	i, old := r.IntN(len(b.Succs)), want[b]
	switch r.IntN(5) {
	case 0:
		f.KeepSucc(b, i)
		want[b] = []route{old[i]}
	case 1:
		middle := f.SplitEdge(b, i)
		want[middle], old[i] = []route{old[i]}, route{to: middle}
	case 2:
		tail, last := f.NewBlock(), len(b.Insts)-1
		b.MoveSuccs(tail)
		b.AddSucc(tail)
		tail.Insts, b.Insts[last] = append(tail.Insts, b.Insts[last]), f.Add(ssa.Inst{Op: ssa.Jump})
		want[tail], want[b] = old, []route{{to: tail}}
	case 3:
		if len(old) == 2 {
			b.SwapSuccs()
			slices.Reverse(old)
		}
	default:
		f.SetBlocks(slices.DeleteFunc(slices.Clone(f.Blocks), func(b *ssa.Block) bool { return b.ID > 0 && len(b.Preds) == 0 }))
	}
}

func TestEditsKeepPhiOperandsWithTheirEdges(t *testing.T) {
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 0))
		f := ssatest.Graph(r, 2+r.IntN(10))
		for _, b := range f.Blocks {
			if len(b.Preds) > 0 {
				phi, args := f.Add(ssa.Inst{Op: ssa.Phi, Type: ssa.I64}), make([]ssa.Value, len(b.Preds))
				for i := range args {
					args[i] = f.Const(ssa.I64, r.Uint64())
				}
				f.SetArgs(phi, args)
				b.Insts = append(b.Insts, phi)
			}
			ssatest.Terminate(f, b, f.Zero(ssa.I32))
		}
		want := map[*ssa.Block][]route{}
		for _, b := range f.Blocks {
			want[b] = routes(f, b)
		}
		for range 20 {
			if b := f.Blocks[r.IntN(len(f.Blocks))]; len(b.Succs) > 0 {
				edit(r, f, b, want)
			}
			if err := verify.Func(f); err != nil {
				t.Fatalf("seed %d: %v\n%s", seed, err, tir.Print(f))
			}
			for _, b := range f.Blocks {
				if !slices.Equal(routes(f, b), want[b]) {
					t.Fatalf("seed %d: the edges of b%d have changed\n%s", seed, b.ID, tir.Print(f))
				}
			}
		}
	}
}

func TestSwapSuccsKeepsTheLikelyOne(t *testing.T) {
	for hint, want := range []ssa.Hint{ssa.NoHint: ssa.NoHint, ssa.FirstLikely: ssa.FirstCold, ssa.FirstCold: ssa.FirstLikely} {
		b := ssa.Builder{Func: new(ssa.Func)}
		b.Reset()
		b.Block = b.NewBlock()
		b.Branch(b.Zero(ssa.I32), b.NewBlock(), b.NewBlock(), ssa.Hint(hint))
		b.Entry().SwapSuccs()
		if b.Entry().Hint != want {
			t.Errorf("hint %d becomes %d, want %d", hint, b.Entry().Hint, want)
		}
	}
}
