package ssa_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/numeric"
	"github.com/tamarack/tamarack/internal/ssa/ssatest"
	"github.com/tamarack/tamarack/internal/ssa/tir"
)

func newBuilder() *ssa.Builder {
	b := &ssa.Builder{Func: new(ssa.Func)}
	b.Reset()
	b.Block = b.NewBlock()
	return b
}

func TestEqualConstantsAreOneValue(t *testing.T) {
	type constant struct {
		t    ssa.Type
		bits [2]uint64
	}
	r, f := rand.New(rand.NewPCG(0, 0)), new(ssa.Func)
	for _, count := range []int{20_000, 10, 500} {
		f.Reset()
		values, constants := map[constant]ssa.Value{}, map[ssa.Value]constant{f.Context(): {}}
		for range count {
			c := constant{t: ssa.I32 + ssa.Type(r.IntN(5)), bits: [2]uint64{ssatest.Number(r, ssa.I64)}}
			var v ssa.Value
			if c.t == ssa.V128 {
				c.bits[1] = r.Uint64N(3)
				v = f.VectorConst(c.bits)
			} else {
				v = f.Const(c.t, c.bits[0])
				c.bits[0] &= c.t.Mask()
			}
			if _, taken := constants[v]; values[c] == ssa.None && !taken {
				values[c], constants[v] = v, c
			}
			if values[c] != v || f.TypeOf(v) != c.t || f.ConstBits(v) != c.bits {
				t.Fatalf("%v is value %d, a %v with bits %x; before it was value %d", c, v, f.TypeOf(v), f.ConstBits(v), values[c])
			}
		}
	}
}

// randomInteger appends an expression, and returns it with a value that it may have.
func randomInteger(r *rand.Rand, b *ssa.Builder, t ssa.Type, depth int) (ssa.Value, uint64) {
	bits := ssatest.Number(r, t)
	switch n := r.IntN(12); {
	case n < 2 || depth == 0 && n < 8:
		return b.Const(t, bits), bits
	case n < 4 || depth == 0:
		op := []ssa.Op{ssa.Load, ssa.LoadS}[r.IntN(2)]
		shape := []ssa.Type{ssa.I8, ssa.I16, ssa.I32}[r.IntN(3)]
		bits &= shape.Mask()
		if op == ssa.LoadS {
			bits = uint64(shape.Signed(bits)) & t.Mask()
		}
		return b.Emit(ssa.Inst{Op: op, Type: t, Shape: shape, Args: [3]ssa.Value{b.Zero(ssa.I32)}}), bits
	case n < 5:
		op, from := []ssa.Op{ssa.ExtendI32U, ssa.ExtendI32S}[r.IntN(2)], ssa.I32
		if t == ssa.I32 {
			op, from = ssa.WrapI64, ssa.I64
		}
		x, xBits := randomInteger(r, b, from, depth-1)
		bits, _ = numeric.Scalar(op, t, xBits, 0)
		return b.Unary(op, t, x), bits
	}
	x, xBits := randomInteger(r, b, t, depth-1)
	y, yBits := randomInteger(r, b, t, depth-1)
	op := integerOps[r.IntN(len(integerOps))]
	if !numeric.Has(op, t) || op.IsComparison() && t != ssa.I32 {
		return b.Select(b.Const(ssa.I32, bits&1), x, y), []uint64{yBits, xBits}[bits&1]
	}
	bits, _ = numeric.Scalar(op, t, xBits, yBits)
	if op.Info().Arity == 1 {
		return b.Unary(op, t, x), bits
	}
	return b.Binary(op, x, y), bits
}

func TestUpperBoundHolds(t *testing.T) {
	r, bounded := rand.New(rand.NewPCG(0, 0)), 0
	const trials = 30_000
	for range trials {
		b, typ := newBuilder(), ssa.I32+ssa.Type(r.IntN(2))
		v, bits := randomInteger(r, b, typ, 1+r.IntN(4))
		if bound := b.UpperBound(v); bits > bound || bound > typ.Mask() || bits&^b.PossibleBits(v) != 0 {
			b.End(ssa.Inst{Op: ssa.Return}, v)
			t.Fatalf("the result may be %#x, but its bound is %#x\n%s", bits, bound, tir.Print(b.Func))
		} else if bound < typ.Mask() {
			bounded++
		}
	}
	if bounded < trials/3 {
		t.Errorf("only %d of %d values have a bound below that of their type", bounded, trials)
	}
}

func TestNegatedAndSwappedComparisons(t *testing.T) {
	values := []uint64{0, 1, 0x7fffffff, 0x80000000, 0xffffffff, 0x3f800000} // as floats, with both zeros and NaNs
	for op := ssa.Eq; op.IsComparison(); op++ {
		for _, shape := range []ssa.Type{ssa.I32, ssa.F32} {
			for i := 0; i < len(values)*len(values) && numeric.Has(op, shape); i++ {
				x, y := values[i/len(values)], values[i%len(values)]
				want, _ := numeric.Scalar(op, shape, x, y)
				if got, _ := numeric.Scalar(op.Swapped(), shape, y, x); got != want {
					t.Errorf("%v.%v swapped differs on %#x, %#x", shape, op, x, y)
				}
				if op.Negated() == ssa.Invalid {
					continue
				}
				if got, _ := numeric.Scalar(op.Negated(), shape, x, y); got == want {
					t.Errorf("%v.%v negated is the same on %#x, %#x", shape, op, x, y)
				}
			}
		}
	}
}

func TestAliasChains(t *testing.T) {
	b := newBuilder()
	chain := []ssa.Value{b.Load(ssa.I32, 0, b.Zero(ssa.I32), 0)}
	for i := range 100 {
		chain = append(chain, b.BinaryConst(ssa.Add, chain[0], 0))
		b.Replace(chain[i+1], chain[i])
	}
	b.End(ssa.Inst{Op: ssa.Return}, chain[100], chain[50])
	b.DropAliases()
	if entry := b.Entry(); len(entry.Insts) != 2 || !slices.Equal(b.Args(entry.Terminator()), []ssa.Value{chain[0], chain[0]}) {
		t.Errorf("aliases remain in\n%s", tir.Print(b.Func))
	}
}

func TestInlinedPositions(t *testing.T) {
	const first = ssa.FirstInlined
	inlined := ssa.Inlinings{{Start: first, Offset: 100, Call: 7}, {Start: first + 20, Offset: 200, Call: first + 5}}
	for pos, want := range map[ssa.Pos][]uint32{9: {9}, first: {100, 7}, first + 19: {119, 7}, first + 20: {200, 105, 7}} {
		if got := inlined.AppendOffsets(nil, pos); !slices.Equal(got, want) {
			t.Errorf("position %#x has the offsets %v, want %v", pos, got, want)
		}
	}
}

// integerOps are the comparisons and the arithmetic that exist for i32.
var integerOps = func() (ops []ssa.Op) {
	for op := range ssa.NumOps {
		inFamily := op.IsComparison() || op.Class() == ssa.ClassArithmetic
		if inFamily && numeric.Has(op, ssa.I32) {
			ops = append(ops, op)
		}
	}
	return ops
}()
