package cfg_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
	"github.com/tamarack/tamarack/internal/ssa/ssatest"
	"github.com/tamarack/tamarack/internal/ssa/tir"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

type blockSet = map[*ssa.Block]bool

// reach returns the blocks on the paths from start that keep to allowed blocks.
func reach(start *ssa.Block, allowed func(*ssa.Block) bool) blockSet {
	seen := blockSet{}
	var visit func(*ssa.Block)
	visit = func(b *ssa.Block) {
		if !seen[b] && allowed(b) {
			seen[b] = true
			for _, e := range b.Succs {
				visit(e.Block)
			}
		}
	}
	visit(start)
	return seen
}

func anyBlock(*ssa.Block) bool { return true }

// forRandomGraphs analyses many graphs with one Graph, and shows the one that fails.
func forRandomGraphs(t *testing.T, check func(f *ssa.Func, g *cfg.Graph)) {
	var g cfg.Graph
	for seed := range uint64(1500) {
		r := rand.New(rand.NewPCG(seed, 0))
		f := ssatest.Graph(r, 1+r.IntN(24))
		for _, b := range f.Blocks {
			ssatest.Terminate(f, b, f.Zero(ssa.I32))
		}
		r.Shuffle(len(f.Blocks)-1, func(i, j int) { f.Blocks[i+1], f.Blocks[j+1] = f.Blocks[j+1], f.Blocks[i+1] })
		f.SetBlocks(slices.Clone(f.Blocks))
		reachable := reach(f.Entry(), anyBlock)
		g.Analyze(f)
		g.FindDominators()
		if len(f.Blocks) != len(reachable) {
			t.Errorf("%d blocks are left of %d that can be reached", len(f.Blocks), len(reachable))
		}
		check(f, &g)
		if t.Failed() {
			t.Fatalf("seed %d:%s", seed, ssatest.Edges(f))
		}
	}
}

func TestOrder(t *testing.T) {
	forRandomGraphs(t, func(f *ssa.Func, g *cfg.Graph) {
		if err := verify.Func(f); err != nil {
			t.Error(err)
		}
		for _, b := range f.Blocks {
			for _, e := range b.Succs {
				if cfg.IsBackEdge(b, e.Block) && !reach(e.Block, anyBlock)[b] {
					t.Errorf("b%d -> b%d goes back but closes no cycle", b.ID, e.Block.ID)
				}
			}
			if b.ID > 0 && !slices.ContainsFunc(b.Preds, func(e ssa.Edge) bool { return e.Block.ID < b.ID }) {
				t.Errorf("b%d comes before all its predecessors", b.ID)
			}
		}
		sorted := slices.Clone(f.Blocks)
		g.Sort(f)
		if !slices.Equal(sorted, f.Blocks) {
			t.Error("sorting again changes the order")
		}
	})
}

func TestDominators(t *testing.T) {
	forRandomGraphs(t, func(f *ssa.Func, g *cfg.Graph) {
		for _, a := range f.Blocks {
			without := reach(f.Entry(), func(b *ssa.Block) bool { return b != a })
			for _, b := range f.Blocks {
				if got := g.Dominates(a.ID, b.ID); got == without[b] {
					t.Errorf("Dominates(%d, %d) = %v", a.ID, b.ID, got)
				}
				if idom := g.Idom(b); a != b && without[b] != without[idom] || b.ID > 0 && idom == b {
					t.Errorf("b%d has the immediate dominator b%d, against b%d", b.ID, idom.ID, a.ID)
				}
			}
		}
	})
}

