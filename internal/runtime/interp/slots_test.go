package interp_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
)

const variables = 6

// randomStatements returns code that shuffles variables between blocks, loops
// and handlers. Each label around it may be branched to while there is fuel.
func randomStatements(random *rand.Rand, labels int) string {
	var out strings.Builder
	get := func() string { return fmt.Sprintf("(GET %d)", random.IntN(variables)) }
	set := func() string { return fmt.Sprintf("(SET %d)", random.IntN(variables)) }
	label := func() int { return random.IntN(labels) }
	for range 2 + random.IntN(4) {
		switch choice := random.IntN(12); {
		case choice < 2:
			fmt.Fprintln(&out, get(), set())
		case choice < 4:
			fmt.Fprintln(&out, get(), get(), get(), set(), set(), set())
		case choice == 4:
			fmt.Fprintln(&out, get(), get(), "call $mix", set())
		case choice == 5:
			fmt.Fprintln(&out, "i32.const", random.IntN(9), "call $box", set())
		case choice == 6:
			fmt.Fprintln(&out, get(), "call $toss br_if", label())
		case choice == 7:
			fmt.Fprintln(&out, "block", get(), "call $toss br_table 0", 1+label(), 1+label(), "end")
		case choice == 8:
			fmt.Fprintln(&out, "try_table (catch_all", label(), ")", get(), "call $risk", get(), set(), get(), "call $risk end")
		case labels < 6:
			fmt.Fprintln(&out, []string{"block", "loop", get() + " call $toss if"}[choice%3], randomStatements(random, labels+1), "end")
		}
	}
	return out.String()
}

const shuffler = `(type $box (struct (field i32))) (tag $thrown) (global $fuel (mut i32) (i32.const 200))
	(func $box (param i32) (result (ref null $box)) (struct.new $box (local.get 0)))
	(func $open (param (ref null $box)) (result i32) (struct.get $box 0 (local.get 0)))
	(func $mix (param (ref null $box) (ref null $box)) (result (ref null $box))
	  (call $box (i32.add (i32.mul (call $open (local.get 0)) (i32.const 31)) (call $open (local.get 1)))))
	(func $toss (param (ref null $box)) (result i32)
	  (global.set $fuel (i32.sub (global.get $fuel) (i32.const 1)))
	  (select (i32.rem_u (i32.add (call $open (local.get 0)) (global.get $fuel)) (i32.const 3))
	    (i32.const 0) (i32.gt_s (global.get $fuel) (i32.const 0))))
	(func $risk (param (ref null $box)) (if (call $toss (local.get 0)) (then (throw $thrown))))`

// A program computes the same with its variables in locals, which go through
// slot assignment and root maps, as with them in globals, which do not.
func TestLocalsBehaveLikeGlobals(t *testing.T) {
	engine := must(tamarack.NewEngine(tamarack.Config{Backend: tamarack.Interpreter, GCStress: true}))
	for seed := range uint64(300) {
		var first, last string
		for i := range variables {
			first += fmt.Sprintf("(call $box (i32.const %d)) (SET %d)\n", 100+i, i)
			last += fmt.Sprintf("(call $open (GET %d))\n", i)
		}
		source := shuffler + strings.Repeat("(global (mut (ref null $box)) (ref.null $box))", variables) +
			`(func (export "run") (result` + strings.Repeat(" i32", variables) + ")" + strings.Repeat("(local (ref null $box))", variables) +
			first + "block " + randomStatements(rand.New(rand.NewPCG(seed, 0)), 1) + "end " + last + ")"
		run := func(kind string, base int) []any {
			var pairs []string
			for i := range variables {
				pairs = append(pairs, fmt.Sprintf("GET %d", i), fmt.Sprint(kind, ".get ", base+i), fmt.Sprintf("SET %d", i), fmt.Sprint(kind, ".set ", base+i))
			}
			instance := must(must(engine.Compile(t.Context(), []byte(strings.NewReplacer(pairs...).Replace(source)))).Instantiate(t.Context()))
			defer instance.Close() //nolint:errcheck // always nil
			return must(must(instance.Func("run")).Call(t.Context()))
		}
		if got, want := run("local", 0), run("global", 1); !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %v, want %v, from\n%s", seed, got, want, source)
		}
	}
}
