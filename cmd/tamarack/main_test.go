package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tamarack/tamarack/internal/testing/mode"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"tamarack": main}) }

// TestScripts runs testdata/*.txtar. In them, $CACHE is the command's cache
// folder. [native] says that native code runs here, and [guarded] that it has guard pages.
func TestScripts(t *testing.T) {
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	defaultMode := mode.Default(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			cache := filepath.Join(env.WorkDir, "Library", "Caches") // the only place that macOS allows
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("XDG_CACHE_HOME", cache)
			env.Setenv("LocalAppData", cache)
			env.Setenv("CACHE", filepath.Join(cache, "tamarack"))
			env.Setenv("EXAMPLES", examples)
			env.Values[testKey{}] = env.T()
			return nil
		},
		Condition: func(name string) (bool, error) {
			switch name {
			case "native":
				return defaultMode != mode.Interpreter, nil
			case "guarded":
				return defaultMode == mode.Guarded, nil
			}
			return false, fmt.Errorf("unknown condition %q", name)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "files": files, "need": need},
	})
}

// status N PROGRAM ARGS... is exec for a program that must exit with status N.
func status(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := err.(*exec.ExitError); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// files N DIR checks that a folder has N files, and sets $FILE to the first.
func files(ts *testscript.TestScript, _ bool, args []string) {
	dir := ts.MkAbs(args[1])
	entries, _ := os.ReadDir(dir)
	if strconv.Itoa(len(entries)) != args[0] {
		ts.Fatalf("%s holds %v, want %s files", dir, entries, args[0])
	}
	if len(entries) > 0 {
		ts.Setenv("FILE", filepath.Join(dir, entries[0].Name()))
	}
}

// need TOOL ends a script as testenv.Tool ends a test, unless the program is there.
func need(ts *testscript.TestScript, _ bool, args []string) {
	testenv.Tool(ts.Value(testKey{}).(testing.TB), args[0])
}

// testKey finds a script's own subtest among its values.
type testKey struct{}
