package native_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
)

// bulky keeps a function from being inlined.
var bulky = strings.Repeat(" nop ", 200)

// keepingFunc returns a function that keeps n values alive across ACT.
func keepingFunc(n int) string {
	return "(func $f (param $x i32)" + repeat(n, "(local $_%[1]d i64)") +
		repeat(n, "(local.set $_%[1]d (i64.load offset=%[1]d (i32.const 0)))") + "ACT (call $opaque)" +
		repeat(n, "(i64.store offset=%[1]d (i32.const 0) (local.get $_%[1]d))") + bulky + ")"
}

func ints(n int) string   { return repeat(n, "(i64.const %[1]d)") }
func params(n int) string { return repeat(n, "(param i64)") }

// A shape has a function $f (param $x i32) that gets to ACT, with $x, under some frames.
var shapes = []struct {
	name, funcs string
	frames      []string
}{
	{"leaf", `(func $f (param $x i32) ACT` + bulky + `)`, []string{"f"}},
	{"before the prologue", `(func $f (param $x i32) ACT (if (i32.load (i32.const 60000)) (then (call $opaque) (call $opaque)))` + bulky + `)`, []string{"f"}},
	{"after a late prologue", `(func $f (param $x i32) (if (i32.eqz (i32.load (i32.const 60000))) (then (call $opaque) ACT (call $opaque)))` + bulky + `)`, []string{"f"}},
	{"saved registers", keepingFunc(5), []string{"f"}},
	{"spills", keepingFunc(40), []string{"f"}},
	{"huge frame", keepingFunc(9000), []string{"f"}},
	{"stack arguments", `
		(func $g (param $x i32)` + params(21) + ` ACT` + bulky + `)
		(func $h (param $x i32)` + params(12) + `(call $g (local.get $x)` + ints(21) + `)` + bulky + `)
		(func $f (param $x i32) (call $h (local.get $x)` + ints(12) + `)` + bulky + `)`, []string{"g", "h", "f"}},
	{"stack results", `
		(func $g (param $x i32)` + repeat(20, "(result i64)") + ` ACT` + ints(20) + bulky + `)
		(func $f (param $x i32) (call $g (local.get $x))` + repeat(20, "drop") + bulky + `)`, []string{"g", "f"}},
	{"tail call", `
		(func $g (param $x i32) ACT` + bulky + `)
		(func $gone (param $x i32) (call $opaque) (return_call $g (local.get $x)))
		(func $f (param $x i32) (call $gone (local.get $x))` + bulky + `)`, []string{"g", "f"}},
	{"tail call with more stack arguments", `
		(func $g (param $x i32)` + params(31) + ` ACT` + bulky + `)
		(func $gone (param $x i32)` + params(10) + `(call $opaque) (return_call $g (local.get $x)` + ints(31) + `))
		(func $f (param $x i32) (call $gone (local.get $x)` + ints(10) + `)` + bulky + `)`, []string{"g", "f"}},
	{"tail call with no more stack arguments", `
		(func $g (param $x i32) ACT` + bulky + `)
		(func $gone (param $x i32)` + params(30) + `(return_call $g (local.get $x)))
		(func $f (param $x i32) (call $gone (local.get $x)` + ints(30) + `)` + bulky + `)`, []string{"g", "f"}},
	{"inlined", `
		(func $h (param $x i32) ACT)
		(func $g (param $x i32) (call $h (local.get $x)))
		(func $f (param $x i32) (call $g (local.get $x))` + bulky + `)`, []string{"h", "g", "f"}},
	{"in a try", `(func $f (param $x i32) (block $caught (try_table (catch $other $caught) (call $opaque) ACT))` + bulky + `)`, []string{"f"}},
	{"across instances", `
		(func $g (param $x i32) ACT` + bulky + `) (elem declare func $g)
		(func $f (param $x i32) (call $bounce (local.get $x) (ref.func $g))` + bulky + `)`, []string{"g", "bounce", "f"}},
	{"tail call across instances", `
		(func $g (param $x i32) ACT` + bulky + `) (elem declare func $g)
		(func $f (param $x i32) (call $gone_abroad (local.get $x) (ref.func $g))` + bulky + `)`, []string{"g", "f"}},
}

