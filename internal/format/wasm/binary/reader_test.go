package binary

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// randomInstr sets just the fields that op has, to numbers of every length.
func randomInstr(r *rand.Rand, op wasm.Op) wasm.Instr {
	u64 := func() uint64 { return uint64(int64(r.Uint64()) >> r.IntN(64)) }
	u32 := func() uint32 { return r.Uint32() >> r.IntN(33) }
	ref := func(nullable bool) wasm.ValType {
		return wasm.Ref([]wasm.HeapType{wasm.HeapExn + wasm.HeapType(r.IntN(12)), wasm.HeapType(u32())}[r.IntN(2)], nullable)
	}
	blocks := []wasm.BlockType{{}, {Result: wasm.V128}, {Result: ref(true)}, {Result: ref(false)}, {Index: u32(), HasIndex: true}}
	in := wasm.Instr{Op: op}
	switch form := op.Info().Immediates; form {
	case wasm.ImmNone, wasm.ImmFence:
	case wasm.ImmTryTable:
		in.Catches = []wasm.Catch{{Tag: u32(), Label: u32()}, {Ref: true, Tag: u32()}, {All: true, Label: u32()}, {All: true, Ref: true}}
		fallthrough
	case wasm.ImmBlock:
		in.Block = blocks[r.IntN(len(blocks))]
	case wasm.ImmBrTable:
		in.Labels, in.X = []uint32{u32(), u32()}, u32()
	case wasm.ImmMemArgLane:
		in.Lane = uint8(u32())
		fallthrough
	case wasm.ImmMemArg:
		in.Align, in.X, in.Value = uint8(r.IntN(64)), u32()*r.Uint32N(2), u64()
	case wasm.ImmLane:
		in.Lane = uint8(u32())
	case wasm.ImmI32, wasm.ImmF32:
		in.Value = uint64(uint32(u64()))
	case wasm.ImmI64, wasm.ImmF64:
		in.Value = u64()
	case wasm.ImmV128, wasm.ImmShuffle:
		in.Value, in.High = u64(), u64()
	case wasm.ImmSelect:
		in.Type = blocks[r.IntN(len(blocks))].Result
	case wasm.ImmHeapType, wasm.ImmCast, wasm.ImmCastNull:
		in.Type = ref(form != wasm.ImmCast)
	case wasm.ImmBrOnCast:
		in.X, in.From, in.Type = u32(), ref(r.IntN(2) == 0), ref(r.IntN(2) == 0)
	default:
		in.X = u32()
		if form > wasm.ImmElem {
			in.Y = u32()
		}
	}
	return in
}

func TestInstructionsRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for op := range wasm.Op(wasm.NumOps) {
		if op.Info().Name == "" {
			continue
		}
		for range 100 {
			want := randomInstr(random, op)
			code := AppendInstr(nil, &want)
			// With bytes to spare, Next takes its short path.
			for _, spare := range []string{"", "\x01\x01"} {
				r := NewReader(wasm.Expr{Code: append(code, spare...), Offset: 100})
				var got wasm.Instr
				if err := r.Next(&got); err != nil || !reflect.DeepEqual(got, want) {
					t.Fatalf("% x: got %+v, %v; want %+v", code, got, err, want)
				}
				if int(r.Offset()) != 100+len(code) || r.Done() != (spare == "") {
					t.Fatalf("% x: stopped at %d", code, r.Offset())
				}
			}
			if r := NewReader(wasm.Expr{Code: code[:random.IntN(len(code))]}); r.Next(new(wasm.Instr)) == nil {
				t.Fatalf("a part of % x was accepted", code)
			}
		}
	}
}

func TestIntegerBounds(t *testing.T) {
	for _, test := range []struct {
		code  string
		value uint64
		fault string
	}{
		{code: "\x41\x80\x80\x80\x80\x00"},
		{code: "\x41\xff\xff\xff\xff\x7f", value: math.MaxUint32},
		{code: "\x41\xff\xff\xff\xff\x07", value: math.MaxInt32},
		{code: "\x41\xff\xff\xff\xff\x0f", fault: "integer too large"},
		{code: "\x41\x80\x80\x80\x80\x70", fault: "integer too large"},
		{code: "\x41\x80\x80\x80\x80\x80\x00", fault: "integer representation too long"},
		{code: "\x42\x80\x80\x80\x80\x80\x80\x80\x80\x80\x7f", value: 1 << 63},
		{code: "\x42\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01", fault: "integer too large"},
		{code: "\x28\x00\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", value: math.MaxUint64},
		{code: "\x28\x00\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02", fault: "integer too large"},
		{code: "\x20\xff\xff\xff\xff\x1f", fault: "integer too large"},
		{code: "\x28\x80\x01\x00", fault: "malformed memop flags"},
		{code: "\x0e\xff\xff\xff\xff\x0f\x00", fault: "length out of bounds"},
		{code: "\xd0\xf0\x7f", fault: "malformed heap type"},
		{code: "\x02\xc0\x7f", fault: "malformed block type"},
		{code: "\xfd\x9a\x01", fault: "illegal opcode fd 9a"},
		{code: "\xfb\xff\xff\xff\xff\x0f", fault: "illegal opcode fb ffffffff"},
	} {
		var in wasm.Instr
		r := NewReader(wasm.Expr{Code: []byte(test.code)})
		err := r.Next(&in)
		if test.fault == "" && (err != nil || in.Value != test.value) || test.fault != "" && (err == nil || !strings.Contains(err.Error(), test.fault)) {
			t.Errorf("% x: got %#x, %v; want %#x, %q", test.code, in.Value, err, test.value, test.fault)
		}
	}
}

func TestReaderDoesNotAllocate(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var code []byte
	for op := range wasm.Op(wasm.NumOps) {
		in := randomInstr(random, op)
		if op.Info().Name != "" {
			code = AppendInstr(code, &in)
		}
	}
	var in wasm.Instr
	allocations := testing.AllocsPerRun(5, func() {
		for r := NewReader(wasm.Expr{Code: code}); !r.Done(); {
			if err := r.Next(&in); err != nil {
				t.Fatal(err)
			}
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
