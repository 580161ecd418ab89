package arm64_test

import (
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/backend/arm64"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit/jittest"
	"github.com/tamarack/tamarack/internal/testing/wasmgen"
)

// These need no arm64 processor: the checker proves each allocation.

func compileChecked(t *testing.T, source string, options arm64.Options) error {
	_, err := jit.Module(t.Context(), jittest.Module(t, source), jit.Options{Target: arm64.NewTarget(options), Verify: true})
	return err
}

func TestRandomModulesCompile(t *testing.T) {
	for seed := range uint64(100) {
		source := wasmgen.Generate(seed, wasmgen.Config{Relaxed: true}).String()
		if err := compileChecked(t, source, arm64.Options{LSE: seed%2 == 0}); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

// The Args of a phi are a place in a list, which the long call moves past all values.
func TestPhiIsNoPattern(t *testing.T) {
	const many = 500
	source := `(import "" "" (func (param` + strings.Repeat(" i32", many) + `)))
		(func (param i32) (result i32)
			(call 0` + strings.Repeat(" (local.get 0)", many) + `)
			(i32.add (local.get 0) (if (result i32) (local.get 0) (then (call 1 (i32.const 1))) (else (i32.const 2)))))`
	if err := compileChecked(t, source, arm64.Options{}); err != nil {
		t.Fatal(err)
	}
}
