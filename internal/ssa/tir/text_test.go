package tir_test

import (
	"bytes"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/tir"
	"github.com/tamarack/tamarack/internal/ssa/typing"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

var update = flag.Bool("update", false, "rewrite the golden file")

func read(t testing.TB, name string) []byte {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
}

func reprint(t *testing.T, src string, show func(*ssa.Func) string) string {
	t.Helper()
	funcs, err := tir.Parse([]byte(src))
	if err != nil {
		t.Fatalf("%v in\n%s", err, src)
	}
	var out strings.Builder
	for _, f := range funcs {
		out.WriteString(show(f))
	}
	return out.String()
}

func TestTour(t *testing.T) {
	src := string(read(t, "tour.tir"))
	got := reprint(t, src, func(f *ssa.Func) string {
		if err := verify.Func(f); err != nil {
			t.Error(err)
		}
		return tir.Print(f)
	})
	if *update {
		if err := os.WriteFile("testdata/tour.golden", []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want := string(read(t, "tour.golden")); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if windows := "\ufeff" + strings.ReplaceAll(src, "\n", "\r\n"); reprint(t, windows, tir.Print) != got {
		t.Error("a byte order mark and CRLF change the result")
	}
	if placed := reprint(t, src, tir.PrintPositions); !strings.Contains(placed, " @40 from 12\n") {
		t.Errorf("the inlined position is lost:\n%s", placed)
	}
}

// Every operation on every shape comes back with the same fields and operands.
func TestEveryForm(t *testing.T) {
	// These cannot stand alone before a return. Nor can a terminator.
	needContext := []ssa.Op{ssa.Param, ssa.Phi, ssa.Result, ssa.Caught, ssa.Alias}
	for op := range ssa.NumOps {
		if op.Has(ssa.Terminator) || slices.Contains(needContext, op) {
			continue
		}
		for shape := range ssa.NumTypes {
			inst := ssa.Inst{Op: op, Shape: shape}
			rule, ok := typing.Of(&inst)
			if !ok || op.Floats() || shape.IsWide() || op.Class() == ssa.ClassWide {
				continue
			}
			inst.Type = rule.Result.First()
			switch op.Info().Aux {
			case ssa.NoAux, ssa.AuxHint, ssa.AuxCases:
			default:
				inst.Aux = ssa.IndexAux(3) // which is valid as any other kind
			}
			switch op.Info().Imm {
			case ssa.ImmOffset:
				inst.Imm = 1 << 63
			case ssa.ImmNumber:
				inst.Imm = 1
			case ssa.ImmType:
				inst.Imm = uint64(wasm.Ref(7, false))
			}
			b := ssa.Builder{Func: new(ssa.Func)}
			b.Reset()
			b.Block = b.NewBlock()
			args := []ssa.Value{b.Const(ssa.F64, 1), b.Const(ssa.I32, 1<<31), b.VectorConst([2]uint64{1, 1 << 63})}
			v := b.EmitList(inst, args...)
			b.End(ssa.Inst{Op: ssa.Return})
			funcs, err := tir.Parse([]byte(tir.PrintPositions(b.Func)))
			if err != nil {
				t.Fatalf("%v in\n%s", err, tir.Print(b.Func))
			}
			f := funcs[0]
			w := f.Entry().Insts[0]
			got := *f.Inst(w)
			got.Args = inst.Args
			same := got == inst && len(f.Args(w)) == len(b.Args(v))
			for i, arg := range f.Args(w) {
				same = same && f.TypeOf(arg) == b.TypeOf(args[i]) && f.ConstBits(arg) == b.ConstBits(args[i])
			}
			if !same {
				t.Errorf("%sbecame\n%s", tir.Print(b.Func), tir.Print(f))
			}
		}
	}
}

func TestErrors(t *testing.T) {
	for body, want := range map[string]string{
		"return %y":                             "2:8: %y is not defined",
		"%x = i32.add 1, 2\nreturn":             "2:1: %x is defined twice",
		"jump nowhere":                          "2:6: the label nowhere is not defined",
		"%y = i32.ad 1, 2":                      "2:6: unknown instruction i32.ad",
		"%y = add 1, 2":                         "2:6: add needs a shape, as in i32.add",
		"%y = f32.and 1, 2":                     "2:6: there is no and on f32",
		"%y = i32.add 1":                        `2:15: expected ",", found the end of the line`,
		"%y = i32.add 1, 5000000000":            "2:17: i32 constant out of range: 5000000000",
		"%y = global.get[0]":                    "2:6: the value of global.get needs a type, as in %x: i32 = global.get",
		"%y = call[0]":                          "2:1: %y needs a type, as in %y: i32",
		"%y = i32.store 1, 2":                   "2:1: i32.store gives no value",
		"i32.store 1, 2":                        "3:1: expected a terminator such as jump or return, found }",
		"return\nreturn":                        `3:1: expected a label or "}" after a terminator, found return`,
		"trap[\x1b]":                            `2:6: expected a trap such as unreachable, found \u{1b}`,
		"a: jump b\nb: %y: i32 = phi\nreturn":   "3:14: the phi has no operand for the edge from a",
		"return\nb: %y: i32 = phi b: 1\nreturn": "3:18: no edge from b to this block is left for this operand",
		"a: return\na: return":                  "3:1: the label a is defined twice",
		"%y = v128.not 0\nreturn":               "2:15: a vector is written with its shape, as in i32x4 1 2 3 4",
	} {
		if _, err := tir.Parse([]byte("func f(%x: i32) {\n" + body + "\n}")); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", body, err, want)
		}
	}
}

// Whatever parses prints as a text that prints as itself, and nothing panics.
func FuzzRoundTrip(f *testing.F) {
	tour := read(f, "tour.tir")
	f.Add(tour)
	for cut := 0; cut < len(tour); cut += 7 {
		f.Add(tour[:cut])
		f.Add(append(tour[:cut:cut], tour[cut+1:]...))
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		funcs, _ := tir.Parse(src)
		for _, parsed := range funcs {
			_ = verify.Func(parsed)
			for _, show := range []func(*ssa.Func) string{tir.Print, tir.PrintPositions} {
				if first := show(parsed); reprint(t, first, show) != first {
					t.Errorf("%sbecame\n%s", first, reprint(t, first, show))
				}
			}
		}
	})
}
