package compile_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/compile"
	"github.com/tamarack/tamarack/internal/testing/testenv"
	"github.com/tamarack/tamarack/ir"
	"github.com/tamarack/tamarack/wasi"
)

var wasmTargets = []compile.Target{compile.Wasm32, compile.Wasm64}

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func parse(t *testing.T, src string) *ir.Module {
	t.Helper()
	m, err := ir.Parse([]byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func build(t *testing.T, m *ir.Module, options compile.Options) *compile.Output {
	t.Helper()
	options.CheckCompiler = true
	out, err := compile.Build(t.Context(), m, options)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func tempFile(t *testing.T, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func object(t *testing.T, m *ir.Module, target compile.Target) string {
	t.Helper()
	return tempFile(t, "ir.o", build(t, m, compile.Options{Target: target, Object: true}).Bytes)
}

// produce runs a tool, which must not even warn, and returns the path of its output.
func produce(t *testing.T, tool string, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out")
	if said, err := exec.Command(testenv.Tool(t, tool), append(args, "-o", path)...).CombinedOutput(); err != nil || len(said) > 0 {
		t.Fatalf("%s: %v\n%s", tool, err, said)
	}
	return path
}

// linkNative links with the C compiler, where the result can run.
func linkNative(t *testing.T, args ...string) string {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" || !slices.Contains(tamarack.Backends(), tamarack.Native) {
		t.Skip("skipped: objects for amd64 run only on Linux, on x86-64-v3")
	}
	return produce(t, "cc", args...)
}

func runNative(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v after %q", err, out)
	}
	return string(out)
}

// linkWASI links with wasi-libc, and returns the module.
func linkWASI(t *testing.T, args ...string) []byte {
	t.Helper()
	testenv.Tool(t, "wasm-ld-19")
	if _, err := os.Stat("/usr/lib/wasm32-wasi/libc.a"); err != nil {
		testenv.Missing(t, testenv.WASILibraries, err.Error())
	}
	// Without -O, clang does not look for a wasm-opt to run.
	return must(os.ReadFile(produce(t, "clang-19", append(args, "--target=wasm32-wasi", "-Wl,-z,stack-size=1048576")...)))
}

func load(t *testing.T, backend tamarack.Backend, wasm []byte) *tamarack.Module {
	t.Helper()
	module, err := must(tamarack.NewEngine(tamarack.Config{Backend: backend})).Compile(t.Context(), wasm)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func instantiate(t *testing.T, wasm []byte, imports ...*tamarack.Imports) *tamarack.Instance {
	t.Helper()
	module := load(t, tamarack.Backends()[0], wasm)
	store := module.Engine().NewStore()
	t.Cleanup(func() { store.Close() })
	instance, err := store.Instantiate(t.Context(), module, imports...)
	if err != nil {
		t.Fatal(err)
	}
	return instance
}

func runWASI(t *testing.T, module *tamarack.Module, imports ...*tamarack.Imports) string {
	t.Helper()
	var out bytes.Buffer
	if err := wasi.Run(t.Context(), module, wasi.Config{Args: []string{"program", "one", "two"}, Stdout: &out}, imports...); err != nil {
		t.Fatalf("%v after %q", err, out.String())
	}
	return out.String()
}
