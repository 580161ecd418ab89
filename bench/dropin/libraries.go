//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A library is a module whose tests and benchmarks use wazero.
type library struct {
	name   string
	module string // as path@version; empty if prepare makes the whole module
	tags   string
	env    []string

	// prepare completes the copy of the module.
	prepare func(context.Context, *workspace) error

	// These are patterns of packages. A package that does not link wazero is left out.
	tests, quickTests, benchmarks []string

	// ginkgo says that each test package is one Ginkgo suite, whose specs are the real tests.
	ginkgo bool

	// online has a pattern, for each package that needs one, of the tests that want the internet.
	online map[string]string

	// slow is a pattern of the tests that -quick leaves out.
	slow string

	// skippedBenchmarks is a pattern of those that the rule in the documentation leaves out.
	skippedBenchmarks string

	// ours marks the benchmarks that are written here, which no overall mean counts.
	ours bool
}

var everyPackage = []string{"./..."}

var libraries = []library{
	{
		name:       "extism",
		module:     "github.com/extism/go-sdk@v1.7.1",
		tests:      everyPackage,
		quickTests: everyPackage,
		benchmarks: everyPackage,
		online:     map[string]string{".": "^(TestWasmUrl$|TestHTTP)"},
		slow:       "^TestCallFunctionMultipleInstances$",
	},
	{
		name:   "go-sqlite3",
		module: "github.com/ncruces/go-sqlite3@v0.32.0",
		// The packages under vfs/tests need guests that the published module leaves out.
		prepare:    func(_ context.Context, w *workspace) error { return os.RemoveAll(w.source("vfs/tests")) },
		tests:      everyPackage,
		quickTests: []string{"./tests", "./vfs/memdb"},
		benchmarks: []string{"./driver", "./ext/stats", "./tests/parallel", "./vfs/adiantum", "./vfs/xts"},
		online: map[string]string{
			"ext/lines":     "^Example$",
			"ext/serdes":    "^Test_northwind$",
			"vfs/readervfs": "^Example_http$",
		},
	},
	{
		name:              "go-re2",
		module:            "github.com/wasilibs/go-re2@v1.12.0",
		tags:              "re2_wazero",
		tests:             everyPackage,
		quickTests:        []string{"./experimental"},
		benchmarks:        []string{".", "./experimental"},
		skippedBenchmarks: "QuoteMeta|^BenchmarkMatch(Parallel)?$/./^(16|32|1K|1M|32M)$|onepass_regex/^(16|32|1K|1M|32M)$",
	},
	{
		name:       "go-pdfium",
		module:     "github.com/klippa-app/go-pdfium@v1.22.0",
		tags:       "pdfium_experimental",
		env:        []string{"PDFIUM_BENCHMARK_RUNTIMES=wazero"},
		prepare:    addPDFs,
		tests:      []string{"./webassembly"},
		benchmarks: []string{"./experimental/benchmark"},
		ginkgo:     true,
	},
	{
		name:              "webp",
		module:            "github.com/gen2brain/webp@v0.5.5",
		tags:              "nodynamic",
		tests:             everyPackage,
		quickTests:        everyPackage,
		benchmarks:        everyPackage,
		skippedBenchmarks: "Dynamic",
	},
	{
		name:       "go-plugin",
		module:     "github.com/knqyf263/go-plugin@v0.9.0",
		prepare:    buildPlugins,
		tests:      everyPackage,
		benchmarks: []string{"./tests/fields", "./tests/host-functions"},
		online:     map[string]string{"examples/host-functions": "^Test_main$"},
	},
	{
		name:              "wazero",
		module:            wazeroModule + "@" + wazeroVersion,
		prepare:           keepPublicTests,
		tests:             everyPackage,
		quickTests:        []string{".", "./experimental"},
		benchmarks:        []string{"./internal/integration_test/bench"},
		skippedBenchmarks: "Fprintf|InterfaceVSUnexport|./interpreter",
	},
	{
		name:       "api",
		prepare:    copyAPIPaths,
		benchmarks: everyPackage,
		ours:       true,
	},
}

func libraryNames() (names []string) {
	for _, l := range libraries {
		names = append(names, l.name)
	}
	return names
}

// chooseLibraries returns those with the given names, or all if there are no names.
func chooseLibraries(names []string, quick bool) (chosen []library, err error) {
	for _, name := range names {
		if !slices.Contains(libraryNames(), name) {
			return nil, fmt.Errorf("there is no library %q, only %s", name, strings.Join(libraryNames(), ", "))
		}
	}
	for _, l := range libraries {
		isNamed := len(names) == 0 || slices.Contains(names, l.name)
		if isNamed && (!quick || l.quickTests != nil) {
			chosen = append(chosen, l)
		}
	}
	return chosen, nil
}

// addPDFs takes go-pdfium's test files from the last release that was published with them.
func addPDFs(ctx context.Context, w *workspace) error {
	const files = "shared_tests/testdata"
	release, err := download(ctx, w.folder, "github.com/klippa-app/go-pdfium@v1.21.2")
	if err != nil {
		return err
	}
	return os.CopyFS(w.source(files), os.DirFS(filepath.Join(release, files)))
}

// buildPlugins builds the guests of go-plugin's tests, each beside its one source file.
func buildPlugins(ctx context.Context, w *workspace) error {
	sources, err := filepath.Glob(w.source("*/*/plugin*/*.go"))
	if err != nil {
		return err
	}
	target := []string{"GOOS=wasip1", "GOARCH=wasm"}
	for _, source := range sources {
		guest := strings.TrimSuffix(source, ".go") + ".wasm"
		if _, err := goCommand(ctx, w.source("."), target, "build", "-buildmode=c-shared", "-o", guest, source); err != nil {
			return err
		}
	}
	return nil
}
