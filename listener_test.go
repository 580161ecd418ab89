package tamarack_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
)

// A journal is a listener that writes down what it hears, and checks that the calls nest.
type journal struct {
	r        rig
	entries  []string
	open     []uint32
	failures map[string]error // to return, by entry
	// during, if set, runs at the end of each event, and is given its entry.
	during func(c *tamarack.Caller, entry string)
}

func (j *journal) Enter(c *tamarack.Caller, function uint32, args []uint64) error {
	j.open = append(j.open, function)
	j.write(c, function, ">", fmt.Sprint(args))
	return j.failures[j.last()]
}

func (j *journal) Return(c *tamarack.Caller, function uint32, results []uint64) error {
	j.close(function)
	if results == nil {
		j.write(c, function, "<", "(tail)")
	} else {
		j.write(c, function, "<", fmt.Sprint(results))
	}
	return j.failures[j.last()]
}

func (j *journal) Unwind(c *tamarack.Caller, function uint32, err error) {
	j.close(function)
	j.write(c, function, "!", "("+strings.TrimPrefix(fmt.Sprintf("%T", err), "*tamarack.")+")")
}

func (j *journal) last() string { return j.entries[len(j.entries)-1] }

func (j *journal) close(function uint32) {
	last := len(j.open) - 1
	if last < 0 || j.open[last] != function {
		j.r.Errorf("function %d ends while %v are open", function, j.open)
		return
	}
	j.open = j.open[:last]
}

func (j *journal) write(c *tamarack.Caller, function uint32, sign, detail string) {
	entry := sign + c.Instance().Module().Names().Func(function) + detail
	j.entries = append(j.entries, entry)
	if j.during != nil {
		j.during(c, entry)
	}
}

// heard checks the entries since the last check, and that no call is open.
func (j *journal) heard(want string) {
	j.r.Helper()
	j.r.equal(strings.Join(j.entries, " "), want)
	j.r.equal(len(j.open), 0)
	j.entries = nil
}

// listen instantiates a module in s, with j listening to the given functions or else to all.
func (j *journal) listen(s *tamarack.Store, source string, env externs, functions ...uint32) *tamarack.Instance {
	imports := env.imports()
	imports.SetListener(j, functions...)
	return must(s.Instantiate(j.r.Context(), j.r.compile(source), imports))
}

func (r rig) listened(source string, env externs, functions ...uint32) (*tamarack.Instance, *journal) {
	j := &journal{r: r}
	return j.listen(r.store(), source, env, functions...), j
}

func TestListenerHearsEveryWayOut(t *testing.T) {
	const source = `(module
		(tag $e (param i32))
		(table funcref (elem $double))
		(func $double (param i32) (result i32) (i32.add (local.get 0) (local.get 0)))
		(func $nothing)
		(func $main (export "main") (param $way i32) (result i32)
			(call $nothing)
			(block (block (block (block (block (block (block
				(br_table 0 1 2 3 4 5 6 (local.get $way)))
				(return (i32.const 10)))
				(drop (br_if 5 (i32.const 11) (i32.const 1))))
				(br_table 4 4 (i32.const 12) (local.get $way)))
				(return_call $double (i32.const 13)))
				(return_call_indirect (param i32) (result i32) (i32.const 14) (i32.const 0)))
				(throw $e (i32.const 15)))
			(call $double (i32.const 16))))`
	eachEngine(t, func(r rig) {
		in, j := r.listened(source, nil)
		for way, want := range []string{
			"<main[10]", "<main[11]", "<main[12]",
			"<main(tail) >double[13] <double[26]",
			"<main(tail) >double[14] <double[28]",
			"!main(Exception)",
			">double[16] <double[32] <main[32]",
		} {
			_, _ = must(in.Func("main")).Call(r.Context(), int32(way))
			j.heard(fmt.Sprintf(">main[%d] >nothing[] <nothing[] %s", way, want))
		}
	})
}

