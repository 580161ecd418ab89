package lower_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/lower"
	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/compiler/translate"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/tir"
	"github.com/tamarack/tamarack/internal/ssa/verify"
	"github.com/tamarack/tamarack/internal/testing/golden"
	"github.com/tamarack/tamarack/internal/testing/wasmgen"
)

// checkedMark starts a source that is to be lowered as checked code.
const checkedMark = ";; Checked"

func prepare(t *testing.T, source string) *lower.Module {
	t.Helper()
	parsed, err := wat.Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	m, err := validate.Validate(t.Context(), parsed)
	if err != nil {
		t.Fatal(err)
	}
	context := layout.ContextOf(m)
	if strings.HasPrefix(source, checkedMark) {
		context = context.WithChecks()
	}
	return lower.NewModule(m, context)
}

// The output is shown after the optimizer, which is what the back end gets.
func TestGolden(t *testing.T) {
	golden.Run(t, "testdata/*.wat", func(t *testing.T, input string) string {
		m := prepare(t, input)
		var (
			translator translate.Translator
			lowerer    lower.Lowerer
			optimizer  opt.Optimizer
			f          ssa.Func
			out        []string
		)
		for i := range m.Funcs {
			translator.Function(translate.NewModule(m.Module, translate.Options{}), m.Imported[wasm.ExternFunc]+uint32(i), &f)
			lowerer.Function(m, &f)
			if err := verify.Func(&f); err != nil {
				t.Fatal(err)
			}
			optimizer.Simplify(&f, opt.All)
			optimizer.MergeBlocks(&f)
			if strings.HasPrefix(input, checkedMark) {
				lowerer.CheckBounds(m, &f)
				optimizer.Simplify(&f, opt.Number|opt.Forward|opt.Hoist)
			}
			optimizer.RemoveDeadCode(&f)
			f.Name = "f"
			out = append(out, tir.Print(&f))
		}
		return strings.Join(out, "\n")
	})
}

func TestRandomModulesLowerToValidNativeIR(t *testing.T) {
	var (
		translator translate.Translator
		lowerer    lower.Lowerer
		f          ssa.Func
	)
	for seed := range uint64(60) {
		source := wasmgen.Generate(seed, wasmgen.Config{}).String()
		checked := seed&1 != 0
		if checked {
			source = checkedMark + "\n" + source
		}
		m := prepare(t, source)
		translated := translate.NewModule(m.Module, translate.Options{Semantics: translate.Semantics{Fuel: seed&2 != 0}})
		for i := range m.Funcs {
			translator.Function(translated, m.Imported[wasm.ExternFunc]+uint32(i), &f)
			lowerer.Function(m, &f)
			if checked {
				f.DropAliases()
				lowerer.CheckBounds(m, &f)
			}
			if err := verify.Func(&f); err != nil || f.Level != ssa.Native {
				t.Fatalf("seed %d, function %d, at the %v level: %v", seed, i, f.Level, err)
			}
		}
	}
}

const tableUsers = `
	(type $t (func)) (type $u (func (param i32)))
	(func $a (call_indirect (type $t) (i32.const 0)))
	(func $b (param i32))`

func TestCallTablesTrapForOtherEntries(t *testing.T) {
	m := prepare(t, `(table 4 funcref) (elem (i32.const 1) $b $b) (elem (i32.const 2) $a)`+tableUsers)
	var got []machcode.Symbol
	for i := range m.FixedTable {
		got = append(got, m.CallTarget(0, i))
	}
	if want := []machcode.Symbol{machcode.HelperNullEntry, machcode.HelperWrongType, 0, machcode.HelperNullEntry}; !slices.Equal(got, want) {
		t.Errorf("the table for $t is %v, want %v", got, want)
	}
}

func TestTableThatMayChangeIsNotFixed(t *testing.T) {
	for name, fields := range map[string]string{
		"exported":        `(table (export "t") 4 funcref)`,
		"imported":        `(table (import "m" "t") 4 funcref)`,
		"set":             `(table 4 funcref) (func (table.set (i32.const 0) (ref.null func)))`,
		"grown":           `(table 4 funcref) (func (drop (table.grow (ref.null func) (i32.const 1))))`,
		"unknown offset":  `(global (import "m" "g") i32) (table 4 funcref) (elem (global.get 0) $a)`,
		"unknown entry":   `(global (import "m" "g") funcref) (table 4 funcref) (elem (i32.const 0) funcref (global.get 0))`,
		"imported entry":  `(func $i (import "m" "f")) (table 4 funcref) (elem (i32.const 0) $i)`,
		"segment too far": `(table 4 funcref) (elem (i32.const 4) $a)`,
		"huge":            `(table 1000000 funcref)`,
	} {
		if m := prepare(t, fields+tableUsers); m.FixedTable != nil {
			t.Errorf("%s: the table counts as fixed", name)
		}
	}
}
