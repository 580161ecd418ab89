package tir_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/translate"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/script"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/tir"
	"github.com/tamarack/tamarack/internal/ssa/verify"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestOwnScriptsRoundTrip(t *testing.T) { roundTripScripts(t, "../../tool/wast/testdata") }

func TestOfficialSuiteRoundTrips(t *testing.T) { roundTripScripts(t, testenv.Spec(t)) }

// roundTripScripts checks the text of each function that the scripts instantiate.
func roundTripScripts(t *testing.T, folder string) {
	var (
		translator translate.Translator
		f          ssa.Func
		checked    int
	)
	for _, name := range must(filepath.Glob(filepath.Join(folder, "*.wast"))) {
		for _, command := range must(script.Parse(must(os.ReadFile(name)))) {
			if command.Kind != script.Instantiate {
				continue
			}
			valid := must(validate.Validate(t.Context(), must(binary.Decode(must(command.Module.Binary())))))
			m := translate.NewModule(valid, translate.Options{Inline: true})
			for i := valid.Imported[wasm.ExternFunc]; int(i) < len(valid.FuncTypes); i++ {
				translator.Function(m, i, &f)
				first := tir.PrintPositions(&f)
				second := reprint(t, first, func(parsed *ssa.Func) string {
					if err := verify.Func(parsed); err != nil {
						t.Fatalf("%s:%d: %v in\n%s", name, command.Line, err, first)
					}
					return tir.PrintPositions(parsed)
				})
				checked++
				if second != first {
					t.Fatalf("%s:%d:\n%sbecame\n%s", name, command.Line, first, second)
				}
			}
		}
	}
	if checked == 0 {
		t.Fatal("found no function")
	}
}
