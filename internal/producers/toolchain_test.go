package producers

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tamarack/tamarack/internal/testenv"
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
		tool, module := testenv.Tool(t, "clang-19", "Debian's clang-19"), newModulePath(t)
		testenv.Tool(t, "wasm-ld-19", "Debian's lld-19")
		execute(t, tool, append([]string{"-Wl,--strip-debug", "-o", module}, args...)...)
		return module
	}
}

// hosted is clang with the C and C++ libraries for WASI.
func hosted(args ...string) builder {
	return func(t *testing.T) string {
		const packages = "Debian's wasi-libc, libclang-rt-19-dev-wasm32, libc++-19-dev-wasm32 and libc++abi-19-dev-wasm32"
		tool, target := testenv.Tool(t, "clang-19", "Debian's clang-19"), []string{"--target=wasm32-wasi", "--sysroot=/usr"}
		for _, library := range []string{"libc.a", "libc++.a", "libc++abi.a"} {
			if found := execute(t, tool, append(target, "-print-file-name="+library)...); !filepath.IsAbs(string(found)) {
				t.Skipf("skipped: clang-19 finds no %s for WASI; install %s", library, packages)
			}
		}
		return clang(append(target, args...)...)(t)
	}
}

// withExnref turns try and catch into try_table, which clang 19 cannot emit.
func withExnref(legacy builder) builder {
	return func(t *testing.T) string {
		const pass, release = "--translate-to-exnref", "Binaryen 118 or later"
		tool, module := testenv.Tool(t, "wasm-opt", release), newModulePath(t)
		if !bytes.Contains(execute(t, tool, "--help"), []byte(pass)) {
			t.Skipf("skipped: wasm-opt has no %s; install %s", pass, release)
		}
		execute(t, tool, pass, "--enable-exception-handling", "--enable-reference-types", "--enable-multivalue", legacy(t), "-o", module)
		return module
	}
}

func moonbit(source string, mode ...string) builder {
	return func(t *testing.T) string {
		const compiler = "@moonbit/moonc-worker"
		node, module := testenv.Tool(t, "node", "Node.js"), newModulePath(t)
		if exec.CommandContext(t.Context(), node, "-e", "require.resolve(process.argv[1])", compiler).Run() != nil {
			t.Skipf("skipped: run npm install --prefix DIR %s@0.1.202609154, and set NODE_PATH to DIR/node_modules", compiler)
		}
		execute(t, node, append([]string{"moonc.cjs", source, module}, mode...)...)
		return module
	}
}
