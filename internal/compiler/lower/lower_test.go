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
)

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
	return lower.NewModule(m, layout.ContextOf(m))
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
			optimizer.RemoveDeadCode(&f)
			f.Name = "f"
			out = append(out, tir.Print(&f))
		}
		return strings.Join(out, "\n")
	})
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