func TestListenerGetsAllValues(t *testing.T) {
	const types = "i32 f32 v128 f64 i64 funcref i32 v128 anyref i32 f32 i64"
	source := `(module
		(type $box (struct (field i32)))
		(func $echo (param ` + types + `) (result ` + types + `)
			local.get 0 local.get 1 local.get 2 local.get 3 local.get 4 local.get 5
			local.get 6 local.get 7 local.get 8 local.get 9 local.get 10 local.get 11)
		(func $main (export "main") (result i32) (local $box anyref)
			(call $echo (i32.const -1) (f32.const 1.5) (v128.const i64x2 3 4) (f64.const -2) (i64.const -1) (ref.func $main)
				(i32.const 5) (v128.const i64x2 6 7) (struct.new $box (i32.const 42)) (i32.const 8) (f32.const -0) (i64.const 9))
			drop drop drop local.set $box
			(return (struct.get $box 0 (ref.cast (ref $box) (local.get $box))))))`
	slots := fmt.Sprint([]uint64{
		math.MaxUint32, uint64(math.Float32bits(1.5)), 3, 4, math.Float64bits(-2), math.MaxUint64, 0, 5, 6, 7, 0, 8, 1 << 31, 9,
	})
	eachEngine(t, func(r rig) {
		in, j := r.listened(source, nil, 0)
		j.during = func(c *tamarack.Caller, _ string) { must(c.Store().Collect(c.Context())) }
		r.equal(r.call(in, "main"), int32(42))
		j.heard(">echo" + slots + " <echo" + slots)
	})
}

// nested calls the host two frames deep.
const nested = `(module
	(import "env" "host" (func $host))
	(memory (export "memory") 1)
	(func $inner (param $what i32)
		(if (i32.eq (local.get $what) (i32.const 1)) (then unreachable))
		(if (i32.eq (local.get $what) (i32.const 2)) (then (drop (i32.load (i32.const -1)))))
		(if (i32.eq (local.get $what) (i32.const 3)) (then (call $host)))
		(if (i32.eq (local.get $what) (i32.const 4)) (then (loop (br 0)))))
	(func $outer (export "outer") (param i32) (call $inner (local.get 0)))
	(func $down (export "down") (call $down)))`

func hostDoing(body func(c *tamarack.Caller) error) externs {
	return externs{"host": tamarack.NewRawHostFunc(signature()(), func(c *tamarack.Caller, _ []uint64) error { return body(c) })}
}

// eachWayIn runs a test with an untyped call of outer, and with a typed one, which takes a shorter way.
func eachWayIn(r rig, in *tamarack.Instance, test func(outer func(context.Context, int32) error)) {
	f := must(in.Func("outer"))
	test(func(ctx context.Context, what int32) error { return errorOf(f.Call(ctx, what)) })
	typed := must(tamarack.Proc1[int32](in, "outer"))
	for range 3 { // The short way is prepared by the first calls.
		test(typed)
	}
}

func TestListenerHearsOfTrapsAndStops(t *testing.T) {
	eachEngine(t, func(r rig) {
		var fromHost error
		in, j := r.listened(nested, hostDoing(func(*tamarack.Caller) error { return fromHost }))
		eachWayIn(r, in, func(outer func(context.Context, int32) error) {
			r.is(outer(r.Context(), 1), tamarack.TrapUnreachable)
			j.heard(">outer[1] >inner[1] !inner(Trap) !outer(Trap)")
			r.is(outer(r.Context(), 2), tamarack.TrapMemoryOutOfBounds)
			j.heard(">outer[2] >inner[2] !inner(Trap) !outer(Trap)")

			fromHost = errors.New("no")
			r.is(outer(r.Context(), 3), fromHost)
			j.heard(">outer[3] >inner[3] !inner(StopError) !outer(StopError)")
			fromHost = &tamarack.ExitError{Code: 3}
			r.is(outer(r.Context(), 3), fromHost)
			j.heard(">outer[3] >inner[3] !inner(ExitError) !outer(ExitError)")

			ctx, cancel := context.WithCancel(r.Context())
			defer cancel()
			j.during = func(_ *tamarack.Caller, entry string) {
				if entry == ">inner[4]" {
					go cancel()
				}
			}
			r.is(outer(ctx, 4), context.Canceled)
			j.heard(">outer[4] >inner[4] !inner(StopError) !outer(StopError)")

			check(outer(r.Context(), 0))
			j.heard(">outer[0] >inner[0] <inner[] <outer[]")
		})

		r.is(r.fail(in, "down"), tamarack.TrapStackExhausted)
		depth := len(j.entries) / 2
		j.heard(strings.Repeat(">down[] ", depth) + strings.TrimSpace(strings.Repeat("!down(Trap) ", depth)))
		r.equal(depth > 1000, true)
	})
}