// Given its header, a loop is the strongly connected part around it of what is
// left of the loop outside once that loop's header is taken out.
func TestLoops(t *testing.T) {
	forRandomGraphs(t, func(f *ssa.Func, g *cfg.Graph) {
		for _, b := range f.Blocks {
			closes := slices.ContainsFunc(b.Preds, func(e ssa.Edge) bool { return cfg.IsBackEdge(e.Block, b) })
			if g.IsHeader(b) != closes {
				t.Errorf("IsHeader(b%d) = %v", b.ID, !closes)
			}
		}
		for id := cfg.NoLoop + 1; int(id) < len(g.Loops); id++ {
			loop := g.Loops[id]
			outer := g.Loops[loop.Parent]
			if loop.Depth != outer.Depth+1 || loop.Parent != cfg.NoLoop && loop.Parent <= id {
				t.Errorf("loop %d at depth %d is in loop %d at depth %d", id, loop.Depth, loop.Parent, outer.Depth)
			}
			around := func(b *ssa.Block) bool { return g.InLoop(b.ID, loop.Parent) && b != outer.Header }
			irreducible, innermost := false, true
			for _, b := range f.Blocks {
				want := reach(loop.Header, around)[b] && reach(b, around)[loop.Header]
				if g.InLoop(b.ID, id) != want {
					t.Errorf("InLoop(b%d, the loop of b%d) = %v", b.ID, loop.Header.ID, !want)
				}
				if want {
					innermost = innermost && g.LoopOf(b.ID) == id
					for in := g.LoopOf(b.ID); in != loop.Parent; in = g.Loops[in].Parent {
						irreducible = irreducible || !g.Dominates(g.Loops[in].Header.ID, b.ID)
					}
				}
			}
			if loop.Irreducible != irreducible || loop.Innermost != innermost {
				t.Errorf("the loop of b%d is %+v, want irreducible %v and innermost %v", loop.Header.ID, loop, irreducible, innermost)
			}
		}
	})
}

func TestFrequenciesAreSane(t *testing.T) {
	forRandomGraphs(t, func(f *ssa.Func, g *cfg.Graph) {
		for _, b := range f.Blocks {
			freq, out := float64(g.Freq[b.ID]), 0.0
			for i := range b.Succs {
				out += float64(g.EdgeFreq(b, i))
			}
			if !(freq > 0) || math.IsInf(freq, 0) || len(b.Succs) > 0 && math.Abs(out/freq-1) > 1e-3 {
				t.Errorf("b%d has frequency %v, and its edges %v", b.ID, freq, out)
			}
			if (b.Cold || g.Cold[g.Idom(b).ID]) && !g.Cold[b.ID] {
				t.Errorf("b%d is not cold", b.ID)
			}
		}
	})
}

func TestEstimate(t *testing.T) {
	funcs, err := tir.Parse([]byte(`
func f(%x: i32) {
start:
  branch %x, failure, outer
failure:
  trap[unreachable]
outer:
  jump inner
inner:
  branch %x, rare unlikely, latch
rare:
  jump latch
latch:
  branch %x, inner, after
after:
  branch %x, outer, done
done:
  return
}`))
	if err != nil {
		t.Fatal(err)
	}
	var g cfg.Graph
	g.Analyze(funcs[0])
	want := []float32{1, 0, 10, 100, 0, 100, 10, 1} // 0 for cold
	for id, freq := range g.Freq {
		if g.Cold[id] != (want[id] == 0) || want[id] != 0 && math.Abs(float64(freq/want[id]-1)) > 0.05 || want[id] == 0 && freq > 0.1 {
			t.Errorf("b%d has frequency %v and cold %v, want %v", id, freq, g.Cold[id], want[id])
		}
	}
}

// Go's compiler nests blocks this deeply, and nothing here may recurse on them.
func TestDeepNesting(t *testing.T) {
	const depth = 50_000
	f := new(ssa.Func)
	f.Reset()
	for range 2*depth + 2 {
		f.NewBlock()
	}
	for i, b := range f.Blocks {
		if i <= 2*depth {
			b.AddSucc(f.Blocks[i+1])
		}
		if i > depth && i <= 2*depth {
			b.AddSucc(f.Blocks[2*depth+1-i])
		}
		ssatest.Terminate(f, b, f.Zero(ssa.I32))
	}
	var g cfg.Graph
	g.Analyze(f)
	g.FindDominators()
	if got := g.Loops[g.LoopOf(depth)].Depth; got != depth || !g.Dominates(1, 2*depth) || math.IsInf(float64(g.Freq[depth]), 0) {
		t.Errorf("the innermost block has depth %d and frequency %v", got, g.Freq[depth])
	}
}
