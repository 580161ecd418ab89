package numeric

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

func TestHasTheShapesOfWasm(t *testing.T) {
	extra := map[ssa.Op]uint32{ssa.MulHighS: i64, ssa.MulHighU: i64, ssa.ByteSwap: ints, ssa.Eq: refs, ssa.Ne: refs, ssa.Reinterpret: refs}
	for op := range ssa.NumOps {
		for shape := range ssa.NumTypes {
			_, inWasm := ssa.WasmOps().ToWasm(ssa.Form{Op: op, Shape: shape})
			if want := inWasm && op.Has(ssa.Regular) || extra[op]>>shape&1 != 0; Has(op, shape) != want {
				t.Errorf("Has(%v, %v) = %v", op, shape, !want)
			}
		}
	}
}

func single(f float32) uint64 { return uint64(math.Float32bits(f)) }

func TestEval(t *testing.T) {
	const all = math.MaxUint64
	double := math.Float64bits
	type v = [2]uint64
	for _, c := range []struct {
		op            ssa.Op
		shape         ssa.Type
		imm           uint64
		x, y, z, want v
		trap          trap.Code
	}{
		{op: ssa.Add, shape: ssa.I32, x: v{0xffffffff}, y: v{2}, want: v{1}},
		{op: ssa.Rotr, shape: ssa.I32, x: v{1}, y: v{33}, want: v{1 << 31}},
		{op: ssa.Ctz, shape: ssa.I32, want: v{32}},
		{op: ssa.DivS, shape: ssa.I32, x: v{1 << 31}, y: v{0xffffffff}, trap: trap.IntegerOverflow},
		{op: ssa.RemS, shape: ssa.I64, x: v{1 << 63}, y: v{all}},
		{op: ssa.RemU, shape: ssa.I64, x: v{1}, trap: trap.DivideByZero},
		{op: ssa.MulHighS, shape: ssa.I64, x: v{all}, y: v{5}, want: v{all}},
		{op: ssa.MulHighU, shape: ssa.I64, x: v{all}, y: v{5}, want: v{4}},
		{op: ssa.ByteSwap, shape: ssa.I32, x: v{0x01020304}, want: v{0x04030201}},
		{op: ssa.Ne, shape: ssa.Ref, x: v{8}, y: v{16}, want: v{1}},
		{op: ssa.Div, shape: ssa.F32, want: v{0xffc00000}},
		{op: ssa.Add, shape: ssa.F32, x: v{single(1)}, y: v{0x7f800001}, want: v{0x7fc00001}},
		{op: ssa.Neg, shape: ssa.F32, x: v{0x7f800001}, want: v{0xff800001}},
		{op: ssa.Min, shape: ssa.F64, y: v{1 << 63}, want: v{1 << 63}},
		{op: ssa.Nearest, shape: ssa.F64, x: v{double(2.5)}, want: v{double(2)}},
		{op: ssa.PromoteF32, shape: ssa.F64, x: v{0xff800001}, want: v{0xfff8000020000000}},
		{op: ssa.DemoteF64, shape: ssa.F32, x: v{0xfff0000020000000}, want: v{0xffc00001}},
		{op: ssa.TruncF64U, shape: ssa.I32, x: v{double(-0.9)}},
		{op: ssa.TruncF64S, shape: ssa.I64, x: v{double(1 << 63)}, trap: trap.IntegerOverflow},
		{op: ssa.TruncF32S, shape: ssa.I32, x: v{0x7fc00000}, trap: trap.InvalidConversion},
		{op: ssa.TruncSatF32U, shape: ssa.I64, x: v{single(1 << 64)}, want: v{all}},
		{op: ssa.ConvertI64U, shape: ssa.F32, x: v{0x8000008000000001}, want: v{0x5f000001}},
		{op: ssa.LtS, shape: ssa.I16x8, x: v{0xffff, 1}, want: v{0xffff}},
		{op: ssa.ShrS, shape: ssa.I8x16, x: v{0x4080, 0x80}, y: v{0x109}, want: v{0x20c0, 0xc0}},
		{op: ssa.ExtendHighS, shape: ssa.I32x4, x: v{all, 0x0004_0003_8000_0001}, want: v{0xffff8000_00000001, 4<<32 | 3}},
		{op: ssa.TruncSatSZero, shape: ssa.I32x4, x: v{double(-1), double(1e30)}, want: v{0x7fffffff_ffffffff}},
		{op: ssa.PromoteLow, shape: ssa.F64x2, x: v{single(-0.1)<<32 | single(3), all}, want: v{double(3), double(float64(float32(-0.1)))}},
		{op: ssa.NarrowU, shape: ssa.I8x16, x: v{0x0100_ffff}, y: v{7}, want: v{0xff00, 7}},
		{op: ssa.ExtractLaneS, shape: ssa.I8x16, imm: 9, x: v{0, 0x8000}, want: v{0xffffff80}},
		{op: ssa.ReplaceLane, shape: ssa.I16x8, imm: 4, x: v{all, all}, y: v{0x10000}, want: v{all, all &^ 0xffff}},
		{op: ssa.Bitmask, shape: ssa.I32x4, x: v{1 << 31, 1 << 63}, want: v{9}},
		{op: ssa.Shuffle, shape: ssa.I8x16, x: v{0, 0xaa}, y: v{0xbb}, z: v{0x1008}, want: v{0xbbaa}},
		{op: ssa.Swizzle, shape: ssa.I8x16, x: v{0xaa00}, y: v{0x811101}, want: v{0xaa}},
		{op: ssa.RelaxedSwizzle, shape: ssa.I8x16, x: v{0xaa00}, y: v{0x811101}, want: v{0xaaaa}},
		{op: ssa.RelaxedTruncS, shape: ssa.I32x4, x: v{0x7fc00000, single(1e30)}, want: v{1 << 31, 1 << 31}},
		{op: ssa.RelaxedMin, shape: ssa.F64x2, x: v{all, 1 << 63}, y: v{double(1)}, want: v{double(1)}},
		{op: ssa.RelaxedQ15mulrS, shape: ssa.I16x8, x: v{0x8000}, y: v{0x8000}, want: v{0x8000}},
		{op: ssa.RelaxedDotS, shape: ssa.I16x8, x: v{0x8080}, y: v{0x8181}, want: v{0x8000}},
		{op: ssa.RelaxedDotAddS, shape: ssa.I32x4, x: v{0x80808080}, y: v{0x81818181}, z: v{1}, want: v{0xffff0001}},
		{op: ssa.RelaxedLaneselect, shape: ssa.I32x4, x: v{all}, z: v{0x7fffffff_80000000}, want: v{0xffffffff}},
		{op: ssa.RelaxedLaneselect, shape: ssa.I16x8, x: v{all}, z: v{0x8001}, want: v{0x8001}},
		// Rounding the sum to an f64 first would make this a tie.
		{op: ssa.RelaxedMadd, shape: ssa.F32x4, x: v{single(4097)}, y: v{single(4097)}, z: v{single(0x1p-60)}, want: v{single(16785410)}},
	} {
		if got, code := Eval(c.op, c.shape, c.imm, c.x, c.y, c.z); got != c.want || code != c.trap {
			t.Errorf("%v.%v(%#x, %#x, %#x) = %#x, %v; want %#x, %v", c.shape, c.op, c.x, c.y, c.z, got, code, c.want, c.trap)
		}
	}
}

func TestFusedSingleRoundsOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// Short significands make products that lie halfway between two floats.
	draw := func() float32 { return float32(math.Ldexp(float64(random.IntN(1<<14)-1<<13|1), random.IntN(80)-60)) }
	exact := func(f float32) *big.Float { return new(big.Float).SetPrec(500).SetFloat64(float64(f)) }
	for range 20000 {
		x, y, z := draw(), draw(), draw()
		product := exact(x)
		want, _ := product.Sub(exact(z), product.Mul(product, exact(y))).Float32()
		got, _ := Eval(ssa.RelaxedNmadd, ssa.F32x4, 0, [2]uint64{single(x)}, [2]uint64{single(y)}, [2]uint64{single(z)})
		if uint32(got[0]) != math.Float32bits(want) {
			t.Fatalf("-(%x * %x) + %x = %#x, want %x", x, y, z, got[0], want)
		}
	}
}
