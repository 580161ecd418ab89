package opt_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/ir/irtest"
	"github.com/tamarack/tamarack/internal/ir/text"
	"github.com/tamarack/tamarack/internal/numeric"
	"github.com/tamarack/tamarack/internal/opt"
)

// function returns a function that has only its parameters so far.
func function(params ...ir.Type) (*ir.Builder, []ir.Value) {
	b := &ir.Builder{Func: new(ir.Func)}
	b.Reset()
	b.Block = b.NewBlock()
	return b, addParams(b, params...)
}

func addParams(b *ir.Builder, types ...ir.Type) (params []ir.Value) {
	b.Signature.Params = types
	for i, t := range types {
		params = append(params, b.Emit(ir.Inst{Op: ir.Param, Type: t, Imm: uint64(i)}))
	}
	return params
}

func finish(b *ir.Builder, result ir.Value) *ir.Func {
	b.Signature.Results = []ir.Type{b.TypeOf(result)}
	b.End(ir.Inst{Op: ir.Return}, result)
	return b.Func
}

// A division is hardest around the multiples of its divisor that are next to the
// ends of the dividend's range. Masking the dividend brings in the rules for
// those that are known to be small.
func TestDivisionByConstants(t *testing.T) {
	var o opt.Optimizer
	r := rand.New(rand.NewPCG(0, 0))
	for _, typ := range []ir.Type{ir.I32, ir.I64} {
		divisors := irtest.Extremes(typ)
		for i := range uint64(200) {
			divisors = append(divisors, i, r.Uint64()>>r.IntN(64)&typ.Mask())
		}
		for _, d := range divisors {
			for i := range 8 {
				op, mask := ir.DivS+ir.Op(i%4), typ.Mask()>>(i/4)
				b, params := function(typ)
				f := finish(b, b.BinaryConst(op, b.BinaryConst(ir.And, params[0], mask), d))
				if err := optimize(&o, f, opt.All); err != nil {
					t.Fatal(err)
				}
				mayTrap := d == 0 || d == typ.Mask() && (op == ir.DivS || op == ir.RemS)
				if !mayTrap && slices.ContainsFunc(f.Entry().Insts, func(v ir.Value) bool { return f.Inst(v).Op == op }) {
					t.Fatalf("%v.%v by %#x still divides", typ, op, d)
				}
				for _, x := range dividends(r, typ, d) {
					want := effect{op: ir.Return}
					if bits, code := numeric.Scalar(op, typ, x&mask, d); code != 0 {
						want = effect{op: ir.Trap, what: uint64(code)}
					} else {
						want.what = bits
					}
					if got, _ := evaluate(f, x); got[0] != want {
						t.Fatalf("%v.%v of %#x by %#x gives %#x, want %#x\n%s", typ, op, x&mask, d, got[0].what, want.what, text.Print(f))
					}
				}
			}
		}
	}
}

func dividends(r *rand.Rand, t ir.Type, d uint64) (xs []uint64) {
	for _, size := range []uint64{max(d, 1), max(-d&t.Mask(), 1)} {
		for _, near := range []uint64{0, size, t.Mask(), t.Mask() >> 1, t.Mask()>>1 + 1, r.Uint64() & t.Mask()} {
			multiple := near / size * size
			xs = append(xs, near, multiple-1, multiple, multiple+1, -multiple+1, -multiple)
		}
	}
	return xs
}

func TestTwoShiftsByConstants(t *testing.T) {
	var o opt.Optimizer
	counts := []uint64{0, 1, 8, 16, 24, 31, 32, 40, 48, 56, 63, 64, 88}
	for i := range 2 * 5 * 5 * len(counts) * len(counts) {
		typ, first, second := ir.I32+ir.Type(i%2), ir.Shl+ir.Op(i/2%5), ir.Shl+ir.Op(i/10%5)
		compare(t, &o, opt.All, func() *expressions {
			b, params := function(typ)
			finish(b, b.BinaryConst(second, b.BinaryConst(first, params[0], counts[i/50%len(counts)]), counts[i/50/len(counts)]))
			return newExpressions(rand.New(rand.NewPCG(uint64(i), 0)), b, 0, nil)
		})
	}
}

// An expressions draws on a few operations and constants, so that they meet each
// other as the folding rules need them to.
type expressions struct {
	*rand.Rand
	*ir.Builder
	ops       []ir.Op
	constants []uint64
	leaf      func(ir.Type) ir.Value
}

var foldedOps = []ir.Op{
	ir.Add, ir.Add, ir.Sub, ir.Mul, ir.And, ir.And, ir.Or, ir.Xor, ir.Shl, ir.Shl, ir.ShrS, ir.ShrS, ir.ShrU, ir.Rotl, ir.Rotr,
	ir.DivS, ir.DivU, ir.RemS, ir.RemU, ir.Eq, ir.Eq, ir.Ne, ir.Ne, ir.LtS, ir.LtU, ir.GtS, ir.GtU, ir.LeS, ir.LeU, ir.GeS, ir.GeU,
	ir.Select, ir.Select, ir.ExtendI32S, ir.ExtendI32S, ir.ExtendI32U, ir.ExtendI32U, ir.WrapI64, ir.WrapI64,
	ir.Clz, ir.Extend8S, ir.Reinterpret, ir.Lt,
}

