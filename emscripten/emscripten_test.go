package emscripten_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/emscripten"
	"github.com/tamarack/tamarack/internal/testing/testenv"
	"github.com/tamarack/tamarack/wasi"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eachBackend(t *testing.T, source string, test func(*testing.T, *tamarack.Module)) {
	for _, backend := range tamarack.Backends() {
		t.Run(string(backend), func(t *testing.T) {
			test(t, must(must(tamarack.NewEngine(tamarack.Config{Backend: backend})).Compile(t.Context(), []byte(source))))
		})
	}
}

func instantiate(t *testing.T, module *tamarack.Module) *tamarack.Instance {
	in := must(module.Instantiate(t.Context(), emscripten.Imports(module)))
	t.Cleanup(func() { _ = in.Close() })
	return in
}

func state(ctx context.Context, in *tamarack.Instance) string {
	return fmt.Sprint(must(must(in.Global("stack")).Get(ctx)), must(must(in.Global("threw")).Get(ctx)))
}

func TestInvoke(t *testing.T) {
	current := string(must(os.ReadFile("testdata/invoke.wat")))
	older := strings.NewReplacer("emscripten_stack_get_current", "stackSave", "_emscripten_stack_restore", "stackRestore").Replace(current)
	for _, source := range []string{current, older} {
		eachBackend(t, source, func(t *testing.T, module *tamarack.Module) {
			for index, want := range []struct {
				result int64
				err    error
				state  string
			}{
				{0, tamarack.TrapUninitializedElement, "1000 0"},
				{1<<40 + 300, nil, "1000 0"},
				{0, nil, "1000 1"},
				{0, tamarack.TrapUnreachable, "1000 0"},
				{0, tamarack.TrapIndirectCallType, "1000 0"},
				{301, nil, "1000 1"}, // only the innermost of many catches
				{0, tamarack.TrapUndefinedElement, "1000 0"},
			} {
				in := instantiate(t, module)
				result, err := must(tamarack.Func1[int32, int64](in, "run"))(t.Context(), int32(index))
				if got := state(t.Context(), in); !errors.Is(err, want.err) || err == nil && result != want.result || got != want.state {
					t.Errorf("element %d gives %d, error %v and state %s; want %v", index, result, err, got, want)
				}
			}
			if _, err := must(instantiate(t, module).Func("jump")).Call(t.Context(), 0, 0); !errors.Is(err, emscripten.ErrLongjmp) {
				t.Errorf("a jump to nowhere gives %v", err)
			}
		})
	}
}

func TestMissingExportsAreNamed(t *testing.T) {
	eachBackend(t, `(func (export "run") (import "env" "invoke_v") (param i32))`, func(t *testing.T, module *tamarack.Module) {
		_, err := must(instantiate(t, module).Func("run")).Call(t.Context(), 0)
		for _, name := range []string{"__indirect_function_table", "emscripten_stack_get_current", "setThrew"} {
			if !errors.Is(err, tamarack.ErrNoExport) || !strings.Contains(err.Error(), name) {
				t.Errorf("error %v does not name %s", err, name)
			}
		}
	})
}

func TestUnfitImportsStayMissing(t *testing.T) {
	const source = `(import "env" "invoke_v" (func)) (import "env" "invoke_i" (memory 1)) (import "other" "invoke_v" (func (param i32)))`
	eachBackend(t, source, func(t *testing.T, module *tamarack.Module) {
		_, err := module.Instantiate(t.Context(), emscripten.Imports(module))
		if _, ok := errors.AsType[*tamarack.LinkError](err); !ok || strings.Count(err.Error(), "invoke_") != 3 {
			t.Errorf("got %v", err)
		}
	})
}

func TestRealBuild(t *testing.T) {
	emcc, out := testenv.Tool(t, "emcc"), filepath.Join(t.TempDir(), "jumps.wasm")
	if log, err := exec.Command(emcc, "-O1", "-sSTANDALONE_WASM", "-sALLOW_MEMORY_GROWTH", "-o", out, "testdata/jumps.c").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	eachBackend(t, string(must(os.ReadFile(out))), func(t *testing.T, module *tamarack.Module) {
		imports := emscripten.Imports(module)
		for _, name := range []string{"invoke_djfdi", "_emscripten_throw_longjmp", "emscripten_notify_memory_growth"} {
			if imports.Lookup("env", name) == nil {
				t.Errorf("the build does not test %s", name)
			}
		}
		var stdout strings.Builder
		err := wasi.Run(t.Context(), module, wasi.Config{Stdout: &stdout}, imports)
		const want = "1000 jumps\nsetjmp gives 0\n1099511627878\nsetjmp gives 7\ngrown, with x at the end\n"
		if err != nil || stdout.String() != want {
			t.Errorf("error %v, stdout:\n%s", err, stdout.String())
		}
	})
}
