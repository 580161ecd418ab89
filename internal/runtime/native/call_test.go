package native_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/testing/mode"
)

// churning keeps more integers and vectors alive than there are registers, and mixes
// them through comparisons, calls of every kind and helpers.
func churning() string {
	const n = 18
	var mix strings.Builder
	for i := range n {
		fmt.Fprintf(&mix, `
			(local.set $i%[1]d (i64.add (i64.rotl (local.get $i%[1]d) (local.get $i%[2]d))
				(select (local.get $i%[3]d) (i64.extend_i32_u (local.get $n)) (i64.lt_s (local.get $i%[2]d) (local.get $i%[3]d)))))
			(local.set $v%[1]d (i32x4.add (v128.xor (local.get $v%[1]d) (i64x2.splat (local.get $i%[1]d))) (local.get $v%[2]d)))
			(if (i64.lt_u (local.get $i%[1]d) (local.get $i%[2]d)) (then (local.set $i%[3]d (i64.xor (local.get $i%[3]d) (i64x2.extract_lane 1 (local.get $v%[3]d))))))`,
			i, (i+1)%n, (i+5)%n)
	}
	return `(import "env" "scale" (func $scale (param f64 i64) (result f64))) (memory 1) (tag $tag (param i64))
		(func $wide` + params(14) + `(result i64) (i64.const 0)` + repeat(14, "(i64.xor (local.get %[1]d)) (i64.rotl (i64.const 3))") + bulky + `)
		(func $narrow` + params(8) + `(result i64) (return_call $wide` + repeat(7, "(local.get %[1]d) (local.get 7)") + `))
		(func $throw (param i64) (throw $tag (local.get 0))` + bulky + `)
		(func (export "run") (param $n i32) (result i64)` + repeat(n, "(local $i%[1]d i64) (local $v%[1]d v128)") +
		repeat(n, "(local.set $i%[1]d (i64.const 0x9e3779b97f4a7%[1]d))") + `
			(memory.fill (i32.const 0) (i32.const 0) (i32.const 300))
			(loop $again` + mix.String() + `
				(if (i32.eqz (i32.and (local.get $n) (i32.const 3))) (then
					(local.set $i0 (call $narrow` + repeat(8, "(local.get $i%[1]d)") + `))
					(v128.store (i32.const 0) (local.get $v0))
					(memory.copy (i32.const 3) (i32.const 0) (i32.and (local.get $n) (i32.const 255)))
					(local.set $v1 (v128.xor (local.get $v1) (v128.load (i32.const 9))))))
				(if (i32.eqz (i32.and (local.get $n) (i32.const 63))) (then
					(local.set $i1 (i64.reinterpret_f64 (call $scale (f64.convert_i64_s (local.get $i1)) (local.get $i2))))
					(local.set $i3 (block $caught (result i64) (try_table (catch $tag $caught) (call $throw (local.get $i4))) (i64.const 0)))))
				(br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
			(i64.const 0)` + repeat(n, "(i64.add (local.get $i%[1]d)) (i64.xor (i64x2.extract_lane 0 (local.get $v%[1]d))) (i64.add (i64x2.extract_lane 1 (local.get $v%[1]d)))") + `)`
}

