package opt_test

import (
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/ir/irtest"
	"github.com/tamarack/tamarack/internal/opt"
	"github.com/tamarack/tamarack/internal/trap"
)

var trials = flag.Uint64("trials", 4000, "how many random graphs to optimize, and a tenth of the expressions")

// A program is a random graph of code that reads and writes a few places.
type program struct {
	*expressions
	vars ir.Variables // an I32 at each even index, an I64 at each odd one
}

const variables = 6

func newProgram(seed uint64) *expressions {
	r, p := rand.New(rand.NewPCG(seed, 0)), new(program)
	b := &ir.Builder{Func: irtest.Graph(r, 1+r.IntN(12))}
	p.expressions = newExpressions(r, b, 1+r.IntN(5), p.read)
	p.vars.Reset(b.Func)
	for _, b.Block = range b.Blocks {
		p.vars.Enter(b.Block)
		if b.Block.ID == 0 {
			for _, param := range addParams(b, ir.I32, ir.I64, ir.I32, ir.I64, ir.I32, ir.I64) {
				p.vars.Set(p.vars.Declare(b.TypeOf(param)), param)
			}
		}
		for range r.IntN(5) {
			p.statement()
		}
		irtest.Terminate(b.Func, b.Block, p.operand(ir.I32, 1+r.IntN(3), 6))
	}
	p.vars.Resolve()
	return p.expressions
}

func (p *program) variable(t ir.Type, among int) ir.Variable {
	return ir.Variable(int(t-ir.I32) + 2*p.IntN(among))
}

// access returns a load or store of a t, most often near an earlier one.
func (p *program) access(op ir.Op, t ir.Type) ir.Inst {
	address := p.Const(ir.I32, p.Uint64N(3)*4)
	if p.IntN(2) == 0 {
		address = p.BinaryConst(ir.And, p.vars.Get(p.variable(ir.I32, variables/2)), 15)
	}
	if p.IntN(6) == 0 {
		address = p.BinaryConst(ir.Add, address, []uint64{4, 4, 4, 40, 1<<32 - 4}[p.IntN(5)])
	}
	shape := []ir.Type{t, t, ir.I8, ir.I16, ir.I32}[p.IntN(5)]
	if op == ir.Load && shape.Size() < t.Size() && p.IntN(2) == 0 {
		op = ir.LoadS
	}
	return ir.Inst{Op: op, Type: t, Shape: shape, Imm: []uint64{0, 0, 0, 1, 4, 8}[p.IntN(6)], Args: [3]ir.Value{address}}
}

func (p *program) read(t ir.Type) ir.Value {
	switch p.IntN(8) {
	case 0, 1:
		return p.Emit(p.access(ir.Load, t))
	case 2:
		return p.Emit(ir.Inst{Op: ir.GlobalGet, Type: t, Aux: ir.IndexAux(uint32(p.variable(t, 2)))})
	}
	return p.vars.Get(p.variable(t, variables/2))
}

func (p *program) statement() {
	t := p.anyInt()
	switch x, n := p.integer(t, p.IntN(3)), p.IntN(20); {
	case n < 7: // the last two variables never change, so that loops have invariants
		p.vars.Set(p.variable(t, variables/2-1), x)
	case n < 14:
		store := p.access(ir.Store, t)
		if store.Shape == t && p.IntN(4) == 0 {
			store.Shape = t + ir.F32 - ir.I32
			x = p.Unary(ir.Reinterpret, store.Shape, x)
		}
		store.Type, store.Args[1] = ir.Void, x
		p.Emit(store)
	case n < 17:
		p.Emit(ir.Inst{Op: ir.GlobalSet, Aux: ir.IndexAux(uint32(p.variable(t, 2))), Args: [3]ir.Value{x}})
	case n < 18:
		p.EmitList(ir.Inst{Op: ir.Call}, x)
	case n < 19:
		p.TrapIf(p.Binary(ir.Eq, x, p.constant(t)), trap.CastFailure)
	default:
		index := p.BinaryConst(ir.And, x, 15)
		bound := ir.Inst{Op: ir.Bound, Type: t, Aux: ir.TrapAux(trap.TableOutOfBounds), Args: [3]ir.Value{index, p.Const(t, 14+p.Uint64N(3))}}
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
