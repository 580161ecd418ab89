package opt_test

import (
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/ssatest"
)

var trials = flag.Uint64("trials", 4000, "how many random graphs to optimize, and a tenth of the expressions")

// A program is a random graph of code that reads and writes a few places.
type program struct {
	*expressions
	vars ssa.Variables // an I32 at each even index, an I64 at each odd one
}

const variables = 6

func newProgram(seed uint64) *expressions {
	r, p := rand.New(rand.NewPCG(seed, 0)), new(program)
	b := &ssa.Builder{Func: ssatest.Graph(r, 1+r.IntN(12))}
	p.expressions = newExpressions(r, b, 1+r.IntN(5), p.read)
	p.vars.Reset(b.Func)
	for _, b.Block = range b.Blocks {
		p.vars.Enter(b.Block)
		if b.Block.ID == 0 {
			for _, param := range addParams(b, ssa.I32, ssa.I64, ssa.I32, ssa.I64, ssa.I32, ssa.I64) {
				p.vars.Set(p.vars.Declare(b.TypeOf(param)), param)
			}
		}
		for range r.IntN(5) {
			p.statement()
		}
		ssatest.Terminate(b.Func, b.Block, p.operand(ssa.I32, 1+r.IntN(3), 6))
	}
	p.vars.Resolve()
	return p.expressions
}

func (p *program) variable(t ssa.Type, among int) ssa.Variable {
	return ssa.Variable(int(t-ssa.I32) + 2*p.IntN(among))
}

// access returns a load or store of a t, most often near an earlier one.
func (p *program) access(op ssa.Op, t ssa.Type) ssa.Inst {
	address := p.Const(ssa.I32, p.Uint64N(3)*4)
	if p.IntN(2) == 0 {
		address = p.BinaryConst(ssa.And, p.vars.Get(p.variable(ssa.I32, variables/2)), 15)
	}
	if p.IntN(6) == 0 {
		address = p.BinaryConst(ssa.Add, address, []uint64{4, 4, 4, 40, 1<<32 - 4}[p.IntN(5)])
	}
	shape := []ssa.Type{t, t, ssa.I8, ssa.I16, ssa.I32}[p.IntN(5)]
	if op == ssa.Load && shape.Size() < t.Size() && p.IntN(2) == 0 {
		op = ssa.LoadS
	}
	return ssa.Inst{Op: op, Type: t, Shape: shape, Imm: []uint64{0, 0, 0, 1, 4, 8}[p.IntN(6)], Args: [3]ssa.Value{address}}
}

func (p *program) read(t ssa.Type) ssa.Value {
	switch p.IntN(8) {
	case 0, 1:
		return p.Emit(p.access(ssa.Load, t))
	case 2:
		return p.Emit(ssa.Inst{Op: ssa.GlobalGet, Type: t, Aux: ssa.IndexAux(uint32(p.variable(t, 2)))})
	}
	return p.vars.Get(p.variable(t, variables/2))
}

func (p *program) statement() {
	t := p.anyInt()
	switch x, n := p.integer(t, p.IntN(3)), p.IntN(20); {
	case n < 7: // the last two variables never change, so that loops have invariants
		p.vars.Set(p.variable(t, variables/2-1), x)
	case n < 14:
		store := p.access(ssa.Store, t)
		if store.Shape == t && p.IntN(4) == 0 {
			store.Shape = t + ssa.F32 - ssa.I32
			x = p.Unary(ssa.Reinterpret, store.Shape, x)
		}
		store.Type, store.Args[1] = ssa.Void, x
		p.Emit(store)
	case n < 17:
		p.Emit(ssa.Inst{Op: ssa.GlobalSet, Aux: ssa.IndexAux(uint32(p.variable(t, 2))), Args: [3]ssa.Value{x}})
	case n < 18:
		p.EmitList(ssa.Inst{Op: ssa.Call}, x)
	case n < 19:
		p.TrapIf(p.Binary(ssa.Eq, x, p.constant(t)), trap.CastFailure)
	default:
		index := p.BinaryConst(ssa.And, x, 15)
		bound := ssa.Inst{Op: ssa.Bound, Type: t, Aux: ssa.TrapAux(trap.TableOutOfBounds), Args: [3]ssa.Value{index, p.Const(t, 14+p.Uint64N(3))}}
		p.vars.Set(p.variable(t, 1), p.Emit(bound))
	}
}

func TestSimplifyKeepsEffectsOnAnyGraph(t *testing.T) {
	var o opt.Optimizer
	for seed := range *trials {
		switches := opt.All
		if seed%4 == 0 {
			switches &= opt.Switches(seed / 4)
		}
		compare(t, &o, switches, func() *expressions { return newProgram(seed) })
	}
}