func TestSignalsChangeNoResult(t *testing.T) {
	mode.Need(t, mode.Guarded)
	const rounds = 3000
	env := externs{"scale": tamarack.HostFunc2(func(_ *tamarack.Caller, x float64, y int64) (float64, error) { return x / float64(y|1), nil })}
	want := must(call(t.Context(), instantiate(t, compile(tamarack.Config{Backend: tamarack.Interpreter}, churning()), env), "run", rounds))[0]
	m := compile(tamarack.Config{}, churning())
	in := instantiate(t, m, env)
	storm(t, stormPeriod)
	for range 1000 { // for thousands of signals
		if got := must(call(t.Context(), in, "run", rounds))[0]; got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

const throughHost = `(import "env" "f" (func $f (param i32 f64) (result f64)))
	(func $inner (param i32 f64) (result f64) (f64.add (call $f (local.get 0) (local.get 1)) (local.get 1)))
	(func $run (export "run") (param i32 f64) (result f64) (call $inner (local.get 0) (local.get 1)))`

// grow uses about n kilobytes of stack, and collects at the bottom.
func grow(n int) byte {
	var frame [1024]byte
	frame[n%len(frame)] = byte(n)
	if n == 0 {
		runtime.GC()
		return 0
	}
	return grow(n-1) + frame[(n+1)%len(frame)]
}

func TestGoStackMovesUnderGuests(t *testing.T) {
	var run func(context.Context, int32, float64) (float64, error)
	in := start(t, throughHost, externs{"f": tamarack.HostFunc2(func(c *tamarack.Caller, depth int32, x float64) (float64, error) {
		grow(1 << (10 - depth))
		runtime.GC()
		if depth == 0 { // which shrinks it again
			return x, nil
		}
		return run(c.Context(), depth-1, 2*x)
	})})
	run = must(tamarack.Func2[int32, float64, float64](in, "run"))
	for range 3 {
		var fresh sync.WaitGroup
		fresh.Go(func() {
			if got, err := run(t.Context(), 3, 1); got != 1+2+4+8+8 || err != nil {
				t.Errorf("got %v, %v", got, err)
			}
		})
		fresh.Wait()
	}
}

func TestHostPanicHasBothStacks(t *testing.T) {
	cause := errors.New("boom")
	for _, backend := range tamarack.Backends() {
		var run func(context.Context, int32, float64) (float64, error)
		in := instantiate(t, compile(tamarack.Config{Backend: backend}, throughHost), externs{"f": tamarack.HostFunc2(func(c *tamarack.Caller, depth int32, x float64) (float64, error) {
			switch {
			case depth > 0:
				return run(c.Context(), depth-1, x)
			case x == 0:
				explode(cause)
			case x < 0:
				runtime.Goexit()
			}
			return x, nil
		})})
		run = must(tamarack.Func2[int32, float64, float64](in, "run"))
		for _, depth := range []int{0, 0, 0, 2, 0} { // the first calls take other paths
			func() {
				defer func() {
					p := recover().(*tamarack.PanicError)
					wantStack(t, p.Stack, slices.Repeat([]string{"inner", "run"}, depth+1)...)
					if !errors.Is(p, cause) || !strings.Contains(p.Error(), "at inner") || !strings.Contains(p.Error(), "native_test.explode") {
						t.Errorf("%s: got %v", backend, p)
					}
				}()
				must(run(t.Context(), int32(depth), 0))
			}()
			var exiting sync.WaitGroup
			exiting.Go(func() {
				got, err := run(t.Context(), int32(depth), -1)
				t.Errorf("%s: after Goexit, the call returned %v, %v", backend, got, err)
			})
			exiting.Wait()
			if got, err := run(t.Context(), 1, 1); got != 3 || err != nil {
				t.Errorf("%s: afterwards, got %v, %v", backend, got, err)
			}
		}
	}
}

func explode(cause error) { panic(cause) }

const mixed = `(import "env" "f" (func $f (param f32 i64 f64 i32 f64 i32) (result f32)))
	(func (export "run") (param i32 f64 i32 f64 i64 f32) (result f32)
		(call $f (local.get 5) (local.get 4) (local.get 3) (local.get 2) (local.get 1) (local.get 0)))`

func TestTypedCallsMixClassesWithoutAllocating(t *testing.T) {
	in := start(t, mixed, externs{"f": tamarack.HostFunc6(func(_ *tamarack.Caller, a float32, b int64, c float64, d int32, e float64, f int32) (float32, error) {
		return a + 10*float32(b) + 100*float32(c) + 1000*float32(d) + 10000*float32(e) + 100000*float32(f), nil
	})})
	run, ctx := must(tamarack.Func6[int32, float64, int32, float64, int64, float32, float32](in, "run")), t.Context()
	if allocs := testing.AllocsPerRun(1000, func() {
		if got, err := run(ctx, 1, 2, 3, 4, 5, 6); got != 123456 || err != nil {
			t.Fatalf("got %v, %v", got, err)
		}
	}); allocs != 0 {
		t.Errorf("a call allocates %v times", allocs)
	}
}

// convert checks a typed call each way for one pair of classes.
func convert[P, R int64 | float32 | float64](t *testing.T, param, result string) {
	in := start(t, fmt.Sprintf(`(import "env" "f" (func $f (param %[1]s) (result %[2]s)))
		(func (export "run") (param %[1]s) (result %[2]s) (%[2]s.add (call $f (%[1]s.add (local.get 0) (%[1]s.const 1))) (%[2]s.const 100)))`, param, result),
		externs{"f": tamarack.HostFunc1(func(_ *tamarack.Caller, x P) (R, error) { return 2 * R(x), nil })})
	run := must(tamarack.Func1[P, R](in, "run"))
	for x := range 4 { // the first calls take other paths
		if got, err := run(t.Context(), P(x)); got != R(2*x+102) || err != nil {
			t.Errorf("%s to %s: got %v, %v for %d", param, result, got, err, x)
		}
	}
}

func TestSingleFloatsCross(t *testing.T) {
	convert[int64, float64](t, "i64", "f64")
	convert[float32, int64](t, "f32", "i64")
	convert[float64, float32](t, "f64", "f32")
}

func benchmarkCalls[T int32 | float64](b *testing.B, wasmType string) {
	in := start(b, strings.ReplaceAll(`(import "env" "next" (func $next (param T) (result T))) (memory 1)
		(func (export "next") (param T) (result T) (T.add (local.get 0) (T.const 1)))
		(func (export "count") (param $n i32) (result T) (local $x T)
			(loop (local.set $x (call $next (local.get $x))) (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1))))) (local.get $x))`, "T", wasmType),
		externs{"next": tamarack.HostFunc1(func(_ *tamarack.Caller, x T) (T, error) { return x + 1, nil })})
	next, count, ctx := must(tamarack.Func1[T, T](in, "next")), must(tamarack.Func1[int32, T](in, "count")), b.Context()
	b.Run("GoToGuest/"+wasmType, func(b *testing.B) {
		for x := T(0); b.Loop(); {
			x = must(next(ctx, x))
		}
	})
	b.Run("GuestToGo/"+wasmType, func(b *testing.B) { must(count(ctx, int32(b.N))) })
}

func BenchmarkCall(b *testing.B) {
	benchmarkCalls[int32](b, "i32")
	benchmarkCalls[float64](b, "f64")
}