const otherInstance = `(memory 1) (type $t (func (param i32)))
	(func $bounce (export "bounce") (param i32 (ref $t)) (call_ref $t (local.get 0) (local.get 1)) (i32.store (i32.const 0) (i32.const 1)))
	(func $gone_abroad (export "tail") (param i32 (ref $t)) (return_call_ref $t (local.get 0) (local.get 1)))`

// Each act does nothing if $x is 0, and else ends the guest.
var acts = []struct {
	name, code string
	trap       tamarack.TrapCode
}{
	{"unreachable", `(if (local.get $x) (then unreachable))`, tamarack.TrapUnreachable},
	{"load", `(drop (i32.load (local.get $x)))`, tamarack.TrapMemoryOutOfBounds},
	{"divide", `(drop (i32.div_u (i32.const 1) (i32.eqz (local.get $x))))`, tamarack.TrapDivideByZero},
	{"fill", `(memory.fill (i32.const 100) (i32.const 0) (local.get $x))`, tamarack.TrapMemoryOutOfBounds},
	{"call table", `(call_indirect (i32.ne (local.get $x) (i32.const 0)))`, tamarack.TrapUninitializedElement},
	{"runtime", `(memory.init $empty (i32.const 0) (i32.const 0) (local.get $x))`, tamarack.TrapMemoryOutOfBounds},
	{"host", `(call $host (local.get $x)` + ints(9) + `)`, tamarack.TrapCastFailure},
	{"overflow", `(if (local.get $x) (then (call $f (local.get $x))))`, tamarack.TrapStackExhausted},
	{"overflow in a helper", `(if (local.get $x) (then (memory.copy (i32.const 100) (i32.const 0) (i32.load (i32.const 60000))) (call $f (local.get $x))))`, tamarack.TrapStackExhausted},
	{"throw", `(if (local.get $x) (then (throw $thrown)))`, tamarack.TrapIntegerOverflow}, // once it is caught
}

func shapeModule(funcs, act string) string {
	return `(type $t (func (param i32)))
		(import "other" "bounce" (func $bounce (param i32 (ref $t)))) (import "other" "tail" (func $gone_abroad (param i32 (ref $t))))
		(import "env" "host" (func $host (param i32)` + params(9) + `))
		(memory 1) (data $empty "") (tag $thrown) (tag $other) (table 2 2 funcref) (elem (i32.const 0) $opaque)
		(func $opaque (i32.store (i32.const 50000) (i32.const 1))` + bulky + `)` +
		strings.ReplaceAll(funcs, "ACT", act) + `
		(func $run (export "run") (param $x i32) (result i32)
			(block $caught (try_table (catch $thrown $caught) (call $f (local.get $x)) (return (i32.const 7))))
			(i32.div_s (i32.const 0x8000_0000) (local.get $x)))`
}

var failingHost = tamarack.NewRawHostFunc(
	tamarack.FuncType(append([]tamarack.ValType{tamarack.I32}, slices.Repeat([]tamarack.ValType{tamarack.I64}, 9)...), nil),
	func(_ *tamarack.Caller, slots []uint64) error {
		if slots[0] != 0 {
			return tamarack.TrapCastFailure
		}
		return nil
	})

