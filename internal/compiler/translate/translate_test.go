package translate_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/translate"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/tir"
	"github.com/tamarack/tamarack/internal/ssa/verify"
	"github.com/tamarack/tamarack/internal/testing/golden"
	"github.com/tamarack/tamarack/internal/testing/wasmgen"
)

func load(t *testing.T, source string) *validate.Module {
	t.Helper()
	m, err := wat.Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	m, err = binary.Decode(binary.Encode(m))
	if err != nil {
		t.Fatal(err)
	}
	valid, err := validate.Validate(context.Background(), m)
	if err != nil {
		t.Fatal(err)
	}
	return valid
}

// listing translates and verifies each function, and prints it.
func listing(t *testing.T, translator *translate.Translator, m *validate.Module, options translate.Options, print func(*ssa.Func) string) string {
	t.Helper()
	var f ssa.Func
	var out []string
	module := translate.NewModule(m, options)
	for index := m.Imported[wasm.ExternFunc]; int(index) < len(m.FuncTypes); index++ {
		translator.Function(module, index, &f)
		f.Name = fmt.Sprint("f", index)
		if err := verify.Func(&f); err != nil {
			t.Fatalf("%v\n%s", err, tir.Print(&f))
		}
		out = append(out, print(&f))
	}
	return strings.Join(out, "\n")
}

// The first line of a file names its options.
func TestGolden(t *testing.T) {
	golden.Run(t, "testdata/*.wat", func(t *testing.T, input string) string {
		header, _, _ := strings.Cut(input, "\n")
		options := translate.Options{Inline: strings.Contains(header, "Inline"), ThreadJumps: strings.Contains(header, "ThreadJumps")}
		options.Fuel = strings.Contains(header, "Fuel")
		if strings.Contains(header, "Listen") {
			options.Listen = translate.NewFuncSet([]uint32{1, 2})
		}
		print := tir.Print
		if strings.Contains(header, "positions") {
			print = tir.PrintPositions
		}
		return listing(t, new(translate.Translator), load(t, input), options, print)
	})
}

func TestRandomModulesVerifyAndLeaveNothingBehind(t *testing.T) {
	var used translate.Translator
	for seed := range uint64(120) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := load(t, wasmgen.Generate(seed, wasmgen.Config{Relaxed: true}).String())
			options := translate.Options{Inline: seed&1 != 0, ThreadJumps: seed&2 != 0}
			options.Fuel, options.Deterministic = seed&4 != 0, seed&8 != 0
			options.Listen = [...]translate.FuncSet{"", translate.AllFuncs, translate.NewFuncSet([]uint32{2, 3, 5, 8})}[seed%3]
			if listing(t, &used, m, options, tir.PrintPositions) != listing(t, new(translate.Translator), m, options, tir.PrintPositions) {
				t.Error("a used translator gives other IR than a new one")
			}
		})
	}
}
