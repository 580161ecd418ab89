package compile_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/compile"
	"github.com/tamarack/tamarack/ir"
)

// runEverywhere runs a program that calls expect(got, want) so many times.
func runEverywhere(t *testing.T, m *ir.Module, checks int) {
	const expectC = "testdata/programs/expect.c"
	want := strings.Repeat(".", checks)
	for _, target := range wasmTargets {
		wasm := build(t, m, compile.Options{Target: target}).Bytes
		for _, backend := range tamarack.Backends() {
			t.Run(fmt.Sprint(target, "/", backend), func(t *testing.T) {
				var imports tamarack.Imports
				count := 0
				imports.Define("env", "expect", tamarack.HostProc2(func(_ *tamarack.Caller, got, want int64) error {
					count++
					if got != want {
						return fmt.Errorf("check %d: got %#x, want %#x", count, got, want)
					}
					return nil
				}))
				runWASI(t, load(t, backend, wasm), &imports)
				if count != checks {
					t.Errorf("%d checks ran, not %d", count, checks)
				}
			})
		}
	}
	t.Run("wasm-ld", func(t *testing.T) {
		if got := runWASI(t, load(t, tamarack.Backends()[0], linkWASI(t, expectC, object(t, m, compile.Wasm32)))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
	for _, mode := range []string{"-pie", "-no-pie", "-shared"} {
		t.Run("cc"+mode, func(t *testing.T) {
			program := linkNative(t, mode, "-fPIC", expectC, object(t, m, compile.AMD64))
			if mode == "-shared" {
				program = linkNative(t, program)
			}
			if got := runNative(t, program, "one", "two"); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestPrograms(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/programs/*.tir")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			src, checks := string(must(os.ReadFile(path))), 0
			must(fmt.Sscanf(src, "; checks %d", &checks))
			m := parse(t, src)
			runEverywhere(t, m, checks)
			// What is printed means the same, and compiling leaves the module as it is.
			for _, target := range compile.Targets() {
				options := compile.Options{Target: target, Object: true}
				if !bytes.Equal(build(t, m, options).Bytes, build(t, parse(t, src), options).Bytes) {
					t.Errorf("%s: a second build differs", target)
				}
			}
			if printed := m.String(); parse(t, printed).String() != printed {
				t.Errorf("the text changes when it is read again:\n%s", printed)
			}
		})
	}
}

func TestCLibrary(t *testing.T) {
	const want = "10 -5000000000 2.5 \n 7\nplain\n"
	m := parse(t, string(must(os.ReadFile("testdata/libc.tir"))))
	t.Run("wasm32", func(t *testing.T) {
		if got := runWASI(t, load(t, tamarack.Backends()[0], linkWASI(t, object(t, m, compile.Wasm32)))); got != want {
			t.Errorf("got %q", got)
		}
	})
	t.Run("amd64", func(t *testing.T) {
		if got := runNative(t, linkNative(t, object(t, m, compile.AMD64))); got != want {
			t.Errorf("got %q", got)
		}
	})
}

// Two objects share functions, data, a global and a tag, and call each other through
// pointers.
func TestSeparateObjects(t *testing.T) {
	first := parse(t, `tir 1
		export tag failure(i32)
		export global base: i32 = 30
		export data table { i32 0 4, address fail }
		func fail(%n: i32) -> i32 {
			%e = exn.new[failure] %n
			throw %e
		}`)
	second := parse(t, `tir 1
		import tag failure(i32)
		import global base: i32
		import data table
		data inner { address table + 4 }
		export func check() -> i32 {
			%table = symbol_address[table]
			%fail = ptr.load[offset=8] %table
			%never: i32 = call_address 8, %fail
			invoke returned, thrown
		returned:
			trap
		thrown:
			%e = caught
			%eight = exn.get[failure, 0] %e
			%thirty = global.get[base]
			%inner = symbol_address[inner]
			%at = ptr.load %inner
			%four = i32.load %at
			%twelve = i32.add %eight, %four
			%sum = i32.add %twelve, %thirty
			return %sum
		}`)
	for _, target := range wasmTargets {
		t.Run(string(target), func(t *testing.T) {
			linked := produce(t, "wasm-ld-19", "-m"+string(target), "--no-entry", "--export=check", object(t, first, target), object(t, second, target))
			if got, err := must(tamarack.Func0[int32](instantiate(t, must(os.ReadFile(linked))), "check"))(t.Context()); got != 42 {
				t.Errorf("got %d, %v", got, err)
			}
		})
	}
	t.Run("amd64", func(t *testing.T) {
		main := tempFile(t, "main.c", []byte("int check(void); int main(void) { return check() != 42; }"))
		runNative(t, linkNative(t, main, object(t, first, compile.AMD64), object(t, second, compile.AMD64)))
	})
}

// C sees an exception, throws one, and has its own on each thread.
func TestExceptionsMeetC(t *testing.T) {
	m := parse(t, `tir 1
		export tag failure(i32)
		import func throw_from_c()
		export func fail() -> i32 {
			%e = exn.new[failure] 7
			throw %e
		}
		export func catch_from_c() -> i32 {
			call[throw_from_c]
			invoke returned, thrown
		returned:
			return -1
		thrown:
			%e = caught
			%n = exn.get[failure, 0] %e
			return %n
		}`)
	main := tempFile(t, "main.c", []byte(`
		#include <pthread.h>
		#include <stdio.h>
		extern __thread struct { const void *tag; void *refs[2]; unsigned long words[6]; } tamarack_exception;
		extern const char failure;
		int fail(void), catch_from_c(void);
		void throw_from_c(void) { tamarack_exception.tag = &failure; tamarack_exception.words[0] = 9; }
		void *other(void *unused) {
			int clean = !tamarack_exception.tag, caught = catch_from_c();
			printf("%d %d %d ", clean, caught, !tamarack_exception.tag);
			return 0;
		}
		int main(void) {
			int result = fail();
			pthread_t thread;
			pthread_create(&thread, 0, other, 0);
			pthread_join(thread, 0);
			printf("%d %d %lu", result, tamarack_exception.tag == &failure, tamarack_exception.words[0]);
		}`))
	if got := runNative(t, linkNative(t, "-pthread", main, object(t, m, compile.AMD64))); got != "1 9 1 0 1 7" {
		t.Errorf("got %q", got)
	}
}

func TestNativeTraps(t *testing.T) {
	const prefix = "tir 1\ntag failure()\nfunc fail() -> i32 {\n%e = exn.new[failure]\nthrow %e\n}\nexport func main(%n: i32, ptr) -> i32 {\n"
	for body, want := range map[string]string{
		"trap":                                  "illegal instruction",
		"%r = call[fail]\nreturn 0":             "illegal instruction",
		"return_call[fail]":                     "illegal instruction",
		"%p = stack.alloc -16\nreturn 0":        "illegal instruction",
		"%p = stack.alloc 0x7fffffff\nreturn 0": "segmentation fault",
	} {
		program := linkNative(t, object(t, parse(t, prefix+body+"\n}"), compile.AMD64))
		err := exec.Command("sh", "-c", `ulimit -c 0; ulimit -s 1024; exec "$0"`, program).Run()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", body, err, want)
		}
	}
}