func TestEveryFrameShapeUnwinds(t *testing.T) {
	for _, lazy := range []bool{false, true} {
		engine := must(tamarack.NewEngine(tamarack.Config{Lazy: lazy, Checked: checked}))
		if lazy && engine.Config().Checked {
			continue
		}
		other := must(engine.Compile(t.Context(), []byte(otherInstance)))
		for _, shape := range shapes {
			for _, act := range acts {
				if len(shape.funcs) > 100_000 && (lazy || !slices.Contains([]string{"load", "overflow", "throw"}, act.name)) {
					continue // these take long to parse
				}
				t.Run(fmt.Sprintf("lazy=%t/%s/%s", lazy, shape.name, act.name), func(t *testing.T) {
					if lazy {
						holdBackground(t)
					}
					ctx, s := t.Context(), engine.NewStore()
					defer func() { check(s.Close()) }()
					imports := externs{"host": failingHost}.imports()
					imports.DefineInstance("other", must(s.Instantiate(ctx, other)))
					in := must(s.Instantiate(ctx, must(engine.Compile(ctx, []byte(shapeModule(shape.funcs, act.code)))), imports))
					run := must(tamarack.Func1[int32, int32](in, "run"))
					for range 2 {
						stack := wantTrap(t, errorOf(run(ctx, -1)), act.trap)
						switch act.trap {
						case tamarack.TrapStackExhausted:
							wantRecursion(t, stack, shape.frames)
						case tamarack.TrapIntegerOverflow:
							wantStack(t, stack, "run")
						default:
							wantStack(t, stack, append(slices.Clone(shape.frames), "run")...)
						}
						if got, err := run(ctx, 0); got != 7 || err != nil {
							t.Fatalf("after the trap, got %d, %v", got, err)
						}
					}
				})
			}
		}
	}
}

// wantRecursion checks that a full trace repeats cycle, but for where it overflowed.
func wantRecursion(t *testing.T, stack tamarack.Stack, cycle []string) {
	t.Helper()
	got := names(stack)
	start := slices.Index(got, "f") + 1
	if len(got) < 50 || start == 0 {
		t.Fatalf("got the stack %q", got)
	}
	for i, name := range got[start:] {
		if name != cycle[i%len(cycle)] {
			t.Fatalf("got the stack %q, want repeats of %q", got, cycle)
		}
	}
}

const descending = `(import "env" "bottom" (func $bottom (result i32)))
	(global $depth (export "depth") (mut i32) (i32.const 0))
	(func $down (export "down") (param $n i32) (result i32)
		(global.set $depth (local.get $n))
		(if (result i32) (local.get $n)
			(then (i32.rotl (call $down (i32.sub (local.get $n) (i32.const 1))) (i32.const 0)) (global.set $depth (local.get $n)))
			(else (call $bottom))))
	(func $spin (export "spin") (param $n i32) (result i32)
		(if (local.get $n) (then (drop (call $spin (i32.sub (local.get $n) (i32.const 1)))) (global.set $depth (local.get $n)) (return (i32.const 5))))
		(local.set $n (i32.const 200_000))
		(loop $again (global.set $depth (local.get $n)) (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
		(i32.const 5))
	(func (export "wide") (param` + " i64 i64 i64 i64 i64 i64 i64 i64 i64 i64 i64 i64" + `) (result i32) (i32.const 5))`

// In the last kilobytes of the stack, whatever happens either works or overflows.
func TestNearlyFullStack(t *testing.T) {
	storm(t, stormPeriod)
	var nested bool
	in := instantiate(t, compile(tamarack.Config{Limits: tamarack.Limits{Stack: 256 << 10}}, descending), externs{"bottom": tamarack.HostFunc0(func(c *tamarack.Caller) (int32, error) {
		if !nested {
			return 5, nil
		}
		results, err := call(c.Context(), c.Instance(), "wide", slices.Repeat([]any{int64(1)}, 12)...)
		if err != nil {
			return 0, err
		}
		return results[0].(int32), nil
	})})
	for _, name := range []string{"down", "down nested", "spin"} {
		name, nested = strings.CutSuffix(name, " nested")
		descend := must(tamarack.Func1[int32, int32](in, name))
		fits := func(n int32) bool {
			got, err := descend(t.Context(), n)
			if err == nil && got != 5 || err != nil && !errors.Is(err, tamarack.TrapStackExhausted) {
				t.Fatalf("%s(%d) = %d, %v", name, n, got, err)
			}
			return err == nil
		}
		var deepest int32
		for step := int32(1 << 21); step > 0; step /= 2 {
			if fits(deepest + step) {
				deepest += step
			}
		}
		for n := deepest - 60; n < deepest+20; n++ {
			fits(n)
		}
		if !fits(deepest-1000) || fits(deepest+1000) {
			t.Errorf("%s has no clear limit near depth %d", name, deepest)
		}
	}
}
