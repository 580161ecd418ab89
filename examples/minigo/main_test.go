package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/compile"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

// What Go prints for the same program.
const want = `fib(25) = 75025
669 primes up to 4999
sorted: -11 -6 -1 0 3 6 8 10
palindromes: true false
collatz: 111 8
least: -9223372036854775808
`

func TestTour(t *testing.T) {
	for _, target := range []compile.Target{compile.Wasm32, compile.Wasm64} {
		var out strings.Builder
		if err := run(t.Context(), "tour.mini", "", compile.Options{Target: target}, &out); err != nil || out.String() != want {
			t.Errorf("%s: got %v after\n%s", target, err, out.String())
		}
	}
}

func TestNativeObject(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" || !slices.Contains(tamarack.Backends(), tamarack.Native) {
		t.Skip("skipped: objects for amd64 run only on Linux, on x86-64-v3")
	}
	object, program := filepath.Join(t.TempDir(), "tour.o"), filepath.Join(t.TempDir(), "tour")
	if err := run(t.Context(), "tour.mini", object, compile.Options{Target: compile.AMD64}, nil); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command(testenv.Tool(t, "cc"), object, "-o", program).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if out, err := exec.Command(program).Output(); err != nil || string(out) != want {
		t.Errorf("got %v after\n%s", err, out)
	}
}

func TestFaults(t *testing.T) {
	for body, want := range map[string]string{
		"var a [3]int; i := 3; println(a[i])": "trap: unreachable\n\tat main.main",
		"n := 1000000; _ = make([]int, n)":    "at __stack_overflow",
		"var a [3]int; b := a; _ = b":         "minigo has no values of type [3]int",
		"x := 1.5; _ = x":                     "minigo has no values of type float64",
		`s := "a"; s += s`:                    "minigo has no + on string",
		"defer println()":                     "1:29: minigo has no such statement",
		"x = 1":                               "undefined: x",
	} {
		path := filepath.Join(t.TempDir(), "fault.mini")
		if err := os.WriteFile(path, []byte("package main; func main() { "+body+" }"), 0o666); err != nil {
			t.Fatal(err)
		}
		if err := run(t.Context(), path, "", compile.Options{Target: compile.Wasm32}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", body, err, want)
		}
	}
}
