package wast

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/testing/mode"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

// superseded lists, by line, the assertions of the threads proposal that
// WebAssembly 3.0 contradicts. They must fail.
var superseded = map[string][]int{
	// That a second table or memory is invalid.
	"proposals/threads/imports.wast": {309, 313, 317, 404, 408, 412},
	// The same, and that an oversized limit is malformed rather than invalid.
	"proposals/threads/memory.wast": {14, 15, 83, 87, 91},
}

func TestOwnScripts(t *testing.T) { runEverywhere(t, os.DirFS("testdata")) }

func TestOfficialSuite(t *testing.T) { runEverywhere(t, os.DirFS(testenv.Spec(t))) }

// Our own scripts are left out, since they expect the relaxed results of the machine.
func TestOfficialSuiteMeteredAndDeterministic(t *testing.T) {
	folder := os.DirFS(testenv.Spec(t))
	config := tamarack.Config{Fuel: tamarack.MaxFuel, Deterministic: true, CheckCompiler: true}
	mode.Each(t, config, func(t *testing.T, engine *tamarack.Engine) {
		t.Parallel()
		runFolder(t, engine, folder, Options{})
	})
}

// Two instances in three get memories that move, so the scripts also link the two kinds of code.
func TestOfficialSuiteWithSuppliedMemories(t *testing.T) {
	folder := os.DirFS(testenv.Spec(t))
	mode.Each(t, tamarack.Config{CheckCompiler: true}, func(t *testing.T, engine *tamarack.Engine) {
		t.Parallel()
		var allocator mode.Moving
		instances := 0
		runFolder(t, engine, folder, Options{Imports: func() *tamarack.Imports {
			instances++
			if instances%3 == 0 {
				return nil
			}
			return allocator.Imports()
		}})
		made, moved, freed := allocator.Allocated.Load(), allocator.Moved.Load(), allocator.Freed.Load()
		if moved == 0 || freed != made {
			t.Errorf("of %d memories %d were freed, after %d moves", made, freed, moved)
		}
	})
}

// runEverywhere runs all scripts in a folder in each mode: as they are, under
// GC stress, and through compiled files.
func runEverywhere(t *testing.T, folder fs.FS) {
	for _, m := range mode.All {
		for _, way := range []struct {
			name    string
			stress  bool
			options Options
		}{
			{name: "plain"},
			{name: "stress", stress: true},
			{name: "reload", stress: true, options: Options{Reload: SaveAndLoad}},
		} {
			t.Run(string(m)+"/"+way.name, func(t *testing.T) {
				t.Parallel()
				engine := m.Engine(t, tamarack.Config{GCStress: way.stress, CheckCompiler: true})
				runFolder(t, engine, folder, way.options)
			})
		}
	}
}

func newEngine(t *testing.T, config tamarack.Config) *tamarack.Engine {
	t.Helper()
	engine, err := tamarack.NewEngine(config)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

func runFolder(t *testing.T, engine *tamarack.Engine, folder fs.FS, options Options) {
	var scripts, passed, failed int
	err := fs.WalkDir(folder, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".wast" {
			return err
		}
		scripts++
		t.Run(name, func(t *testing.T) {
			src, err := fs.ReadFile(folder, name)
			if err != nil {
				t.Fatal(err)
			}
			report := Run(t.Context(), engine, name, src, options)
			passed, failed = passed+report.Passed, failed+report.Failed
			checkFailures(t, report.Failures, superseded[name])
		})
		return nil
	})
	if err != nil || scripts == 0 {
		t.Fatalf("found %d scripts: %v", scripts, err)
	}
	t.Logf("%d scripts: %d passed, %d failed", scripts, passed, failed)
}

func checkFailures(t *testing.T, failures []Failure, expected []int) {
	const shown = 10
	for _, line := range expected {
		if !slices.ContainsFunc(failures, func(f Failure) bool { return f.Line == line }) {
			t.Errorf("the superseded assertion on line %d has passed", line)
		}
	}
	failures = slices.DeleteFunc(failures, func(f Failure) bool { return slices.Contains(expected, f.Line) })
	for _, failure := range failures[:min(len(failures), shown)] {
		t.Error(failure)
	}
	if len(failures) > shown {
		t.Errorf("and %d more", len(failures)-shown)
	}
}
