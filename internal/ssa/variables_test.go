package ssa_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
	"github.com/tamarack/tamarack/internal/ssa/ssatest"
	"github.com/tamarack/tamarack/internal/ssa/tir"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// A step is to = from, or with an instruction to = from + a constant.
type step struct {
	to, from ssa.Variable
	add      ssa.Value
}

// randomProgram fills a random graph with steps, block by block in any order.
func randomProgram(r *rand.Rand, vars *ssa.Variables) (*ssa.Func, map[*ssa.Block][]step) {
	b := ssa.Builder{Func: ssatest.Graph(r, 1+r.IntN(20))}
	vars.Reset(b.Func)
	for range 1 + r.IntN(5) {
		vars.Declare(ssa.I64)
	}
	steps := map[*ssa.Block][]step{}
	for _, id := range r.Perm(len(b.Blocks)) {
		for block, first := b.Blocks[id], true; len(block.Insts) == 0; block, first = block.Succs[0].Block, false {
			if first {
				vars.Enter(block)
			} else {
				vars.Continue(block)
			}
			b.Block = block
			for range r.IntN(4) {
				s := step{to: ssa.Variable(r.IntN(vars.Len())), from: ssa.Variable(r.IntN(vars.Len()))}
				v := vars.Get(s.from)
				if r.IntN(2) == 0 {
					v = b.BinaryConst(ssa.Add, v, r.Uint64())
					s.add = v
				}
				vars.Set(s.to, v)
				steps[block] = append(steps[block], s)
			}
			ssatest.Terminate(b.Func, block, b.Zero(ssa.I32))
			if len(block.Succs) == 0 || len(block.Succs[0].Block.Preds) > 1 {
				break
			}
		}
	}
	vars.ResolveLarge(func() ssa.DominatorTree {
		var graph cfg.Graph
		graph.Sort(b.Func)
		graph.FindDominators()
		return &graph
	})
	return b.Func, steps
}

// Along any path, each addition must find in SSA form what the variable holds.
func TestVariablesAgainstSimulation(t *testing.T) {
	for name, edges := range map[string]int{"by search": math.MaxInt, "by dominance": -1, "by both": 8} {
		t.Run(name, func(t *testing.T) {
			ssa.LimitSearch(t, edges)
			simulate(t)
		})
	}
}

func simulate(t *testing.T) {
	var vars ssa.Variables
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 0))
		f, steps := randomProgram(r, &vars)
		if err := verify.Func(f); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, tir.Print(f))
		}
		for range 5 {
			variables, values := make([]uint64, vars.Len()), make([]uint64, len(f.Insts))
			for b, length := f.Entry(), 0; length < 60; length++ {
				for _, s := range steps[b] {
					x := variables[s.from]
					if s.add != ssa.None {
						args := f.Args(s.add)
						if values[args[0]] != x {
							t.Fatalf("seed %d: b%d reads a wrong value of variable %d\n%s", seed, b.ID, s.from, tir.Print(f))
						}
						x += f.Inst(args[1]).Imm
						values[s.add] = x
					}
					variables[s.to] = x
				}
				if len(b.Succs) == 0 {
					break
				}
				e := b.Succs[r.IntN(len(b.Succs))]
				before := append([]uint64(nil), values...)
				for _, phi := range f.Phis(e.Block) {
					values[phi] = before[f.Args(phi)[e.Index]]
				}
				b = e.Block
			}
		}
	}
}

func TestVariablesMakeNoNeedlessPhis(t *testing.T) {
	var vars ssa.Variables
	for seed := range uint64(1000) {
		f, _ := randomProgram(rand.New(rand.NewPCG(seed, 0)), &vars)
		for _, b := range f.Blocks {
			for _, phi := range f.Phis(b) {
				if only, ok := f.OnlyValue(f.Args(phi), phi); ok && only != ssa.None {
					t.Fatalf("seed %d: b%d has a phi of one value\n%s", seed, b.ID, tir.Print(f))
				}
			}
		}
	}
}
