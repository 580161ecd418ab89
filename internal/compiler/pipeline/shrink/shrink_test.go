package shrink_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/pipeline/shrink"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/testing/golden"
	"github.com/tamarack/tamarack/internal/testing/testenv"
	"github.com/tamarack/tamarack/internal/testing/wasmgen"
)

func parse(t testing.TB, source string) []byte {
	t.Helper()
	m, err := wat.Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return binary.Encode(m)
}

func run(t testing.TB, module []byte, options shrink.Options) *shrink.Result {
	t.Helper()
	result, err := shrink.Module(t.Context(), module, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func inputOf(goldenFile string) string {
	input, _, _ := strings.Cut(goldenFile, ";; ----")
	return input
}

// Every function comes from the back end, except in the files named kept*.
func TestGolden(t *testing.T) {
	golden.Run(t, "testdata/*.wat", func(t *testing.T, input string) string {
		m, err := binary.Decode(run(t, parse(t, input), shrink.Options{Verify: true, Always: !strings.Contains(t.Name(), "/kept")}).Binary)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		if err := wat.Print(&out, m); err != nil {
			t.Fatal(err)
		}
		return out.String()
	})
}

func withCustom(module []byte, name string, content []byte) []byte {
	head := append(binary.AppendU32(nil, uint32(len(name))), name...)
	return append(append(binary.AppendU32(append(module, 0), uint32(len(head)+len(content))), head...), content...)
}

func TestCustomSections(t *testing.T) {
	module := parse(t, `(module (func $unused) (func $f (export "f") nop))`)
	stale := []string{".debug_info", "sourceMappingURL", "metadata.code.branch_hint"}
	for _, name := range append(stale, "producers", "anything") {
		module = withCustom(module, name, []byte("of "+name))
	}
	result := run(t, module, shrink.Options{})
	m, err := binary.Decode(result.Binary)
	if err != nil {
		t.Fatal(err)
	}
	var kept []string
	for _, c := range m.Customs[1:] {
		kept = append(kept, string(c.Bytes))
	}
	if names := binary.FuncNames(m); !slices.Equal(result.Dropped, stale) || !slices.Equal(kept, []string{"of producers", "of anything"}) || len(names) != 1 || names[0] != "f" {
		t.Errorf("dropped %q; kept %q and the names %v", result.Dropped, kept, names)
	}
}

func TestRefusals(t *testing.T) {
	valid := parse(t, `(module (func (export "f")))`)
	if _, err := shrink.Module(t.Context(), withCustom(slices.Clone(valid), "linking", []byte{2}), shrink.Options{}); !errors.Is(err, shrink.ErrRelocatable) {
		t.Errorf("an object file gives %v", err)
	}
	if _, err := shrink.Module(t.Context(), parse(t, `(module (func drop))`), shrink.Options{}); err == nil || strings.Contains(err.Error(), "internal") {
		t.Errorf("an invalid module gives %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := shrink.Module(ctx, valid, shrink.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gives %v", err)
	}
}

func TestDeterministicAndNeverLonger(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for seed := range uint64(40) {
		module := parse(t, wasmgen.Generate(seed, wasmgen.Config{}).String())
		original := slices.Clone(module)
		runtime.GOMAXPROCS(1)
		alone := run(t, module, shrink.Options{})
		runtime.GOMAXPROCS(4)
		if !bytes.Equal(run(t, module, shrink.Options{}).Binary, alone.Binary) || !bytes.Equal(module, original) {
			t.Errorf("seed %d: the result depends on the processors, or the input has changed", seed)
		}
		if len(alone.Binary) >= len(module) || alone.CodeAfter >= alone.CodeBefore {
			t.Errorf("seed %d: %d bytes become %d", seed, len(module), len(alone.Binary))
		}
	}
}

// hugeFunctions have n of something that a careless pass would recurse on or square.
func hugeFunctions(n int) map[string]string {
	each := func(format string) string {
		var s strings.Builder
		for i := range n {
			fmt.Fprintf(&s, format+"%.0[2]s\n", i+1, "")
		}
		return s.String()
	}
	return map[string]string{
		"ifs":        each("local.get 0 i32.const %d call $g if") + each("i32.const %d local.get 0 call $g local.set 0 end"),
		"loops":      each("loop i32.const %d i32.const 0 call $g drop") + each("i32.const %d i32.const 1 call $g br_if 0 end"),
		"table":      strings.Repeat("block ", n+1) + "local.get 0 br_table " + each("%d") + "0 end " + each("local.get 0 i32.const %d call $g local.set 0 end"),
		"expression": each("local.get 0 i32.const %d call $g") + strings.Repeat("i32.sub ", n-1) + "local.set 0",
		"live values": "(local" + strings.Repeat(" i32", n) + ")" + each("local.get 0 local.get 0 call $g local.set %d") +
			each("local.get %d if local.get 0 local.get 0 call $g drop end"),
		"exits": each("local.get 0 i32.const %d call $g if local.get 0 local.get 0 call $g return end"),
	}
}

func hugeModule(t testing.TB, body string) []byte {
	return parse(t, `(module (import "" "" (func $g (param i32 i32) (result i32)))
		(func (export "f") (param i32) (result i32) `+body+` local.get 0))`)
}

func TestHugeFunctions(t *testing.T) {
	for name, body := range hugeFunctions(5000) {
		if result := run(t, hugeModule(t, body), shrink.Options{Always: true}); result.CodeAfter > 2*result.CodeBefore {
			t.Errorf("%s: %d bytes become %d", name, result.CodeBefore, result.CodeAfter)
		}
	}
}

func BenchmarkHugeFunctions(b *testing.B) {
	for _, n := range []int{4000, 40000} {
		for name, body := range hugeFunctions(n) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				module := hugeModule(b, body)
				for b.Loop() {
					run(b, module, shrink.Options{})
				}
			})
		}
	}
}

func TestCorpusSize(t *testing.T) {
	const goal = 0.87
	paths, _ := filepath.Glob(filepath.Join(testenv.Corpus(t), "*.wasm"))
	product := 1.0
	for _, path := range paths {
		module, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		result := run(t, module, shrink.Options{})
		ratio := float64(result.CodeAfter) / float64(result.CodeBefore)
		t.Logf("%s: %d -> %d, %.3f", filepath.Base(path), result.CodeBefore, result.CodeAfter, ratio)
		product *= ratio
	}
	mean := math.Pow(product, 1/float64(len(paths)))
	t.Logf("geometric mean: %.3f", mean)
	if !(mean <= goal) {
		t.Errorf("the goal is %v", goal)
	}
}
