package native_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/runtime/native/code"
	"github.com/tamarack/tamarack/internal/testing/mode"
	"github.com/tamarack/tamarack/internal/testing/testenv"
	"github.com/tamarack/tamarack/internal/tool/wast"
)

// Every function is first called through its stub, and with GC stress every safepoint
// walks frames that lie in different pieces.
func TestScriptsInPieces(t *testing.T) {
	mode.Need(t, mode.Guarded)
	holdBackground(t)
	t.Run("own", func(t *testing.T) { runScripts(t, os.DirFS("../../tool/wast/testdata")) })
	t.Run("official", func(t *testing.T) { runScripts(t, os.DirFS(testenv.Spec(t))) })
}

func runScripts(t *testing.T, folder fs.FS) {
	engine, passed := must(tamarack.NewEngine(tamarack.Config{Lazy: true, GCStress: true})), 0
	check(fs.WalkDir(folder, ".", func(name string, _ fs.DirEntry, err error) error {
		// Two scripts contradict WebAssembly 3.0; package wast knows where.
		if err != nil || path.Ext(name) != ".wast" || name == "proposals/threads/imports.wast" || name == "proposals/threads/memory.wast" {
			return err
		}
		report := wast.Run(t.Context(), engine, name, must(fs.ReadFile(folder, name)), wast.Options{})
		passed += report.Passed
		if report.Failed > 0 {
			t.Errorf("%d failures, first %v", report.Failed, report.Failures[0])
		}
		return nil
	}))
	t.Log(passed, "passed")
	if passed == 0 {
		t.Error("nothing ran")
	}
}

// chain has n functions that each make an object, pass it on with arguments on the stack
// and in vector registers, and read it afterwards. The last calls the host, then throws.
func chain(n int) string {
	var b strings.Builder
	const signature = `(param $sum (ref $box)) (param f64 i64 i64 i64 i64 i64 i64 i64 i64) (result i32)`
	rest := repeat(8, "(i64.const 1)")
	for i := range n {
		fmt.Fprintf(&b, `(func $f%d %s (local $own (ref $box))
			(local.set $own (struct.new $box (i32.add (struct.get $box 0 (local.get $sum)) (i32.add (i32.trunc_f64_s (local.get 1)) (i32.wrap_i64 (local.get 9))))))
			(block $caught (result i32) (try_table (result i32) (catch $tag $caught) (call $f%d (local.get $own) (local.get 1) %s)))
			(throw $tag (i32.add (i32.sub (struct.get $box 0 (local.get $own)) (struct.get $box 0 (local.get $sum))))) %s)`, i, signature, i+1, rest, bulky)
	}
	return fmt.Sprintf(`(import "env" "bottom" (func $bottom)) (type $box (struct (field i32))) (tag $tag (param i32)) %s
		(func $f%d %s (call $bottom) (throw $tag (i32.const 0)) %s)
		(func $run (export "run") (result i32)
			(block $caught (result i32) (try_table (result i32) (catch $tag $caught) (call $f0 (struct.new_default $box) (f64.const 2) %s))))`,
		b.String(), n, signature, bulky, rest)
}

const links = 60

func runChain(t *testing.T, m *tamarack.Module, bottom func() error) {
	in := must(m.Instantiate(t.Context(), externs{"bottom": tamarack.HostProc0(func(*tamarack.Caller) error { return bottom() })}.imports()))
	defer func() { check(in.Close()) }()
	run := must(tamarack.Func0[int32](in, "run"))
	for range 3 {
		if got, err := run(t.Context()); got != 3*links || err != nil {
			t.Errorf("got %d, %v; want %d", got, err, 3*links)
		}
	}
}

func nothing() error { return nil }

func TestThreadsRaceOnLazyFunctions(t *testing.T) {
	mode.Need(t, mode.Guarded)
	holdBackground(t)
	for round := range 6 {
		m := compile(tamarack.Config{Lazy: true}, chain(links))
		var racing sync.WaitGroup
		for range 6 {
			racing.Go(func() { runChain(t, m, nothing) })
		}
		if round%2 == 0 {
			check(m.Wait(t.Context()))
		}
		racing.Wait()
	}
}

