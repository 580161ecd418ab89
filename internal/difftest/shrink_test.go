package difftest

import (
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/shrink"
	"github.com/tamarack/tamarack/internal/wasm/binary"
	"github.com/tamarack/tamarack/internal/wasm/text"
	"github.com/tamarack/tamarack/internal/wasmgen"
)

// differenceAfterShrinking returns the first thing that source does differently once
// shrunk, or "". The error says that source is not valid.
func differenceAfterShrinking(t *testing.T, oracle *tamarack.Engine, source string, options shrink.Options) (string, error) {
	want, err := execute(oracle, []byte(source))
	if err != nil {
		return "", err
	}
	module, err := text.Parse([]byte(source))
	if err != nil {
		return "", err
	}
	result, err := shrink.Module(t.Context(), binary.Encode(module), options)
	if err != nil {
		return err.Error(), nil
	}
	got, err := execute(oracle, result.Binary)
	if err != nil {
		return err.Error(), nil
	}
	return firstDifference(withoutFrames(got.log), withoutFrames(want.log)), nil
}

func withoutFrames(log []string) []string {
	for i := range log {
		log[i], _, _ = strings.Cut(log[i], "\n")
	}
	return log
}

func TestShrunkModulesDoTheSame(t *testing.T) {
	oracle := newEngine(t, tamarack.Config{Backend: tamarack.Interpreter})
	for seed := *first; seed < *first+*modules/4; seed++ {
		m, options := wasmgen.Generate(seed, config), shrink.Options{Check: true, Always: seed%4 != 0}
		d, err := differenceAfterShrinking(t, oracle, m.String(), options)
		switch {
		case err != nil:
			t.Fatalf("seed %d: %v", seed, err)
		case d != "" && *noShrink:
			t.Errorf("seed %d: %s", seed, d)
		case d != "":
			m.Shrink(func(source string) bool {
				smaller, _ := differenceAfterShrinking(t, oracle, source, options)
				if smaller != "" {
					d = smaller
				}
				return smaller != ""
			})
			t.Fatalf("seed %d, cut down to\n%s%s", seed, m, d)
		}
	}
}
