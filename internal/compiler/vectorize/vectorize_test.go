package vectorize_test

import (
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/backend/amd64"
	"github.com/tamarack/tamarack/internal/compiler/backend/arm64"
	"github.com/tamarack/tamarack/internal/compiler/lower"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit/jittest"
	"github.com/tamarack/tamarack/internal/compiler/translate"
	"github.com/tamarack/tamarack/internal/compiler/vectorize"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
	"github.com/tamarack/tamarack/internal/testing/loopgen"
)

// What vector loops compute is tested against the interpreter, in package difftest.

var targets = map[string]*codegen.Target{
	"avx2": amd64.SegmentTarget, "avx512": amd64.WithAVX512(amd64.SegmentTarget), "neon": arm64.Target,
}

func TestGolden(t *testing.T) {
	for name, target := range targets {
		jittest.Golden(t, "testdata/*."+name+".wat", target)
	}
}

// vectorized returns the number of loops of a module's first function that get vectors of a type.
func vectorized(t *testing.T, source string, vector ssa.Type) int {
	t.Helper()
	m := jittest.Module(t, source)
	lowered := lower.NewModule(m, layout.ContextOf(m))
	var f ssa.Func
	var o opt.Optimizer
	new(translate.Translator).Function(translate.NewModule(m, translate.Options{}), 0, &f)
	new(lower.Lowerer).Function(lowered, &f)
	o.Simplify(&f, opt.All)
	o.MergeBlocks(&f)
	o.RemoveDeadCode(&f)
	loops := new(vectorize.Vectorizer).Function(&f, vectorize.Options{Vector: vector, Length: lowered.EmitLength})
	if err := verify.Func(&f); err != nil {
		t.Fatal(err)
	}
	return loops
}

// loopOver returns a module whose loop runs a body for each $i below $n. In that, A, B and C stand
// for the addresses of elements that are so many bytes apart.
func loopOver(stride, body string) string {
	element := func(array string) string {
		return "(i32.add (local.get " + array + ") (i32.mul (local.get $i) (i32.const " + stride + ")))"
	}
	body = strings.NewReplacer("A", element("$a"), "B", element("$b"), "C", element("$c")).Replace(body)
	return `(memory 1) (func (param $a i32) (param $b i32) (param $c i32) (param $n i32) (result i32) (local $i i32) (local $s i32) (local $f f32)
		(loop ` + body + ` (br_if 0 (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n))))
		(i32.add (local.get $s) (i32.reinterpret_f32 (local.get $f))))`
}

func TestWhichLoopsAreTaken(t *testing.T) {
	for _, c := range []struct {
		name, stride, body string
		isTaken            bool
	}{
		{"a map", "4", `(f32.store A (f32.mul (f32.load B) (f32.load C)))`, true},
		{"downwards", "-2", `(i32.store16 A (i32.load16_u B))`, true},
		{"a reversal", "1", `(i32.store8 A (i32.load8_u (i32.sub (local.get $b) (local.get $i))))`, true},
		{"unrolled", "16", `(i64.store A (i64.load B)) (i64.store offset=8 A (i64.load offset=8 B))`, true},
		{"fields", "3", `(i32.store8 A (i32.load8_u offset=2 B)) (i32.store16 offset=1 A (i32.load16_u B))`, true},
		{"a sum", "1", `(local.set $s (i32.add (local.get $s) (i32.load8_s A)))`, true},
		{"a count", "1", `(if (i32.load8_u A) (then (local.set $s (i32.add (local.get $s) (i32.const 1)))))`, true},
		{"a loaded factor", "4", `(i32.store A (i32.mul (i32.load B) (i32.load (local.get $c))))`, true},
		{"an echo", "4", `(i32.store A (local.get $s)) (local.set $s (i32.load B))`, true},
		{"a check of bounds", "4", `(if (i32.ge_u (local.get $i) (local.get $c)) (then unreachable)) (i32.store A (local.get $i))`, true},
		{"reading ahead", "4", `(i32.store A (i32.load offset=4 A))`, true},
		{"v128", "16", `(v128.store A (i8x16.avgr_u (v128.load B) (v128.load C)))`, true},

		{"reading behind", "4", `(i32.store offset=4 A (i32.load A))`, false},
		{"a float sum", "4", `(local.set $f (f32.add (local.get $f) (f32.load A)))`, false},
		{"a running sum", "4", `(i32.store A (local.tee $s (i32.add (local.get $s) (i32.load B))))`, false},
		{"a store with gaps", "4", `(i32.store8 A (i32.const 1))`, false},
		{"a store under a condition", "4", `(if (i32.load B) (then (i32.store A (i32.const 1))))`, false},
		{"a lookup", "4", `(i32.store A (i32.load (i32.load B)))`, false},
		{"a division that may trap", "4", `(i32.store A (i32.div_u (i32.const 1) (i32.load B)))`, false},
		{"a search", "1", `(if (i32.load8_u B) (then (return (local.get $i)))) (i32.store8 A (i32.const 1))`, false},
	} {
		for _, vector := range []ssa.Type{ssa.V256, ssa.V512} {
			if got := vectorized(t, loopOver(c.stride, c.body), vector); (got == 1) != c.isTaken {
				t.Errorf("%s, %v: %d loops are taken", c.name, vector, got)
			}
		}
	}
}

func TestSharedMemoryGetsNoVectors(t *testing.T) {
	plain := loopOver("4", `(i32.store A (i32.load B))`)
	for source, wantsVectors := range map[string]bool{plain: true, strings.Replace(plain, "memory 1", "memory 1 1 shared", 1): false} {
		var out strings.Builder
		err := jit.Dump(t.Context(), &out, jittest.Module(t, source), jit.FormAsm, jit.Options{Target: amd64.Target})
		if err != nil || strings.Contains(out.String(), "ymm") != wantsVectors {
			t.Errorf("%v:\n%s", err, &out)
		}
	}
}

func TestCountingFuelKeepsVectors(t *testing.T) {
	var out strings.Builder
	options := jit.Options{Target: amd64.Target, Verify: true, Semantics: translate.Semantics{Fuel: true}}
	err := jit.Dump(t.Context(), &out, jittest.Module(t, loopOver("4", `(i32.store A (i32.load B))`)), jit.FormAsm, options)
	if err != nil || !strings.Contains(out.String(), "ymm") {
		t.Errorf("%v:\n%s", err, &out)
	}
}

// This keeps the differential test honest, and runs the checkers for the targets that it cannot run.
func TestRandomLoopsAreOftenTaken(t *testing.T) {
	const modules = 300
	taken := 0
	for seed := range uint64(modules) {
		source := loopgen.Generate(seed).Text
		taken += min(1, vectorized(t, source, ssa.V256))
		for name, target := range targets {
			options := jit.Options{Target: target, Verify: true, Checked: seed%2 == 1 && name == "neon"}
			if _, err := jit.Module(t.Context(), jittest.Module(t, source), options); err != nil {
				t.Errorf("seed %d, %s: %v", seed, name, err)
			}
		}
	}
	t.Logf("%d of %d modules have a vector loop", taken, modules)
	if taken < modules/3 {
		t.Fail()
	}
}
