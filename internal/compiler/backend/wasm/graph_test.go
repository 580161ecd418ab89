package wasm_test

import (
	"errors"
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/tamarack/tamarack"
	wasmbackend "github.com/tamarack/tamarack/internal/compiler/backend/wasm"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/ssatest"
)

var graphs = flag.Uint64("graphs", 1500, "how many random graphs to run")

// A program runs a few statements in each block of a random graph. The variables
// start as the argument and zeros. Each block logs a variable into a global, and
// another picks the successor.
type program struct {
	f      *ssa.Func
	blocks []blockPlan
}

type blockPlan struct {
	statements     []statement
	logged, choice int
	succs          []int32
}

// A statement is to = x + y + c. An operand that is negative is left out.
type statement struct {
	to, x, y int
	c        uint32
}

const (
	variables = 5
	maxSteps  = 200
	graphText = `(module
		(global (export "log") (mut i32) (i32.const 0))
		(global (mut i32) (i32.const 0))
		(func (export "f") (param i32) (result i32) unreachable))`
)

func randomProgram(r *rand.Rand, blocks int) *program {
	p := &program{f: ssatest.Graph(r, blocks)}
	for _, b := range p.f.Blocks {
		plan := blockPlan{logged: r.IntN(variables + 1), choice: r.IntN(variables)}
		for range r.IntN(4) {
			s := statement{r.IntN(variables), r.IntN(variables+2) - 2, -1, 0}
			if r.IntN(2) == 0 {
				s.y, s.c = r.IntN(variables+2)-2, r.Uint32N(3)
			}
			plan.statements = append(plan.statements, s)
		}
		for _, e := range b.Succs {
			plan.succs = append(plan.succs, e.Block.ID)
		}
		// Only a block that no edge leads back from may go without counting a step.
		if plan.logged == variables && (len(b.Succs) != 1 || b.Succs[0].Block.ID <= b.ID) {
			plan.logged = 0
		}
		p.blocks = append(p.blocks, plan)
	}
	return p
}

func (p *program) simulate(arg uint32) (result, log uint32, trapped bool) {
	vars, steps := [variables]uint32{arg}, uint32(0)
	for plan := p.blocks[0]; ; {
		for _, s := range plan.statements {
			sum := s.c
			for _, x := range []int{s.x, s.y} {
				if x >= 0 {
					sum += vars[x]
				}
			}
			vars[s.to] = sum
		}
		if plan.logged < variables {
			steps++
			if steps > maxSteps {
				return 0, log, true
			}
			log = log*31 + vars[plan.logged] + 1
		}
		if len(plan.succs) == 0 {
			return vars[plan.choice], log, false
		}
		next := (log + vars[plan.choice]) % uint32(len(plan.succs))
		if len(plan.succs) == 2 {
			next = 1 - next
		}
		plan = p.blocks[plan.succs[next]]
	}
}

func (p *program) build() {
	f := p.f
	f.Signature = ssa.Signature{Params: []ssa.Type{ssa.I32}, Results: []ssa.Type{ssa.I32}}
	b, vars := ssa.Builder{Func: f}, new(ssa.Variables)
	vars.Reset(f)
	for range variables {
		vars.Declare(ssa.I32)
	}
	get := func(x int) ssa.Value { return vars.Get(ssa.Variable(x)) }
	global := func(i uint32) ssa.Value {
		return b.Emit(ssa.Inst{Op: ssa.GlobalGet, Type: ssa.I32, Aux: ssa.IndexAux(i)})
	}
	setGlobal := func(i uint32, v ssa.Value) {
		b.Emit(ssa.Inst{Op: ssa.GlobalSet, Aux: ssa.IndexAux(i), Args: [3]ssa.Value{v}})
	}
	for id, plan := range p.blocks {
		b.Block = f.Blocks[id]
		vars.Enter(b.Block)
		if id == 0 {
			vars.Set(0, b.Emit(ssa.Inst{Op: ssa.Param, Type: ssa.I32}))
		}
		for _, s := range plan.statements {
			sum := f.Const(ssa.I32, uint64(s.c))
			for _, x := range []int{s.x, s.y} {
				if x >= 0 && sum == f.Zero(ssa.I32) {
					sum = get(x)
				} else if x >= 0 {
					sum = b.Binary(ssa.Add, get(x), sum)
				}
			}
			vars.Set(ssa.Variable(s.to), sum)
		}
		if plan.logged < variables {
			steps := b.BinaryConst(ssa.Add, global(1), 1)
			b.TrapIf(b.BinaryConst(ssa.GtU, steps, maxSteps), trap.Unreachable)
			setGlobal(1, steps)
			setGlobal(0, b.BinaryConst(ssa.Add, b.Binary(ssa.Add, b.BinaryConst(ssa.Mul, global(0), 31), get(plan.logged)), 1))
		}
		if len(plan.succs) == 0 {
			b.End(ssa.Inst{Op: ssa.Return}, get(plan.choice))
			continue
		}
		ssatest.Terminate(f, b.Block, b.BinaryConst(ssa.RemU, b.Binary(ssa.Add, global(0), get(plan.choice)), uint64(len(plan.succs))))
	}
	vars.Resolve()
}

func checkProgram(t *testing.T, b *wasmbackend.Backend, engine *tamarack.Engine, p *program) error {
	p.build()
	m := declare(t, graphText)
	module, err := engine.Compile(t.Context(), encode(t, b, m, p.f))
	if err != nil {
		return err
	}
	for arg := range uint32(4) {
		instance, err := module.Instantiate(t.Context())
		if err != nil {
			return err
		}
		results, err := instance.Export("f").(*tamarack.Func).Call(t.Context(), int32(arg))
		log, _ := instance.Export("log").(*tamarack.Global).Get(t.Context())
		want, wantLog, traps := p.simulate(arg)
		if log != int32(wantLog) || traps != errors.As(err, new(*tamarack.Trap)) || !traps && results[0] != int32(want) {
			t.Errorf("f(%d) = %v, %v and logs %v; want %d, a trap: %v, and %d", arg, results, err, log, int32(want), traps, int32(wantLog))
		}
		if err := instance.Close(); err != nil {
			return err
		}
	}
	return nil
}

func TestRandomGraphs(t *testing.T) {
	b, engine := new(wasmbackend.Backend), interpreter(t)
	for seed := range *graphs {
		r := rand.New(rand.NewPCG(seed, 0))
		p := randomProgram(r, 1+r.IntN(30))
		edges := ssatest.Edges(p.f)
		if err := checkProgram(t, b, engine, p); err != nil || t.Failed() {
			t.Fatalf("seed %d: %v%s", seed, err, edges)
		}
	}
}

func TestLargeGraph(t *testing.T) {
	for seed := range uint64(3) {
		if err := checkProgram(t, new(wasmbackend.Backend), interpreter(t), randomProgram(rand.New(rand.NewPCG(seed, 1)), 1500)); err != nil {
			t.Fatal(err)
		}
	}
}
