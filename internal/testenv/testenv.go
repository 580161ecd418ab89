// Package testenv finds the outside material that some tests use, and skips
// those tests, saying how to get it, where it is missing. It also has what tests of cost share.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// Spec returns the folder of the official test suite.
func Spec(t testing.TB) string {
	t.Helper()
	return folder(t, "TAMARACK_SPEC", "a checkout of github.com/WebAssembly/testsuite")
}

// Corpus returns the folder of real programs, which holds manifest.json.
func Corpus(t testing.TB) string {
	t.Helper()
	return folder(t, "TAMARACK_CORPUS", "the folder that bench/corpus/build.sh fills")
}

// Tool returns the path of a program, which the named package provides.
func Tool(t testing.TB, name, pkg string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("skipped: %s is not on PATH; install %s", name, pkg)
	}
	return path
}

func folder(t testing.TB, variable, content string) string {
	t.Helper()
	dir := os.Getenv(variable)
	if dir == "" {
		t.Skipf("skipped: set %s to %s", variable, content)
	}
	return dir
}