func panicOf(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

func TestListenerAndPanics(t *testing.T) {
	eachEngine(t, func(r rig) {
		in, j := r.listened(nested, hostDoing(func(*tamarack.Caller) error { panic("host") }))
		eachWayIn(r, in, func(outer func(context.Context, int32) error) {
			for _, c := range []struct {
				what        int32
				value, want string
			}{
				{3, "host", ">outer[3] >inner[3] !inner(PanicError) !outer(PanicError)"},
				{0, ">inner[0]", ">outer[0] >inner[0] !inner(PanicError) !outer(PanicError)"},
				{0, "<inner[]", ">outer[0] >inner[0] <inner[] !outer(PanicError)"},
				{1, "!inner(Trap)", ">outer[1] >inner[1] !inner(Trap) !outer(PanicError)"},
				{3, "!inner(PanicError)", ">outer[3] >inner[3] !inner(PanicError) !outer(PanicError)"},
			} {
				j.during = func(_ *tamarack.Caller, entry string) {
					if entry == c.value {
						panic(entry)
					}
				}
				value := panicOf(func() { _ = outer(r.Context(), c.what) })
				r.equal(value.(*tamarack.PanicError).Value, c.value)
				j.heard(c.want)
			}
			j.during = nil
			check(outer(r.Context(), 0))
			j.heard(">outer[0] >inner[0] <inner[] <outer[]")
		})
	})
}

func TestListenerHearsOfAnEndedGoroutine(t *testing.T) {
	eachEngine(t, func(r rig) {
		in, j := r.listened(nested, hostDoing(func(*tamarack.Caller) error {
			runtime.Goexit()
			return nil
		}))
		done := make(chan struct{})
		go func() {
			defer close(done)
			_ = r.fail(in, "outer", int32(3))
		}()
		<-done
		j.heard(">outer[3] >inner[3] !inner(StopError) !outer(StopError)")
	})
}

func TestListenerFollowsExceptionsAcrossInstances(t *testing.T) {
	const thrower = `(module
		(tag $e)
		(func $throw (throw $e))
		(func $pass (export "pass") (try (do (call $throw)) (delegate 0)))
		(func $after (export "after")))`
	const catcher = `(module
		(import "env" "pass" (func $pass))
		(import "env" "after" (func $after))
		(func $main (export "main")
			(block (try_table (catch_all 0) (call $pass)))
			(call $after)))`
	const inside = ">pass[] >throw[] !throw(Exception) !pass(Exception) >after[] <after[]"
	eachEngine(t, func(r rig) {
		s := r.store()
		j := &journal{r: r}
		first := j.listen(s, thrower, nil)
		env := externs{"pass": first.Export("pass"), "after": first.Export("after")}
		r.call(r.instantiateIn(s, catcher, env), "main")
		j.heard(inside)
		r.call(j.listen(s, catcher, env), "main")
		j.heard(">main[] " + inside + " <main[]")
	})
}

func TestListenerWithNestedCalls(t *testing.T) {
	eachEngine(t, func(r rig) {
		callOuter := func(c *tamarack.Caller, what int32) error {
			return errorOf(must(c.Instance().Func("outer")).Call(c.Context(), what))
		}
		in, j := r.listened(nested, hostDoing(func(c *tamarack.Caller) error {
			r.is(callOuter(c, 1), tamarack.TrapUnreachable)
			return nil
		}))
		r.call(in, "outer", int32(3))
		j.heard(">outer[3] >inner[3] >outer[1] >inner[1] !inner(Trap) !outer(Trap) <inner[] <outer[]")

		const again = " >outer[0] >inner[0] <inner[] <outer[]"
		j.during = func(c *tamarack.Caller, entry string) {
			if entry == ">inner[2]" || entry == "!inner(Trap)" {
				check(callOuter(c, 0))
			}
		}
		eachWayIn(r, in, func(outer func(context.Context, int32) error) {
			r.is(outer(r.Context(), 2), tamarack.TrapMemoryOutOfBounds)
			j.heard(">outer[2] >inner[2]" + again + " !inner(Trap)" + again + " !outer(Trap)")
		})
	})
}

func TestCallerStack(t *testing.T) {
	names := func(stack tamarack.Stack) string {
		var all []string
		for _, frame := range stack {
			all = append(all, frame.Name())
		}
		return strings.Join(all, ",")
	}
	eachEngine(t, func(r rig) {
		var stacks []string
		var kept *tamarack.Caller
		env := hostDoing(func(c *tamarack.Caller) error {
			kept = c
			stacks = append(stacks, "host:"+names(c.Stack()))
			return nil
		})
		r.call(r.instantiate(nested, env), "outer", int32(3))
		r.equal(stacks, []string{"host:inner,outer"})
		r.equal(len(kept.Stack()), 0)

		// A deep stack is cut, and has the frames that a trap in the same place has.
		var deep tamarack.Stack
		recursive := r.instantiate(`(import "env" "host" (func $host))
			(func $leaf (call $host))
			(func $down (export "down") (param i32)
				(if (local.get 0) (then (call $down (i32.sub (local.get 0) (i32.const 1)))) (else (call $leaf))))`,
			hostDoing(func(c *tamarack.Caller) error {
				deep = c.Stack()
				return tamarack.TrapUnreachable
			}))
		trap := errorAs[*tamarack.Trap](r, r.fail(recursive, "down", int32(300)))
		r.equal(len(deep), 100)
		r.equal(deep.String(), trap.Stack.String())

		stacks = nil
		in, j := r.listened(nested, env)
		j.during = func(c *tamarack.Caller, _ string) {
			r.equal(c.Memory() != nil, true)
			stacks = append(stacks, names(c.Stack()))
		}
		r.call(in, "outer", int32(3))
		r.equal(stacks, []string{"outer", "inner,outer", "host:inner,outer", "inner,outer", "outer"})
		stacks = nil
		r.is(r.fail(in, "outer", int32(2)), tamarack.TrapMemoryOutOfBounds)
		r.equal(stacks, []string{"outer", "inner,outer", "", ""})
	})
}

const chain = `(module
	(func $leaf (param i32) (result i32) (i32.add (local.get 0) (i32.const 1)))
	(func $tail (param i32) (result i32) (return_call $leaf (local.get 0)))
	(func $middle (param i32) (result i32) (call $tail (call $leaf (local.get 0))))
	(func $start (drop (call $leaf (i32.const 7))))
	(func $main (export "main") (result i32) (call $middle (i32.const 0)))
	(start $start))`

func TestListenerOfSomeFunctions(t *testing.T) {
	eachEngine(t, func(r rig) {
		in, j := r.listened(chain, nil, 0, 4, 1000, math.MaxUint32)
		j.heard(">leaf[7] <leaf[8]")
		r.equal(r.call(in, "main"), int32(2))
		j.heard(">main[] >leaf[0] <leaf[1] >leaf[1] <leaf[2] <main[2]")
	})
}

func TestListenerCostsNoFuel(t *testing.T) {
	const fuel = 1000
	eachBackend(t, tamarack.Config{Fuel: fuel}, func(r rig) {
		used := func(in *tamarack.Instance) uint64 {
			check(in.Store().SetFuel(r.Context(), fuel))
			r.call(in, "main")
			return fuel - must(in.Store().Fuel(r.Context()))
		}
		want := used(r.instantiate(chain, nil))
		for _, functions := range [][]uint32{nil, {0}, {1}, {2}, {4}} {
			in, j := r.listened(chain, nil, functions...)
			r.equal(used(in), want)

			// What another instance uses inside the listener is counted too.
			other := must(r.instantiateIn(in.Store(), chain, nil).Func("main"))
			j.entries = nil
			j.during = func(c *tamarack.Caller, _ string) { must(other.Call(c.Context())) }
			total := used(in)
			r.equal(total, want*uint64(1+len(j.entries)))
		}
	})
}

func TestListenerCanEndTheGuest(t *testing.T) {
	const source = `(module
		(tag (export "e"))
		(func $inner)
		(func $outer (export "outer") (block (try_table (catch_all 0) (call $inner)))))`
	eachEngine(t, func(r rig) {
		in, j := r.listened(source, nil)
		for _, err := range []error{errors.New("no"), must(in.Tag("e")).Throw(r.Context())} {
			kind := "(StopError)"
			if _, isException := err.(*tamarack.Exception); isException {
				kind = "(Exception)"
			}
			j.failures = map[string]error{">inner[]": err}
			r.is(r.fail(in, "outer"), err)
			j.heard(">outer[] >inner[] !inner" + kind + " !outer" + kind)
			j.failures = map[string]error{"<inner[]": err}
			r.is(r.fail(in, "outer"), err)
			j.heard(">outer[] >inner[] <inner[] !outer" + kind)
		}
	})
}

func TestListenerSeesHandles(t *testing.T) {
	eachEngine(t, func(r rig) {
		in, j := r.listened(`(func $f (export "f") (param externref externref externref) (result externref) (local.get 0))`, nil)
		r.call(in, "f", tamarack.Handle(1<<40), nil, "other")
		j.heard(">f[1099511627776 0 0] <f[1099511627776]")
	})
}

func TestListenerAcrossARewind(t *testing.T) {
	const source = `(module
		(import "env" "mark" (func $mark (result i32)))
		(import "env" "jump" (func $jump))
		(func $setjmp (result i32) (call $mark))
		(func $longjmp (call $jump))
		(func $after)
		(func $main (export "main") (if (call $setjmp) (then (call $after)) (else (call $longjmp)))))`
	eachEngine(t, func(r rig) {
		var checkpoint *tamarack.Checkpoint
		in, j := r.listened(source, externs{
			"mark": tamarack.HostFunc0(func(c *tamarack.Caller) (_ int32, err error) {
				checkpoint, err = c.Checkpoint()
				return 0, err
			}),
			"jump": tamarack.HostProc0(func(*tamarack.Caller) error { return checkpoint.Rewind(1) }),
		})
		j.during = func(c *tamarack.Caller, _ string) { r.says(errorOf(c.Checkpoint()), "needs a host function") }
		for range 2 {
			r.call(in, "main")
			j.heard(">main[] >setjmp[] <setjmp[0] >longjmp[] !longjmp(StopError) >after[] <after[] <main[]")
		}
	})
}

// A perCall listener passes each event to the journal in the call's context.
type perCall struct{}

func journalOf(c *tamarack.Caller) *journal { return c.CallContext().Value(perCall{}).(*journal) }

func (perCall) Enter(c *tamarack.Caller, function uint32, args []uint64) error {
	return journalOf(c).Enter(c, function, args)
}

func (perCall) Return(c *tamarack.Caller, function uint32, results []uint64) error {
	return journalOf(c).Return(c, function, results)
}

func (perCall) Unwind(c *tamarack.Caller, function uint32, err error) {
	journalOf(c).Unwind(c, function, err)
}

func TestListenerWithParkedCalls(t *testing.T) {
	eachBackend(t, tamarack.Config{Concurrent: true}, func(r rig) {
		imports := hostDoing(func(*tamarack.Caller) error { return errors.New("no") }).imports()
		imports.SetListener(perCall{})
		outer := must(must(r.store().Instantiate(r.Context(), r.compile(nested), imports)).Func("outer"))
		call := func(j *journal, what int32) error {
			return errorOf(outer.Call(context.WithValue(r.Context(), perCall{}, j), what))
		}
		// In each event of one call, another call runs from start to end on another goroutine.
		first, second := &journal{r: r}, &journal{r: r}
		first.during = func(*tamarack.Caller, string) {
			done := make(chan error)
			go func() { done <- call(second, 1) }()
			r.is(<-done, tamarack.TrapUnreachable)
			second.heard(">outer[1] >inner[1] !inner(Trap) !outer(Trap)")
		}
		check(call(first, 0))
		first.heard(">outer[0] >inner[0] <inner[] <outer[]")
		r.says(call(first, 3), "no")
		first.heard(">outer[3] >inner[3] !inner(StopError) !outer(StopError)")
	})
}

func TestOneModuleWithAndWithoutListeners(t *testing.T) {
	eachBackend(t, tamarack.Config{CacheDir: t.TempDir()}, func(r rig) {
		j := &journal{r: r}
		with := func(l tamarack.Listener, functions ...uint32) *tamarack.Imports {
			imports := new(tamarack.Imports)
			imports.SetListener(l, functions...)
			return imports
		}
		run := func(in *tamarack.Instance, err error) {
			check(err)
			defer in.Close()
			j.entries = nil // the start function's
			r.equal(r.call(in, "main"), int32(2))
		}
		for _, listened := range []bool{false, true} { // The second round finds its code in the cache.
			m := must(r.engine.CompileWith(r.Context(), []byte(chain), tamarack.CompileOptions{Listened: listened}))
			run(m.Instantiate(r.Context(), with(j, 4)))
			j.heard(">main[] <main[2]")
			run(m.Instantiate(r.Context(), with(j, 4), with(j, 2), with(nil)))
			j.heard(">middle[0] <middle[2]")
			run(m.Instantiate(r.Context()))
			j.heard("")
		}

		snapshot := must(must(r.store().Instantiate(r.Context(), r.compile(chain), with(j, 4))).Snapshot(r.Context()))
		run(snapshot.Fork(r.Context(), with(j, 4)))
		j.heard(">main[] <main[2]")
		run(snapshot.Fork(r.Context()))
		j.heard("")
		r.says(errorOf(snapshot.Fork(r.Context(), with(j))), "a snapshot cannot hold a listener")
	})
}

// A deaf listener does nothing.
type deaf struct{}

func (deaf) Enter(*tamarack.Caller, uint32, []uint64) error  { return nil }
func (deaf) Return(*tamarack.Caller, uint32, []uint64) error { return nil }
func (deaf) Unwind(*tamarack.Caller, uint32, error)          {}

// BenchmarkListenedCall times a call from one guest function to another, with its two events.
func BenchmarkListenedCall(b *testing.B) {
	const source = `(func $next (param i32) (result i32) (i32.sub (local.get 0) (i32.const 1)))
		(func (export "run") (param i32) (loop (br_if 0 (local.tee 0 (call $next (local.get 0))))))`
	imports := new(tamarack.Imports)
	imports.SetListener(deaf{})
	module := must(must(tamarack.NewEngine(tamarack.Config{})).Compile(b.Context(), []byte(source)))
	in := must(module.Instantiate(b.Context(), imports))
	defer in.Close()
	b.ResetTimer()
	check(must(tamarack.Proc1[int32](in, "run"))(b.Context(), int32(b.N)))
}
