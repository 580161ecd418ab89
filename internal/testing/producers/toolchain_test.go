package producers

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tamarack/tamarack/internal/testing/testenv"
)

// A builder compiles a program of testdata, and returns the module's path. It
// skips the test if a tool is missing.
type builder func(t *testing.T) string

// execute returns the standard output of a tool that runs in testdata.
func execute(t *testing.T, tool string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), tool, args...)
	cmd.Dir, cmd.Stderr = "testdata", &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return out
}

func newModulePath(t *testing.T) string { return filepath.Join(t.TempDir(), "program.wasm") }

func clang(args ...string) builder {
	return func(t *testing.T) string {
		tool, module := testenv.Tool(t, "clang-19"), newModulePath(t)
		testenv.Tool(t, "wasm-ld-19")
		execute(t, tool, append([]string{"-Wl,--strip-debug", "-o", module}, args...)...)
		return module
	}
}

// hosted is clang with the C and C++ libraries for WASI.
func hosted(args ...string) builder {
	return func(t *testing.T) string {
		tool, target := testenv.Tool(t, "clang-19"), []string{"--target=wasm32-wasi", "--sysroot=/usr"}
		for _, library := range []string{"libc.a", "libc++.a", "libc++abi.a"} {
			if found := execute(t, tool, append(target, "-print-file-name="+library)...); !filepath.IsAbs(string(found)) {
				testenv.Missing(t, testenv.WASILibraries, "clang-19 finds no "+library)
			}
		}
		return clang(append(target, args...)...)(t)
	}
}

// withExnref turns try and catch into try_table, which clang 19 cannot emit.
func withExnref(legacy builder) builder {
	return func(t *testing.T) string {
		const pass = "--translate-to-exnref"
		tool, module := testenv.Tool(t, "wasm-opt"), newModulePath(t)
		if !bytes.Contains(execute(t, tool, "--help"), []byte(pass)) {
			testenv.Missing(t, testenv.Binaryen, "wasm-opt has no "+pass)
		}
		execute(t, tool, pass, "--enable-exception-handling", "--enable-reference-types", "--enable-multivalue", legacy(t), "-o", module)
		return module
	}
}

func moonbit(source string, mode ...string) builder {
	return func(t *testing.T) string {
		const compiler = "@moonbit/moonc-worker"
		node, module := testenv.Tool(t, "node"), newModulePath(t)
		if exec.CommandContext(t.Context(), node, "-e", "require.resolve(process.argv[1])", compiler).Run() != nil {
			testenv.Missing(t, testenv.MoonBit, "node finds no "+compiler)
		}
		execute(t, node, append([]string{"moonc.cjs", source, module}, mode...)...)
		return module
	}
}
