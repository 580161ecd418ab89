package wasi_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/testing/testenv"
	"github.com/tamarack/tamarack/wasi"
)

// A suiteCase is the specification that lies beside a module of wasi-testsuite.
type suiteCase struct {
	Args     []string
	Env      map[string]string
	Root     string
	ExitCode uint32 `json:"exit_code"`
	Stdout   *string
}

func TestOfficialSuite(t *testing.T) {
	suite := testenv.WASISpec(t)
	modules, err := filepath.Glob(filepath.Join(suite, "tests", "*", "testsuite", "wasm32-wasip1", "*.wasm"))
	must(t, err)
	if len(modules) == 0 {
		t.Fatalf("%s has no tests/*/testsuite/wasm32-wasip1/*.wasm; is it on branch prod/testsuite-base?", suite)
	}
	eachBackend(t, func(t *testing.T, engine *tamarack.Engine) {
		for _, path := range modules {
			t.Run(filepath.Base(path), func(t *testing.T) { runSuiteCase(t, engine, path) })
		}
	})
}

func runSuiteCase(t *testing.T, engine *tamarack.Engine, path string) {
	var c suiteCase
	if spec, err := os.ReadFile(strings.TrimSuffix(path, ".wasm") + ".json"); !errors.Is(err, fs.ErrNotExist) {
		must(t, err)
		decoder := json.NewDecoder(bytes.NewReader(spec))
		decoder.DisallowUnknownFields() // an expectation must not go unchecked
		must(t, decoder.Decode(&c))
	}
	var stdout, stderr strings.Builder
	config := wasi.Config{Args: append([]string{filepath.Base(path)}, c.Args...), Stdout: &stdout, Stderr: &stderr}
	for name, value := range c.Env {
		config.Env = append(config.Env, name+"="+value)
	}
	if c.Root != "" {
		scratch := t.TempDir()
		must(t, os.CopyFS(scratch, os.DirFS(filepath.Join(filepath.Dir(path), c.Root))))
		config.Mounts = []wasi.Mount{{Path: "/", Dir: scratch}}
	}
	err := wasi.Run(t.Context(), compileFile(t, engine, path), config)
	t.Log(stderr.String())
	if code := exitCode(t, err); code != c.ExitCode {
		t.Errorf("exit status %d, want %d", code, c.ExitCode)
	}
	if c.Stdout != nil && stdout.String() != *c.Stdout {
		t.Errorf("printed %q, want %q", stdout.String(), *c.Stdout)
	}
}
