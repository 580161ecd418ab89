package interp_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/numeric"
)

var edges = map[wasm.ValType][][2]uint64{
	wasm.I32:  {{0}, {1}, {33}, {0x8080}, {math.MaxInt32}, {1 << 31}, {math.MaxUint32}},
	wasm.I64:  {{0}, {1}, {65}, {1 << 31}, {math.MaxInt64}, {1 << 63}, {math.MaxUint64}},
	wasm.F32:  {{0}, {1 << 31}, {0x3fc00000}, {0xcf000000}, {0x7f800000}, {0x7f800001}, {0xffc00002}},
	wasm.F64:  {{0}, {1 << 63}, {0x3ff8 << 48}, {0xc1e0 << 48}, {0x7ff << 52}, {0x7ff<<52 | 1}, {math.MaxUint64}},
	wasm.V128: {{0, 0}, {0x3ff8 << 48, 0x7ff << 52}, {0x0102_8384_ffff_ffff, 0xc1e0 << 48}, {1, math.MaxUint64}},
}

func constant(t wasm.ValType, bits [2]uint64) string {
	literal := fmt.Sprint(bits[0])
	switch shape := ssa.TypeOf(t, nil); {
	case shape == ssa.V128:
		literal = fmt.Sprint("i64x2 ", bits[0], bits[1])
	case shape.IsFloat():
		literal = string(lex.AppendFloat(nil, bits[0], int(shape.Bits())))
	}
	return fmt.Sprintf("(%v.const %s)", t, literal)
}

// Whether an operation is inline, has a constant on either side or is fused with
// a branch, it gives the very bits that package numeric does.
func TestArithmeticAgreesWithNumeric(t *testing.T) {
	for op, form := range ssa.WasmOps().FromWasm {
		if info := wasm.Op(op).Info(); form.Op.Has(ssa.Regular) && len(info.Params) <= 2 && info.Immediates == wasm.ImmNone {
			checkArithmetic(t, info, form)
		}
	}
}

func checkArithmetic(t *testing.T, info *wasm.OpInfo, form ssa.Form) {
	left, right, result := info.Params[0], info.Params[len(info.Params)-1], info.Results[0]
	var source strings.Builder
	define := func(name, x, y string) {
		body := fmt.Sprintf("(%s %s)", info.Name, strings.Join([]string{x, y}[:len(info.Params)], " "))
		const header = "(func (export \"%s\") (param %v %v) (result %v) %s)\n"
		fmt.Fprintf(&source, header, name, left, right, result, body)
		if form.Op.IsComparison() && result == wasm.I32 {
			fmt.Fprintf(&source, header, name+" if", left, right, result, "(if (result i32) "+body+" (then i32.const 1) (else i32.const 0))")
			fmt.Fprintf(&source, header, name+" br_if", left, right, result, "(drop (br_if 0 (i32.const 1) "+body+")) i32.const 0")
		}
	}
	define("variables", "(local.get 0)", "(local.get 1)")
	for i, x := range edges[left] {
		define(fmt.Sprint("left ", i), constant(left, x), "(local.get 1)")
	}
	for j, y := range edges[right] {
		define(fmt.Sprint("right ", j), "(local.get 0)", constant(right, y))
	}
	instance := instantiate(t, compile(t, source.String()), nil)
	defer instance.Close() //nolint:errcheck // always nil
	width := func(t wasm.ValType) int { return (ssa.TypeOf(t, nil).Size() + 7) / 8 }
	for i, x := range edges[left] {
		for j, y := range edges[right] {
			want, code := numeric.Eval(form.Op, form.Shape, 0, x, y, [2]uint64{})
			for _, name := range []string{"variables", fmt.Sprint("left ", i), fmt.Sprint("right ", j)} {
				for _, name := range []string{name, name + " if", name + " br_if"} {
					if instance.Export(name) == nil {
						continue
					}
					slots := slices.Concat(x[:width(left)], y[:width(right)])
					err := must(instance.Func(name)).CallRaw(t.Context(), slots)
					if got := slots[:width(result)]; !errors.Is(err, code) && (code != trap.None || err != nil || !slices.Equal(got, want[:len(got)])) {
						t.Fatalf("%s %#x %#x (%s) = %#x, %v; want %#x, %v", info.Name, x, y, name, got, err, want, code)
					}
				}
			}
		}
	}
}