func TestSwitchToWholeModuleUnderFrames(t *testing.T) {
	mode.Need(t, mode.Guarded)
	holdBackground(t)
	m := compile(tamarack.Config{Lazy: true, GCStress: true}, chain(links))
	runChain(t, m, func() error {
		defer runtime.GC()
		return m.Wait(t.Context())
	})
	runChain(t, m, nothing)
}

func TestLazyCodeIsCachedOnceWaitedFor(t *testing.T) {
	mode.Need(t, mode.Guarded)
	config := tamarack.Config{Lazy: true, CacheDir: t.TempDir()}
	m := compile(config, chain(links))
	runChain(t, m, nothing)
	check(m.Wait(t.Context()))
	if len(must(os.ReadDir(config.CacheDir))) == 0 {
		t.Fatal("the cache is empty")
	}
	// Only a module that is whole from the start has nothing to wait for.
	holdBackground(t)
	done, cancel := context.WithCancel(t.Context())
	cancel()
	m = compile(config, chain(links))
	if m.Wait(done) != nil {
		t.Error("the cached code was not used")
	}
	runChain(t, m, nothing)
}

func TestLargeFunctionOutlivesACancelledCaller(t *testing.T) {
	mode.Need(t, mode.Guarded)
	holdBackground(t)
	m := compile(tamarack.Config{Lazy: true}, `(import "env" "started" (func $started)) (memory 1) (func $opaque`+bulky+`)`+
		strings.Replace(keepingFunc(3000), "ACT", "(loop (br_if 0 (local.get $x)))", 1)+
		`(func $run (export "run") (param i32) (call $started) (call $f (local.get 0)))`)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	in := instantiate(t, m, externs{"started": tamarack.HostProc0(func(*tamarack.Caller) error { go cancel(); return nil })})
	if _, err := call(ctx, in, "run", 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v", err)
	}
	must(call(t.Context(), in, "run", 0))
}

// A stuckCompiler finishes only by being cancelled.
type stuckCompiler struct {
	machcode.Compiler
	ended chan struct{}
}

func (stuckCompiler) Plan() (*machcode.Plan, error) {
	return &machcode.Plan{Stubs: &machcode.Module{Code: make([]byte, 32)}, Funcs: 1, Room: 4096}, nil
}

func (c stuckCompiler) Finish(ctx context.Context, _ machcode.Room) (*machcode.Module, error) {
	<-ctx.Done()
	close(c.ended)
	return nil, ctx.Err()
}

func TestDroppedModuleStopsCompiling(t *testing.T) {
	mode.Need(t, mode.Guarded)
	compiler := stuckCompiler{ended: make(chan struct{})}
	lazy := must(code.LoadLazily(compiler, code.Source{Defined: 1}))
	done, cancel := context.WithCancel(t.Context())
	cancel()
	runtime.GC()
	if !errors.Is(lazy.Wait(done), context.Canceled) {
		t.Error("Wait ignores its context")
	}
	eventually(t, "the compiler is cancelled", func() bool {
		select {
		case <-compiler.ended:
			return true
		default:
			return false
		}
	})
}

// Code that is freed too early turns to zeros, or into another module's.
func TestModulesComeAndGoConcurrently(t *testing.T) {
	mode.Need(t, mode.Guarded)
	compile(tamarack.Config{}, `(func)`)
	eventually(t, "the monitor ends", func() bool { return !monitorRuns() })
	before := freeCodeSpace(t)
	var workers sync.WaitGroup
	for worker := range 4 {
		workers.Go(func() {
			for i := range int32(100) {
				want := 4*i + int32(worker)
				m := compile(tamarack.Config{Lazy: worker%2 == 0}, fmt.Sprintf(`(import "env" "f" (func $f))
					(func (export "run") (result i32) (call $f) (i32.const %d))`, want))
				in := must(m.Instantiate(t.Context(), externs{"f": tamarack.HostProc0(func(*tamarack.Caller) error {
					if i%20 == 0 {
						runtime.GC()
					}
					return nil
				})}.imports()))
				if got, err := must(tamarack.Func0[int32](in, "run"))(t.Context()); got != want || err != nil {
					t.Errorf("got %d, %v; want %d", got, err, want)
				}
				if i%2 == 0 {
					check(in.Close())
				}
			}
		})
	}
	workers.Wait()
	eventually(t, "all code is freed", func() bool { return freeCodeSpace(t) >= before })
}
