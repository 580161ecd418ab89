//go:build linux

package main

import (
	"fmt"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestOnlyWhatPassesOnWazeroCanDiffer(t *testing.T) {
	onWazero, onTamarack := outcomes{wholeRun: passed}, outcomes{wholeRun: failed}
	output := func(verdicts ...string) []byte {
		return []byte(framingMark + "--- " + strings.Join(verdicts, " (0.00s)\n"+framingMark+"--- ") + " (0.00s)\n")
	}
	onWazero.addVerdicts(output("PASS: Same", "PASS: Fails/sub", "PASS: Skips", "PASS: Crashes", "FAIL: Broken", "SKIP: Slow"))
	onTamarack.addVerdicts(output("PASS: Same", "FAIL: Fails/sub", "SKIP: Skips", "FAIL: Broken", "PASS: Slow"))
	onTamarack.addVerdicts([]byte("a test prints --- PASS: Crashes (0.00s)\n"))

	got := tally{library: "lib", onWazero: map[outcome]int{}}
	got.add("pkg", onWazero, onTamarack)
	want := tally{"lib", map[outcome]int{passed: 4, failed: 1, skipped: 1}, 1, []string{
		"lib/pkg: (exit status): failed",
		"lib/pkg: Crashes: not run to its end",
		"lib/pkg: Fails/sub: failed",
		"lib/pkg: Skips: skipped",
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSpecsWithOneTextStayApart(t *testing.T) {
	got := outcomes{}
	err := got.addSpecs([]byte(`[{"SpecReports": [
		{"ContainerHierarchyTexts": ["a", "b"], "LeafNodeType": "It", "LeafNodeText": "works", "State": "panicked"},
		{"ContainerHierarchyTexts": ["a", "b"], "LeafNodeType": "It", "LeafNodeText": "works", "State": "passed"},
		{"LeafNodeType": "AfterSuite", "State": "skipped"}]}]`))
	want := outcomes{"a/b/works": failed, "a/b/works#01": passed, "AfterSuite": skipped}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestBinaryMustHaveOnlyItsEngine(t *testing.T) {
	theirs := "/modules/" + wazeroModule + "@" + wazeroVersion + "/runtime.go"
	older := "/modules/" + wazeroModule + "@v1.9.0/runtime.go"
	ours := "/checkout/wazero/runtime.go"
	released := "/modules/" + tamarackModule + "@v0.1.0/engine.go"
	for _, c := range []struct {
		sources []string
		has     engine
	}{
		{[]string{theirs}, wazero},
		{[]string{ours, "/checkout/engine.go"}, tamarack},
		{[]string{older}, ""},
		{[]string{theirs, ours}, ""},
		{[]string{ours, released}, ""},
		{nil, ""},
	} {
		for _, e := range engines {
			if err := e.check(c.sources, "/checkout"); (err == nil) != (e == c.has) {
				t.Errorf("%s in %q: %v", e, c.sources, err)
			}
		}
	}
	sources, err := sourcesOf(os.Args[0])
	isThisFile := func(file string) bool { return strings.HasSuffix(file, "/dropin_test.go") }
	if !slices.ContainsFunc(sources, isThisFile) {
		t.Errorf("this binary's sources lack this file: %v", err)
	}
}

func TestWazerosTestsAreChosenByTheirImports(t *testing.T) {
	tree := fstest.MapFS{}
	var want []string
	for _, f := range []struct {
		name, pkg, imports string
		kept               bool
	}{
		{"api/api.go", "api", "/internal/internalapi", false},
		{"examples/main.go", "main", "/api", true},
		{"internal/assert/assert.go", "assert", "/api", true},
		{"internal/assert/assert_test.go", "assert", "/api", false},
		{"internal/encode/encode.go", "encode", "/internal/wasm", false},
		{"internal/wasm/wasm.go", "wasm", "/internal/internalapi", false},
		{"private_test.go", "wazero_test", "/internal/encode", false},
		{"public_test.go", "wazero_test", "/internal/assert", true},
		{"runtime.go", "wazero", "/api", false},
	} {
		tree[f.name] = &fstest.MapFile{Data: fmt.Appendf(nil, "package %s; import %q", f.pkg, wazeroModule+f.imports)}
		if f.kept {
			want = append(want, f.name)
		}
	}
	files, err := readSourceFiles(tree)
	var got []string
	for _, f := range files {
		if f.isKept(enginePackages(files)) {
			got = append(got, f.name)
		}
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestTimingsAreRead(t *testing.T) {
	output := fmt.Sprintf("BenchmarkA\nBenchmarkA/x.y-%d \t 1200\t 2.50 ns/op\t 7 B/op\nPASS\n", runtime.GOMAXPROCS(0))
	got := parseTimings([]byte(output))
	if !slices.Equal(got, []timing{{"A/x.y", 1200, 2.5}}) {
		t.Errorf("got %v", got)
	}
	if pattern := exactPattern("A/x.y"); pattern != `^BenchmarkA$/^x\.y$` {
		t.Errorf("got %s", pattern)
	}
}

func TestTableHasMediansAndGeometricMeans(t *testing.T) {
	base := figures{1000, 1000, 100e6}
	half := medians([]figures{{9999, 1, 50e6}, {500, 500, 1}, {1, 9999, 999e6}})
	eighth, double := figures{125, 125, 50e6}, figures{2000, 500, 50e6}
	table := markdown([]section{
		{"two", false, []row{{"half", base, half}, {"eighth", base, eighth}}},
		{"one", false, []row{{"double", base, double}}},
		{"api", true, []row{{"uncounted", base, eighth}}},
	})
	for _, line := range []string{
		"| half | 1 µs | 500 ns | 0.50 | 0.50 | 100 | 50 |",
		"| two | 2 | 0.25 | 0.50 | 0.25 | 0.50 |",
		"| All libraries, each benchmark counted once | 3 | 0.50 | **2.00** | 0.31 | 0.50 |",
		"| All libraries, each library counted once | 2 | 0.71 | **2.00** | 0.35 | 0.50 |",
	} {
		if !strings.Contains(table, line+"\n") {
			t.Errorf("%q is not in\n%s", line, table)
		}
	}
}
