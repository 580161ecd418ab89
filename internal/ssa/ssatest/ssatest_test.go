package ssatest

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// The tests that use Graph are only as good as the graphs that it makes.
func TestGraphsAreValidAndHaveTheHardCases(t *testing.T) {
	var unreachable, irreducible, selfLoop, wide bool
	var g cfg.Graph
	for seed := range uint64(100) {
		const blocks = 30
		f := Graph(rand.New(rand.NewPCG(seed, 0)), blocks)
		for _, b := range f.Blocks {
			Terminate(f, b, f.Zero(ssa.I32))
			wide = wide || len(b.Succs) > 8
			selfLoop = selfLoop || slices.ContainsFunc(b.Succs, func(e ssa.Edge) bool { return e.Block == b })
		}
		if err := verify.Func(f); err != nil {
			t.Fatalf("seed %d: %v%s", seed, err, Edges(f))
		}
		g.Analyze(f)
		unreachable = unreachable || len(f.Blocks) < blocks
		irreducible = irreducible || slices.ContainsFunc(g.Loops, func(l cfg.Loop) bool { return l.Irreducible })
	}
	for name, seen := range map[string]bool{
		"an unreachable block": unreachable, "an irreducible loop": irreducible, "a self-loop": selfLoop, "a wide switch": wide,
	} {
		if !seen {
			t.Errorf("no graph has %s", name)
		}
	}
}

func TestNumbersFitTheirTypeAndReachItsEdges(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for _, typ := range []ssa.Type{ssa.I32, ssa.I64} {
		random := make([]uint64, 2000)
		for i := range random {
			random[i] = Number(r, typ)
		}
		greatestSigned := typ.Mask() >> 1
		for name, numbers := range map[string][]uint64{"Extremes": Extremes(typ), "Number": random} {
			if slices.Max(numbers) > typ.Mask() {
				t.Errorf("%s gives %#x as an %v", name, slices.Max(numbers), typ)
			}
			for _, edge := range []uint64{0, greatestSigned, greatestSigned + 1, typ.Mask()} {
				if !slices.Contains(numbers, edge) {
					t.Errorf("%s never gives the %v %#x", name, typ, edge)
				}
			}
		}
	}
}
