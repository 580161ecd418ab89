package opt_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/numeric"
	"github.com/tamarack/tamarack/internal/ssa/ssatest"
	"github.com/tamarack/tamarack/internal/ssa/tir"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// function returns a function that has only its parameters so far.
func function(params ...ssa.Type) (*ssa.Builder, []ssa.Value) {
	b := &ssa.Builder{Func: new(ssa.Func)}
	b.Reset()
	b.Block = b.NewBlock()
	return b, addParams(b, params...)
}

func addParams(b *ssa.Builder, types ...ssa.Type) (params []ssa.Value) {
	b.Signature.Params = types
	for i, t := range types {
		params = append(params, b.Emit(ssa.Inst{Op: ssa.Param, Type: t, Imm: uint64(i)}))
	}
	return params
}

func finish(b *ssa.Builder, result ssa.Value) *ssa.Func {
	b.Signature.Results = []ssa.Type{b.TypeOf(result)}
	b.End(ssa.Inst{Op: ssa.Return}, result)
	return b.Func
}

// A division is hardest around the multiples of its divisor that are next to the
// ends of the dividend's range. Masking the dividend brings in the rules for
// those that are known to be small.
func TestDivisionByConstants(t *testing.T) {
	var o opt.Optimizer
	r := rand.New(rand.NewPCG(0, 0))
	for _, typ := range []ssa.Type{ssa.I32, ssa.I64} {
		divisors := ssatest.Extremes(typ)
		for i := range uint64(200) {
			divisors = append(divisors, i, r.Uint64()>>r.IntN(64)&typ.Mask())
		}
		for _, d := range divisors {
			for i := range 8 {
				op, mask := ssa.DivS+ssa.Op(i%4), typ.Mask()>>(i/4)
				b, params := function(typ)
				f := finish(b, b.BinaryConst(op, b.BinaryConst(ssa.And, params[0], mask), d))
				if err := optimize(&o, f, opt.All); err != nil {
					t.Fatal(err)
				}
				mayTrap := d == 0 || d == typ.Mask() && (op == ssa.DivS || op == ssa.RemS)
				if !mayTrap && slices.ContainsFunc(f.Entry().Insts, func(v ssa.Value) bool { return f.Inst(v).Op == op }) {
					t.Fatalf("%v.%v by %#x still divides", typ, op, d)
				}
				for _, x := range dividends(r, typ, d) {
					want := effect{op: ssa.Return}
					if bits, code := numeric.Scalar(op, typ, x&mask, d); code != 0 {
						want = effect{op: ssa.Trap, what: uint64(code)}
					} else {
						want.what = bits
					}
					if got, _ := evaluate(f, x); got[0] != want {
						t.Fatalf("%v.%v of %#x by %#x gives %#x, want %#x\n%s", typ, op, x&mask, d, got[0].what, want.what, tir.Print(f))
					}
				}
			}
		}
	}
}

func dividends(r *rand.Rand, t ssa.Type, d uint64) (xs []uint64) {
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
		typ, first, second := ssa.I32+ssa.Type(i%2), ssa.Shl+ssa.Op(i/2%5), ssa.Shl+ssa.Op(i/10%5)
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
	*ssa.Builder
	ops       []ssa.Op
	constants []uint64
	leaf      func(ssa.Type) ssa.Value
}

var foldedOps = []ssa.Op{
	ssa.Add, ssa.Add, ssa.Sub, ssa.Mul, ssa.And, ssa.And, ssa.Or, ssa.Xor, ssa.Shl, ssa.Shl, ssa.ShrS, ssa.ShrS, ssa.ShrU, ssa.Rotl, ssa.Rotr,
	ssa.DivS, ssa.DivU, ssa.RemS, ssa.RemU, ssa.Eq, ssa.Eq, ssa.Ne, ssa.Ne, ssa.LtS, ssa.LtU, ssa.GtS, ssa.GtU, ssa.LeS, ssa.LeU, ssa.GeS, ssa.GeU,
	ssa.Select, ssa.Select, ssa.ExtendI32S, ssa.ExtendI32S, ssa.ExtendI32U, ssa.ExtendI32U, ssa.WrapI64, ssa.WrapI64,
	ssa.Clz, ssa.Extend8S, ssa.Reinterpret, ssa.Lt,
}

