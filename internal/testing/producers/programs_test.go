package producers

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/shrink"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/testing/testenv"
	"github.com/tamarack/tamarack/wasi"
)

var record = flag.Bool("record", false, "record the expected output from V8")

// A program is one build of a source.
type program struct {
	name  string // of the expected output, then a slash and the build's
	build builder
	uses  []string // instructions that it is there to test
	size  int32    // how much a program on the GC heap allocates
	host  host
}

// stressSize is the largest size that also runs with a collection at every opportunity.
const stressSize = 200

// A host gives a module its imports and runs it, here or on V8.
type host struct {
	run    func(t *testing.T, module []byte, config tamarack.Config, size int32, out *bytes.Buffer) error
	script string
}

var (
	commandHost = host{runCommand, "v8.mjs"}
	dartHost    = host{runDart, "v8_dart.mjs"}
)

func programs() (all []program) {
	add := func(name string, build builder, uses string) {
		all = append(all, program{name, build, strings.Fields(uses), 0, commandHost})
	}
	for _, level := range []string{"-O0", "-O2"} {
		optimize := "-Xclang=" + level // the driver would also run any wasm-opt that it finds
		add("tailcalls/"+level, hosted(optimize, "-mtail-call", "tailcalls.c"), "return_call return_call_indirect")

		exceptions := hosted(optimize, "-fwasm-exceptions", "--driver-mode=g++", "exceptions.cpp", "exceptions_runtime.cpp")
		add("exceptions/"+level, exceptions, "try catch catch_all rethrow")
		add("exceptions/exnref"+level, withExnref(exceptions), "try_table throw_ref")

		longjmp := hosted(optimize, "-mllvm", "-wasm-enable-sjlj", "longjmp.c", "longjmp_runtime.c")
		add("longjmp/"+level, longjmp, "try throw")
		add("longjmp/exnref"+level, withExnref(longjmp), "try_table throw")

		threads := clang(optimize, "--target=wasm32", "-nostdlib", "-matomics", "-mbulk-memory", "threads.c",
			"-Wl,--shared-memory,--import-memory,--initial-memory=1048576,--max-memory=1048576")
		add("threads/"+level, threads, "i32.atomic.rmw8.add_u i64.atomic.rmw.cmpxchg memory.atomic.wait32 memory.atomic.notify")

		memory64 := clang(optimize, "--target=wasm64", "-nostdlib", "-mbulk-memory", "-msimd128", "memory64.c")
		add("memory64/"+level, memory64, "memory.grow memory.copy memory.fill call_indirect")
	}
	objects := []string{"struct.new", "array.new", "ref.cast", "call_ref"}
	return append(all,
		program{"objects-small/debug", moonbit("objects.mbt", "debug"), objects, 100, commandHost},
		program{"objects-small/release", moonbit("objects.mbt"), objects, 100, commandHost},
		program{"objects-large/release", moonbit("objects.mbt"), objects, 40_000, commandHost},
		program{"library-small/-O2", dart("-O2", stressSize), objects, stressSize, dartHost},
		program{"library-large/-O0", dart("-O0", 8000), objects, 8000, dartHost},
	)
}

func TestPrograms(t *testing.T) {
	for _, p := range programs() {
		t.Run(p.name, func(t *testing.T) {
			if strings.HasPrefix(p.name, "memory64") && strconv.IntSize < 64 {
				t.Skip("skipped: it needs a 64-bit host")
			}
			if !*record {
				t.Parallel()
			}
			path := p.build(t)
			module, want := must(os.ReadFile(path)), p.expected(t, path)
			p.checkUses(t, module)
			for _, always := range []bool{false, true} {
				p.compare(t, shrunk(t, module, shrink.Options{Always: always}), tamarack.Config{}, want)
			}
			for _, backend := range tamarack.Backends() {
				p.compare(t, module, tamarack.Config{Backend: backend, CheckCompiler: true}, want)
				if p.size <= stressSize {
					p.compare(t, module, tamarack.Config{Backend: backend, GCStress: true}, want)
				}
			}
		})
	}
}

func (p program) checkUses(t *testing.T, module []byte) {
	var listing strings.Builder
	if err := wat.Print(&listing, must(binary.Decode(module))); err != nil {
		t.Fatal(err)
	}
	words := strings.Fields(listing.String())
	for _, instruction := range p.uses {
		if !slices.Contains(words, instruction) {
			t.Errorf("the module has no %s", instruction)
		}
	}
}

// expected returns what V8 printed.
func (p program) expected(t *testing.T, module string) []byte {
	name, _, _ := strings.Cut(p.name, "/")
	path := filepath.Join("testdata", name+".out")
	if *record {
		output := execute(t, testenv.Tool(t, "node"), p.host.script, module, fmt.Sprint(p.size))
		if err := os.WriteFile(path, output, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return must(os.ReadFile(path))
}

func (p program) compare(t *testing.T, module []byte, config tamarack.Config, want []byte) {
	config.Limits.Memory = 5 << 30 // memory64.c goes beyond the default
	var got bytes.Buffer
	if err := p.host.run(t, module, config, p.size, &got); err != nil || !bytes.Equal(got.Bytes(), want) {
		t.Errorf("%s, stress %t: error %v, output\n%s\nwant\n%s", config.Backend, config.GCStress, err, &got, want)
	}
}

func runCommand(t *testing.T, module []byte, config tamarack.Config, size int32, out *bytes.Buffer) error {
	var imports tamarack.Imports
	imports.Define("test", "put", tamarack.HostProc1(func(_ *tamarack.Caller, b int32) error { return out.WriteByte(byte(b)) }))
	imports.Define("test", "size", tamarack.HostFunc0(func(*tamarack.Caller) (int32, error) { return size, nil }))
	return run(t, module, config, wasi.Config{Stdout: out, Stderr: out}, &imports)
}

func run(t *testing.T, source []byte, config tamarack.Config, system wasi.Config, imports ...*tamarack.Imports) error {
	module, err := must(tamarack.NewEngine(config)).Compile(t.Context(), source)
	if err != nil {
		return err
	}
	return wasi.Run(deadline(t), module, system, imports...)
}

// deadline ends miscompiled code that spins.
func deadline(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