func newExpressions(r *rand.Rand, b *ir.Builder, ops int, leaf func(ir.Type) ir.Value) *expressions {
	e := &expressions{Rand: r, Builder: b, leaf: leaf, constants: []uint64{0, 1, irtest.Number(r, ir.I64), irtest.Number(r, ir.I64)}}
	for range ops {
		e.ops = append(e.ops, foldedOps[r.IntN(len(foldedOps))])
	}
	return e
}

func (e *expressions) anyInt() ir.Type { return ir.I32 + ir.Type(e.IntN(2)) }

func (e *expressions) constant(t ir.Type) ir.Value {
	return e.Const(t, e.constants[e.IntN(len(e.constants))])
}

func (e *expressions) operand(t ir.Type, depth, constantOdds int) ir.Value {
	if e.IntN(constantOdds) == 0 {
		return e.constant(t)
	}
	return e.integer(t, depth-1)
}

func (e *expressions) integer(t ir.Type, depth int) ir.Value {
	if depth <= 0 {
		return e.leaf(t)
	}
	float := t + ir.F32 - ir.I32
	switch op := e.ops[e.IntN(len(e.ops))]; {
	case op == ir.Select:
		return e.Select(e.operand(ir.I32, depth, 8), e.operand(t, depth, 2), e.operand(t, depth, 2))
	case op == ir.Reinterpret:
		return e.Unary(op, t, e.Unary(op, float, e.operand(t, depth, 8)))
	case op == ir.WrapI64 || op == ir.ExtendI32S || op == ir.ExtendI32U:
		if t == ir.I32 {
			return e.Unary(ir.WrapI64, t, e.operand(ir.I64, depth, 8))
		}
		return e.Unary(max(op, ir.ExtendI32S), t, e.operand(ir.I32, depth, 8))
	case op.Info().Arity == 1:
		return e.Unary(op, t, e.operand(t, depth, 8))
	case op.IsComparison() && t == ir.I64:
		return e.Unary(ir.ExtendI32U, t, e.integer(ir.I32, depth-1))
	case op == ir.Lt:
		return e.Binary(op, e.Unary(ir.Reinterpret, float, e.operand(t, depth, 8)), e.Unary(ir.Reinterpret, float, e.operand(t, depth, 2)))
	case op.IsComparison():
		t = e.anyInt()
		fallthrough
	default:
		return e.Binary(op, e.operand(t, depth, 8), e.operand(t, depth, 2))
	}
}

// arguments returns numbers that are special, or near the function's constants.
func (e *expressions) arguments() []uint64 {
	args := make([]uint64, len(e.Signature.Params))
	for i := range args {
		if args[i] = irtest.Number(e.Rand, ir.I64); e.IntN(3) == 0 {
			args[i] = e.constants[e.IntN(len(e.constants))] + e.Uint64N(3) - 1
		}
	}
	return args
}

// compare checks that a function does the same after optimization as before.
// Each call of build must make the same function anew.
func compare(t *testing.T, o *opt.Optimizer, switches opt.Switches, build func() *expressions) {
	t.Helper()
	before, after := build(), build()
	if err := optimize(o, after.Func, switches); err != nil {
		t.Fatalf("%v\n%s\nbecomes\n%s", err, text.Print(before.Func), text.Print(after.Func))
	}
	for range 8 {
		args := before.arguments()
		want, ended := evaluate(before.Func, args...)
		got, _ := evaluate(after.Func, args...)
		if !ended && len(got) > len(want) {
			got = got[:len(want)] // with fewer blocks it has got further
		}
		if !slices.Equal(got, want) {
			t.Fatalf("with switches %05b and arguments %#x\n%s\ndoes %v, but\n%s\ndoes %v", switches, args, text.Print(before.Func), want, text.Print(after.Func), got)
		}
	}
}

func TestFoldingKeepsValues(t *testing.T) {
	var o opt.Optimizer
	for seed := range *trials * 10 {
		compare(t, &o, []opt.Switches{opt.All, opt.All &^ opt.Expand}[seed%2], func() *expressions {
			r := rand.New(rand.NewPCG(seed, 0))
			b, params := function(ir.I32, ir.I64, ir.I32, ir.I64)
			e := newExpressions(r, b, 2+r.IntN(2), func(t ir.Type) ir.Value { return params[int(t-ir.I32)+2*r.IntN(2)] })
			finish(b, e.integer(e.anyInt(), 2+r.IntN(3)))
			return e
		})
	}
}
