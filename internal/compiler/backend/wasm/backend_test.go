package wasm_test

import (
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	wasmbackend "github.com/tamarack/tamarack/internal/compiler/backend/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/tir"
	"github.com/tamarack/tamarack/internal/testing/golden"
)

func parseFunc(t *testing.T, source string) *ssa.Func {
	t.Helper()
	funcs, err := tir.Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return funcs[0]
}

var relocNames = []string{"func", "type", "global", "tag", "table", "const32", "const64", "offset32", "offset64"}

// A golden file has a module whose first function is compiled, and then its IR.
// The addresses that are parameters, and all symbols but number 9, do not wrap.
func TestGolden(t *testing.T) {
	golden.Run(t, "testdata/*.txt", func(t *testing.T, input string) string {
		declarations, function, _ := strings.Cut(input, "\n\n")
		m, b := declare(t, declarations), new(wasmbackend.Backend)
		m.Relocatable = strings.Contains(t.Name(), "/reloc")
		m.NoWrap = func(f *ssa.Func, base ssa.Value) bool {
			inst := f.Inst(base)
			return inst.Op == ssa.Param || inst.Op == ssa.SymbolAddress && inst.Index() != 9
		}
		made, err := binary.Decode(encode(t, b, m, parseFunc(t, function)))
		if err == nil {
			_, err = validate.Validate(t.Context(), made)
		}
		var out strings.Builder
		err = errors.Join(err, wat.Print(&out, made))
		if err != nil {
			t.Fatal(err)
		}
		code, _ := b.Function(m, 0, parseFunc(t, function))
		for _, r := range code.Relocs {
			number := code.Body[r.Offset:]
			for i := range number {
				if number[i] < 0x80 {
					fmt.Fprintf(&out, "%s %d%+d at %d: %x\n", relocNames[r.Kind], r.Index, r.Addend, r.Offset, number[:i+1])
					break
				}
			}
		}
		return out.String()
	})
}

func TestOperationsThatWasmLacks(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for code, want := range map[string]func(x, y uint64) uint64{
		"%r = i64.mul_high_u %x, %y": func(x, y uint64) uint64 { high, _ := bits.Mul64(x, y); return high },
		"%r = i64.mul_high_s %x, %y": func(x, y uint64) uint64 { high, _ := bits.Mul64(x, y); return high - x>>63*y - y>>63*x },
		"%r = i64.byte_swap %x":      func(x, _ uint64) uint64 { return bits.ReverseBytes64(x) },
		"%r = i64.extend16_s %x":     func(x, _ uint64) uint64 { return uint64(int16(x)) },
		"%r = i64.extend32_s %x":     func(x, _ uint64) uint64 { return uint64(int32(x)) },
		"%a = i32.wrap_i64 %x\n %b = i32.byte_swap %a\n %r = i64.extend_i32_u %b": func(x, _ uint64) uint64 {
			return uint64(bits.ReverseBytes32(uint32(x)))
		},
	} {
		for _, features := range []wasmbackend.Features{0, wasmbackend.SignExtension | wasmbackend.WideArithmetic} {
			m := declare(t, `(func (export "f") (param i64 i64) (result i64) unreachable)`)
			m.Features = features
			f := parseFunc(t, "func f(%x: i64, %y: i64) -> i64 {\nstart:\n"+code+"\nreturn %r\n}")
			module, err := interpreter(t).Compile(t.Context(), encode(t, new(wasmbackend.Backend), m, f))
			if err != nil {
				t.Fatal(err)
			}
			instance, err := module.Instantiate(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			for range 100 {
				x, y := r.Uint64()|-r.Uint64N(2)<<8, r.Uint64()
				got, err := instance.Export("f").(*tamarack.Func).Call(t.Context(), int64(x), int64(y))
				if err != nil || got[0] != int64(want(x, y)) {
					t.Fatalf("%s on %#x and %#x gives %#x, %v", code, x, y, got, err)
				}
			}
		}
	}
}

func TestUnsupported(t *testing.T) {
	for code, want := range map[string]string{
		"%a: i32 = symbol_address[1]": "cannot be relocated",
		"%a: i32 = stack.save":        "no instruction for stack.save",
		"%a = i32.load %x":            "which the module lacks",
	} {
		f := parseFunc(t, "func f(%x: i32) {\nstart:\n"+code+"\nreturn\n}")
		_, err := new(wasmbackend.Backend).Function(declare(t, "(func (param i32))"), 0, f)
		if !errors.As(err, new(wasmbackend.Unsupported)) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", code, err)
		}
	}
}
