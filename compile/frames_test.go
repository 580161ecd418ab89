package compile_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/compile"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/testing/golden"
)

// listing returns the instructions of a module's first function, with a line for
// each that leaves nothing on the stack.
func listing(file []byte) string {
	var out strings.Builder
	var in wasm.Instr
	for r := binary.NewReader(must(binary.Decode(file)).Funcs[0].Body); !r.Done(); {
		if err := r.Next(&in); err != nil {
			panic(err)
		}
		out.WriteString("  " + in.Op.String())
		switch in.Op.Info().Immediates {
		case wasm.ImmNone, wasm.ImmBlock:
		case wasm.ImmI32:
			fmt.Fprint(&out, " ", int32(in.Value))
		case wasm.ImmI64:
			fmt.Fprint(&out, " ", int64(in.Value))
		case wasm.ImmMemArg:
			fmt.Fprint(&out, " offset=", in.Value)
		default:
			fmt.Fprint(&out, " ", in.X)
		}
		if endsLine.MatchString(in.Op.String()) {
			out.WriteString("\n")
		}
	}
	return out.String()
}

var endsLine = regexp.MustCompile(`set|store|call|end|if`)

func TestFrames(t *testing.T) {
	golden.Run(t, "testdata/frames/*.tir", func(t *testing.T, src string) (out string) {
		m := parse(t, src)
		for _, target := range wasmTargets {
			out += string(target) + " object:\n" + listing(build(t, m, compile.Options{Target: target, Object: true}).Bytes)
		}
		return out + "wasm32 module:\n" + listing(build(t, m, compile.Options{}).Bytes)
	})
}

func eachFrame(t *testing.T, test func(t *testing.T, src string)) {
	for _, path := range must(filepath.Glob("testdata/frames/*.tir")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			src, _, _ := strings.Cut(string(must(os.ReadFile(path))), ";; ----")
			test(t, src)
		})
	}
}

// Each frame calls clang's code and is called by it. Its twin in LLVM's IR, on the
// lines that start with ";ll", must give the same addresses and move the stack
// pointer as often.
func TestFramesWithClang(t *testing.T) {
	for _, target := range wasmTargets {
		t.Run(string(target), func(t *testing.T) {
			driver := produce(t, "clang-19", "--target="+string(target), "-O1", "-c", "testdata/frames/driver.c")
			check := func(t *testing.T, object string) (digest int32, moves int) {
				linked := produce(t, "wasm-ld-19", "-m"+string(target), "--no-entry", "--export=check", driver, object)
				digest, err := must(tamarack.Func0[int32](instantiate(t, must(os.ReadFile(linked))), "check"))(t.Context())
				if err != nil || digest < 0 {
					t.Fatalf("the driver found a fault: %d, %v", digest, err)
				}
				return digest, strings.Count(listing(must(os.ReadFile(object))), "global.set")
			}
			eachFrame(t, func(t *testing.T, src string) {
				twin := []byte("declare void @visit(ptr, i32, i32)\n")
				for line := range bytes.Lines([]byte(src)) {
					if rest, ok := bytes.CutPrefix(line, []byte(";ll")); ok {
						twin = append(twin, rest...)
					}
				}
				digest, moves := check(t, object(t, parse(t, src), target))
				wantDigest, wantMoves := check(t, produce(t, "llc-19", "-mtriple="+string(target), "-filetype=obj", tempFile(t, "twin.ll", twin)))
				if digest != wantDigest || moves != wantMoves {
					t.Errorf("got the digest %d after %d moves; llc gives %d after %d", digest, moves, wantDigest, wantMoves)
				}
			})
		})
	}
}

func TestFramesWithC(t *testing.T) {
	driver := linkNative(t, "-O1", "-c", "testdata/frames/driver.c")
	eachFrame(t, func(t *testing.T, src string) {
		runNative(t, linkNative(t, driver, object(t, parse(t, src), compile.AMD64)))
	})
}

// However the stack is overrun, that traps before a byte of data has changed.
func TestOverflow(t *testing.T) {
	const prefix = `tir 1
		data canary { i64 -1 }
		export func canary_value() -> i64 {
			%at = symbol_address[canary]
			%value = i64.load %at
			return %value
		}
		func touch(%p: ptr) {
			%own = stack.slot[size=128, align=128]
			memory.fill %own, 0, 128
			i64.store %p, 0
			return
		}
		export func run() {
	`
	for _, target := range wasmTargets {
		bodies := []string{"%p = stack.slot[size=16]\ncall[touch] %p\ncall[run]", "%p = stack.alloc 1\ncall[touch] %p\ncall[run]"}
		for _, size := range []uint64{4097, 5100, 1 << 20, 1 << 31, 1<<32 - 1<<18 - 1040, 1<<32 - 16, 1<<32 - 1, 1 << 32, 1 << 63, 1<<64 - 16, 1<<64 - 1} {
			for _, use := range []string{"call[touch] %p", "i64.store %p, 0"} {
				bodies = append(bodies,
					fmt.Sprintf("%%p = stack.slot[size=%d]\n%s", size, use),
					fmt.Sprintf("%%q = stack.slot[size=%d, align=65536]\n%%p = stack.slot[size=%[1]d]\ni8.store %%q, 0\n%s", size, use))
				if size < 1<<32 || target == compile.Wasm64 {
					bodies = append(bodies, fmt.Sprintf("%%p = stack.alloc %d\n%s", size, use))
				}
			}
		}
		for _, body := range bodies {
			instance := instantiate(t, build(t, parse(t, prefix+body+"\nreturn\n}"), compile.Options{Target: target, StackSize: 4096}).Bytes)
			err := must(tamarack.Proc0(instance, "run"))(t.Context())
			if trap, ok := errors.AsType[*tamarack.Trap](err); !ok || trap.Stack[0].Name() != "__stack_overflow" {
				t.Errorf("%s, %q: got %v", target, body, err)
			}
			if got := must(must(tamarack.Func0[int64](instance, "canary_value"))(t.Context())); got != -1 {
				t.Errorf("%s, %q: the data has become %#x", target, body, got)
			}
		}
		whole := parse(t, prefix+"%p = stack.slot[size=4096]\ncall[touch] %p\nreturn\n}")
		instance := instantiate(t, build(t, whole, compile.Options{Target: target, StackSize: 4096}).Bytes)
		if err := must(tamarack.Proc0(instance, "run"))(t.Context()); err != nil {
			t.Errorf("%s: the whole stack cannot be used: %v", target, err)
		}
	}
}

// Exceptions that reach the host leave the stack as it was.
func TestUncaughtExceptions(t *testing.T) {
	m := parse(t, `tir 1
		export tag failure(ptr)
		func fail(%p: ptr) {
			%e = exn.new[failure] %p
			throw %e
		}
		export func run(%throws: i32) -> i32, i64 {
			%p = stack.slot[size=1000]
			branch %throws, yes, no
		yes:
			call[fail] %p
			trap
		no:
			return 1, 2
		}`)
	run := must(instantiate(t, build(t, m, compile.Options{StackSize: 4096}).Bytes).Func("run"))
	for range 10 {
		if _, err := run.Call(t.Context(), 1); !errors.As(err, new(*tamarack.Exception)) {
			t.Fatalf("got %v, want an exception", err)
		}
	}
	if results, err := run.Call(t.Context(), 0); fmt.Sprint(results, err) != "[1 2] <nil>" {
		t.Errorf("got %v, %v", results, err)
	}
}