func newExpressions(r *rand.Rand, b *ssa.Builder, ops int, leaf func(ssa.Type) ssa.Value) *expressions {
	e := &expressions{Rand: r, Builder: b, leaf: leaf, constants: []uint64{0, 1, ssatest.Number(r, ssa.I64), ssatest.Number(r, ssa.I64)}}
	for range ops {
		e.ops = append(e.ops, foldedOps[r.IntN(len(foldedOps))])
	}
	return e
}

func (e *expressions) anyInt() ssa.Type { return ssa.I32 + ssa.Type(e.IntN(2)) }

func (e *expressions) constant(t ssa.Type) ssa.Value {
	return e.Const(t, e.constants[e.IntN(len(e.constants))])
}

func (e *expressions) operand(t ssa.Type, depth, constantOdds int) ssa.Value {
	if e.IntN(constantOdds) == 0 {
		return e.constant(t)
	}
	return e.integer(t, depth-1)
}

func (e *expressions) integer(t ssa.Type, depth int) ssa.Value {
	if depth <= 0 {
		return e.leaf(t)
	}
	float := t + ssa.F32 - ssa.I32
	switch op := e.ops[e.IntN(len(e.ops))]; {
	case op == ssa.Select:
		return e.Select(e.operand(ssa.I32, depth, 8), e.operand(t, depth, 2), e.operand(t, depth, 2))
	case op == ssa.Reinterpret:
		return e.Unary(op, t, e.Unary(op, float, e.operand(t, depth, 8)))
	case op == ssa.WrapI64 || op == ssa.ExtendI32S || op == ssa.ExtendI32U:
		if t == ssa.I32 {
			return e.Unary(ssa.WrapI64, t, e.operand(ssa.I64, depth, 8))
		}
		return e.Unary(max(op, ssa.ExtendI32S), t, e.operand(ssa.I32, depth, 8))
	case op.Info().Arity == 1:
		return e.Unary(op, t, e.operand(t, depth, 8))
	case op.IsComparison() && t == ssa.I64:
		return e.Unary(ssa.ExtendI32U, t, e.integer(ssa.I32, depth-1))
	case op == ssa.Lt:
		return e.Binary(op, e.Unary(ssa.Reinterpret, float, e.operand(t, depth, 8)), e.Unary(ssa.Reinterpret, float, e.operand(t, depth, 2)))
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
		args[i] = ssatest.Number(e.Rand, ssa.I64)
		if e.IntN(3) == 0 {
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
		t.Fatalf("%v\n%s\nbecomes\n%s", err, tir.Print(before.Func), tir.Print(after.Func))
	}
	for range 8 {
		args := before.arguments()
		want, ended := evaluate(before.Func, args...)
		got, _ := evaluate(after.Func, args...)
		if !ended && len(got) > len(want) {
			got = got[:len(want)] // with fewer blocks it has got further
		}
		if !slices.Equal(got, want) {
			t.Fatalf("with switches %05b and arguments %#x\n%s\ndoes %v, but\n%s\ndoes %v", switches, args, tir.Print(before.Func), want, tir.Print(after.Func), got)
		}
	}
}

func TestFoldingKeepsValues(t *testing.T) {
	var o opt.Optimizer
	for seed := range *trials * 10 {
		compare(t, &o, []opt.Switches{opt.All, opt.All &^ opt.Expand}[seed%2], func() *expressions {
			r := rand.New(rand.NewPCG(seed, 0))
			b, params := function(ssa.I32, ssa.I64, ssa.I32, ssa.I64)
			e := newExpressions(r, b, 2+r.IntN(2), func(t ssa.Type) ssa.Value { return params[int(t-ssa.I32)+2*r.IntN(2)] })
			finish(b, e.integer(e.anyInt(), 2+r.IntN(3)))
			return e
		})
	}
}

// optimize runs Simplify with any switches, and what cleans up after it. The function must verify at each step.
func optimize(o *opt.Optimizer, f *ssa.Func, switches opt.Switches) error {
	if err := verify.Func(f); err != nil {
		return err
	}
	o.Simplify(f, switches)
	o.MergeBlocks(f)
	if err := verify.Func(f); err != nil {
		return err
	}
	o.RemoveDeadCode(f)
	o.ThreadJumps(f)
	return verify.Func(f)
}
