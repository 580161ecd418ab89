// Package testenv finds the outside material that some tests use. Where it is missing
// the test skips and says how to get it, or fails if TAMARACK_REQUIRE lists it.
// The package also measures allocation (cost.go) and runs the test binary again (self.go).
package testenv

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// A Material is something from outside the repository, by its name in TAMARACK_REQUIRE.
type Material string

// The materials.
const (
	OfficialSuite Material = "spec"
	WASISuite     Material = "wasi-testsuite"
	RealPrograms  Material = "corpus"
	Go            Material = "go"
	CC            Material = "cc"
	LLVM          Material = "llvm"
	WASILibraries Material = "wasi-libc"
	ARM64Libc     Material = "arm64-libc"
	QEMU          Material = "qemu"
	WABT          Material = "wabt"
	Binaryen      Material = "binaryen"
	Node          Material = "node"
	MoonBit       Material = "moonbit"
	Dart          Material = "dart"
	Emscripten    Material = "emscripten"
)

var materials = map[Material]struct {
	remedy string
	tools  []string // the programs that it puts on PATH
}{
	OfficialSuite: {"fill a folder with .ci/fetch-spec, and name it in TAMARACK_SPEC", nil},
	WASISuite: {
		"set TAMARACK_WASI_TESTSUITE to a checkout of branch prod/testsuite-base of github.com/WebAssembly/wasi-testsuite",
		nil,
	},
	RealPrograms: {"set TAMARACK_CORPUS to the folder that bench/corpus/build.sh fills", nil},
	Go:           {"install Go", []string{"go"}},
	CC:           {"install gcc", []string{"cc"}},
	LLVM: {
		"install clang-19, lld-19 and llvm-19",
		[]string{"clang-19", "ld.lld-19", "wasm-ld-19", "llc-19", "llvm-mc-19", "llvm-readobj-19"},
	},
	WASILibraries: {"install wasi-libc, libclang-rt-19-dev-wasm32, libc++-19-dev-wasm32 and libc++abi-19-dev-wasm32", nil},
	ARM64Libc:     {"install libc6-dev-arm64-cross and libgcc-12-dev-arm64-cross", nil},
	QEMU: {
		"install qemu-user",
		[]string{"qemu-aarch64", "qemu-arm", "qemu-i386", "qemu-riscv64", "qemu-s390x", "qemu-x86_64"},
	},
	WABT:       {"install wabt", []string{"wasm-validate", "wasm2wat"}},
	Binaryen:   {"install Binaryen 118 or later", []string{"wasm-opt"}},
	Node:       {"install Node.js", []string{"node"}},
	MoonBit:    {"run npm install --prefix DIR @moonbit/moonc-worker@0.1.202609154, and set NODE_PATH to DIR/node_modules", nil},
	Dart:       {"install the Dart SDK 3.12.1 (conda-forge's dart-sdk)", []string{"dart"}},
	Emscripten: {"install emscripten", []string{"emcc"}},
}

// requireVariable lists the materials that must be there, with spaces between them.
const requireVariable = "TAMARACK_REQUIRE"

// Missing ends a test that cannot do without the material. The finding says what is amiss.
func Missing(t testing.TB, material Material, finding string) {
	t.Helper()
	required := strings.Fields(os.Getenv(requireVariable))
	for _, name := range required {
		// A misspelt name would otherwise require nothing.
		if _, known := materials[Material(name)]; !known {
			t.Fatalf("%s lists %q, which is no material", requireVariable, name)
		}
	}
	remedy := materials[material].remedy
	if slices.Contains(required, string(material)) {
		t.Fatalf("%s lists %s, but %s; %s", requireVariable, material, finding, remedy)
	}
	t.Skipf("skipped: %s; %s", finding, remedy)
}

// Spec returns the folder of the official test suite.
func Spec(t testing.TB) string {
	t.Helper()
	return folder(t, OfficialSuite, "TAMARACK_SPEC")
}

// WASISpec returns the folder of the official WASI suite.
func WASISpec(t testing.TB) string {
	t.Helper()
	return folder(t, WASISuite, "TAMARACK_WASI_TESTSUITE")
}

// Corpus returns the folder of real programs, which holds manifest.json.
func Corpus(t testing.TB) string {
	t.Helper()
	return folder(t, RealPrograms, "TAMARACK_CORPUS")
}

func folder(t testing.TB, material Material, variable string) string {
	t.Helper()
	dir := os.Getenv(variable)
	if dir == "" {
		Missing(t, material, variable+" is not set")
	}
	return dir
}

// Tool returns the path of a program that one of the materials provides.
func Tool(t testing.TB, name string) string {
	t.Helper()
	material := providerOf(t, name)
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, material, name+" is not on PATH")
	}
	return path
}

func providerOf(t testing.TB, tool string) Material {
	t.Helper()
	for material, about := range materials {
		if slices.Contains(about.tools, tool) {
			return material
		}
	}
	t.Fatalf("no material in package testenv provides %s", tool)
	return ""
}
