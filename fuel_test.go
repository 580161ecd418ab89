package tamarack_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/testing/mode"
)

const plenty = 1_000_000

func eachMetered(t *testing.T, test func(rig)) {
	eachBackend(t, tamarack.Config{Fuel: plenty, CheckCompiler: true}, test)
	t.Run("lazy", func(t *testing.T) {
		test(rig{t, mode.Guarded.Engine(t, tamarack.Config{Fuel: plenty, Lazy: true})})
	})
}

// spend calls "f" with some fuel, and returns how much of it is gone.
func (r rig) spend(in *tamarack.Instance, fuel uint64) (uint64, error) {
	check(in.Store().SetFuel(r.Context(), fuel))
	err := r.fail(in, "f")
	return fuel - must(in.Store().Fuel(r.Context())), err
}

func withBody(body string) string {
	return `(module (memory 1) (memory $wide i64 1) (table 100 funcref) (tag $e) (type $bytes (array (mut i8)))
		(data $d "0123456789abcdef") (elem $fs func $one $one $one) (elem (i32.const 0) $one)
		(func $one (result i32) (i32.const 1))
		(func $early (param i32) (result i32) (br_if 0 (i32.const 5) (local.get 0)) (i32.const 1) (i32.add))
		(func $tail (result i32) (return_call $one))
		(func $throws (throw $e))
		(func (export "f") (local $i i32) (local $pc i32) ` + body + `))`
}

func TestFuelCosts(t *testing.T) {
	costs := map[string]uint64{
		`nop (block (loop))`:                                                                               0,
		`(drop (i32.add (i32.const 1) (i32.const 2)))`:                                                     3,
		`(if (i32.const 1) (then (drop (i32.const 1))) (else unreachable))`:                                3,
		`(if (i32.const 0) (then unreachable))`:                                                            2,
		`(block (br 0) (drop (i32.const 1))) return`:                                                       2,
		`(drop (call $one))`:                                                                               2,
		`(drop (call $early (i32.const 1)))`:                                                               5,
		`(drop (call $early (i32.const 0)))`:                                                               7,
		`(drop (call $tail))`:                                                                              3,
		`(drop (call_indirect (result i32) (i32.const 0)))`:                                                3,
		`(block (try_table (catch_all 0) (call $throws) unreachable))`:                                     2,
		`(memory.fill (i32.const 0) (i32.const 0) (i32.const 7))`:                                          4,
		`(memory.fill (i32.const 0) (i32.const 0) (i32.const 65536))`:                                      4 + 8192,
		`(memory.fill $wide (i64.const 0) (i32.const 0) (i64.const 65536))`:                                4 + 8192,
		`(memory.copy (i32.const 0) (i32.const 8) (i32.const 80))`:                                         4 + 10,
		`(memory.init $d (i32.const 0) (i32.const 0) (i32.const 16))`:                                      4 + 2,
		`(table.fill (i32.const 1) (ref.null func) (i32.const 50))`:                                        4 + 50,
		`(table.init $fs (i32.const 1) (i32.const 0) (i32.const 3))`:                                       4 + 3,
		`(drop (table.grow (ref.null func) (call $one)))`:                                                  4 + 1,
		`(drop (array.new_default $bytes (i32.const 5000)))`:                                               2 + 5000,
		`(drop (memory.grow (i32.const 0)))`:                                                               2,
		`(loop (br_if 0 (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 10))))`: 10 * 7,
		// Two edges of one table lead to labels that earlier branches reached owing different amounts.
		`(block (block (br_if 1 (local.get $i)) (br_if 0 (local.get $i)) (br_table 0 1 (local.get $i))) (drop (i32.const 1)))`: 7,
		// A dispatch loop, whose jumps native code threads.
		`(loop $top (block (block (block (br_table 0 1 2 (local.get $pc)))
			(local.set $pc (i32.const 2)) (br $top)) return) (local.set $pc (i32.const 1)) (br_if $top (i32.const 1)))`: 3*2 + 3 + 4 + 1,
	}
	eachMetered(t, func(r rig) {
		for body, cost := range costs {
			in := r.instantiate(withBody(body), nil)
			for _, fuel := range []uint64{cost, plenty, tamarack.MaxFuel} {
				if used, err := r.spend(in, fuel); used != cost || err != nil {
					r.Errorf("%s\nuses %d of %d with error %v, want %d", body, used, fuel, err, cost)
				}
			}
			if cost > 0 {
				used, err := r.spend(in, cost-1)
				r.is(err, tamarack.TrapOutOfFuel)
				r.equal(used, cost-1)
			}
		}
	})
}

func TestFuelEndsWhatNeverWould(t *testing.T) {
	eachMetered(t, func(r rig) {
		for _, source := range []string{
			withBody(`(loop (br 0))`),
			withBody(`(loop (br_table 0 0 (local.get $i)))`),
			withBody(`(loop $top (block (br_table 0 (local.get $pc))) (local.set $pc (i32.const 0)) (br $top))`),
			withBody(`(loop (try_table (catch_all 0) (throw $e)))`),
			withBody(`(memory.fill $wide (i64.const 0) (i32.const 0) (i64.const -1))`),
			`(module (func $f (export "f") (return_call $f)))`,
			`(module (func $f (export "f") (call $f)))`,
		} {
			in := r.instantiate(source, nil)
			used, err := r.spend(in, 1000)
			r.equal(errorAs[*tamarack.Trap](r, err).Code, tamarack.TrapOutOfFuel)
			r.equal(used, uint64(1000))
			r.is(r.fail(in, "f"), tamarack.TrapOutOfFuel)
		}
		_, err := r.compile(`(module (start 0) (func (loop (br 0))))`).Instantiate(r.Context())
		r.is(err, tamarack.TrapOutOfFuel)
	})
}

func TestFuelAfterATrapIsThatOfTheLastCheckpoint(t *testing.T) {
	const outside = `(drop (i32.load (i32.const -1)))`
	eachMetered(t, func(r rig) {
		for body, cost := range map[string]uint64{
			outside:                            0,
			`(drop (i32.const 1)) unreachable`: 2,
			`(drop (call $one))` + outside:     2,
			`(loop $top (block (block (br_table 0 1 $top (local.get $pc))) (local.set $pc (i32.const 1)) (br $top)))` + outside: 2 + 3 + 2,
			`(call $throws)`: 2,
			`(memory.fill (i32.const -1) (i32.const 0) (i32.const 16))`:                                               4 + 2,
			`(loop (drop (i32.load (local.get $i))) (local.set $i (i32.add (local.get $i) (i32.const 1024))) (br 0))`: 64 * 7,
		} {
			if used, err := r.spend(r.instantiate(withBody(body), nil), plenty); used != cost || err == nil {
				r.Errorf("%s\nuses %d with error %v, want %d and a trap", body, used, err, cost)
			}
		}
	})
}

func TestHostFunctionsSeeAndChangeFuel(t *testing.T) {
	eachMetered(t, func(r rig) {
		var host func(c *tamarack.Caller) error
		s := r.store()
		inner := r.instantiateIn(s, `(module (import "env" "host" (func $host)) (func (export "f") (call $host)) (func (export "two") (drop (i32.eqz (i32.const 0)))))`,
			externs{"host": tamarack.HostProc0(func(c *tamarack.Caller) error { return host(c) })})
		outer := r.instantiateIn(s, `(module (import "env" "f" (func $f)) (func (export "f") (call $f) (drop (i32.const 0))))`,
			externs{"f": inner.Export("f")})
		r.equal(must(s.Fuel(r.Context())), uint64(plenty))

		host = func(c *tamarack.Caller) error {
			r.equal(must(s.Fuel(c.Context())), uint64(0))
			check(s.SetFuel(c.Context(), 100))
			must(must(inner.Func("two")).Call(c.Context()))
			return c.UseFuel(10)
		}
		check(errorOf(r.spend(outer, 2)))
		r.equal(must(s.Fuel(r.Context())), uint64(100-2-10-1))

		host = func(c *tamarack.Caller) error { return c.UseFuel(1000) }
		used, err := r.spend(outer, 1000)
		r.equal(errorAs[*tamarack.Trap](r, err).Code, tamarack.TrapOutOfFuel)
		r.equal(used, uint64(1000))

		host = func(*tamarack.Caller) error { return fmt.Errorf("the host was called without the fuel for it") }
		r.is(errorOf(r.spend(outer, 1)), tamarack.TrapOutOfFuel)

		check(s.SetFuel(r.Context(), 1<<64-1))
		r.equal(must(s.Fuel(r.Context())), uint64(tamarack.MaxFuel))
		r.equal(must(r.store().Fuel(r.Context())), uint64(plenty))
	})
}

// Native code keeps the count with the instance that last ran, and must find it again
// however control comes back.
func TestFuelFollowsControlAcrossInstances(t *testing.T) {
	eachMetered(t, func(r rig) {
		s := r.store()
		other := r.instantiateIn(s, `(module (type $void (func)) (tag $e) (table (export "table") 1 funcref) (elem (i32.const 0) $work)
			(func $work (export "work") (drop (i32.const 1)))
			(func (export "throws") (throw $e))
			(func (export "traps") (drop (i32.load (i32.const 0)))) (memory 0)
			(func (export "back") (param (ref $void)) (call_ref $void (local.get 0))))`, nil)
		env := externs{}
		for _, export := range other.Module().Exports() {
			env[export.Name] = other.Export(export.Name)
		}
		const head = `(type $void (func)) (import "env" "work" (func $work)) (import "env" "throws" (func $throws))
			(import "env" "traps" (func $traps)) (import "env" "back" (func $back (param (ref $void))))`
		const own = `(func $own (drop (i32.const 1)))`
		for _, c := range []struct {
			fields, body string
			cost         uint64
		}{
			{``, `(call $work)`, 2},
			{`(func $wrap (local v128) (call $work) ` + strings.Repeat("nop ", 500) + `)`, `(call $wrap)`, 3},
			{`(func $leave (return_call $work))`, `(call $leave)`, 3},
			{`(table 1 funcref) (elem (i32.const 0) $leave) (func $leave (return_call $work))`, `(call_indirect (i32.const 0))`, 4},
			{`(import "env" "table" (table 1 funcref))`, `(call_indirect (i32.const 0))`, 3},
			{``, `(block (try_table (catch_all 0) (call $throws)))`, 2},
			{own + `(elem declare func $own)`, `(call $back (ref.func $own))`, 5},
			{own + `(global $g (ref $void) (ref.func $own))`, `(call $back (global.get $g))`, 5},
			{own + `(table 1 (ref null $void)) (elem (i32.const 0) (ref $void) (ref.func $own))`, `(call $back (ref.as_non_null (table.get (i32.const 0))))`, 7},
			{own + `(type $a (array (ref $void))) (elem $p (ref $void) (ref.func $own))`,
				`(call $back (array.get $a (array.new_elem $a $p (i32.const 0) (i32.const 1)) (i32.const 0)))`, 10},
		} {
			in := r.instantiateIn(s, head+c.fields+`(func (export "f") `+c.body+c.body+`(drop (i32.const 0)))`, env)
			for range 2 {
				if used, err := r.spend(in, plenty); used != 2*c.cost+1 || err != nil {
					r.Errorf("%s\nuses %d with error %v, want %d", c.body, used, err, 2*c.cost+1)
				}
			}
		}
		used, err := r.spend(r.instantiateIn(s, head+`(func (export "f") (call $work) (call $traps))`, env), plenty)
		r.is(err, tamarack.TrapMemoryOutOfBounds)
		r.equal(used, uint64(3))
	})
}

func TestEveryInstancePaysForItsStartFunction(t *testing.T) {
	eachMetered(t, func(r rig) {
		m := r.compile(`(module (global (mut i32) (i32.const 0)) (start 0) (func (global.set 0 (i32.const 1))))`)
		for range 5 {
			s := r.store()
			must(s.Instantiate(r.Context(), m))
			r.equal(must(s.Fuel(r.Context())), uint64(plenty-2))
		}
	})
}

func TestForksHaveFuelOfTheirOwn(t *testing.T) {
	eachMetered(t, func(r rig) {
		in := r.instantiate(withBody(`(drop (call $one))`), nil)
		r.call(in, "f")
		snapshot := must(in.Snapshot(r.Context()))
		for range 4 {
			s := r.engine.NewStore()
			r.call(must(s.Fork(r.Context(), snapshot)), "f")
			r.equal(must(s.Fuel(r.Context())), uint64(plenty-2))
			check(s.Close())
		}
		r.equal(must(in.Store().Fuel(r.Context())), uint64(plenty-2))
		check(snapshot.Close())
	})
}

func TestFuelWithoutMetering(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		in := r.instantiate(`(module (func (export "f") (import "env" "host")))`,
			externs{"host": tamarack.HostProc0(func(c *tamarack.Caller) error { return c.UseFuel(1) })})
		r.is(r.fail(in, "f"), nil)
		r.is(in.Store().SetFuel(r.Context(), 1), tamarack.ErrUnmetered)
		r.is(errorOf(in.Store().Fuel(r.Context())), tamarack.ErrUnmetered)
	})
}

func TestKeptCodeKnowsItsSemantics(t *testing.T) {
	source, dir := withBody(`(drop (call $one))`), t.TempDir()
	eachBackend(t, tamarack.Config{CacheDir: dir}, func(plain rig) {
		with := func(fuel uint64, deterministic bool) rig {
			config := plain.engine.Config()
			config.Fuel, config.Deterministic = fuel, deterministic
			return rig{plain.T, must(tamarack.NewEngine(config))}
		}
		var unmetered, metered bytes.Buffer
		check(plain.compile(source).Save(&unmetered))
		check(with(1, false).compile(source).Save(&metered))
		plain.is(errorOf(plain.engine.Load(metered.Bytes())), tamarack.ErrIncompatible)
		plain.is(errorOf(with(0, true).engine.Load(unmetered.Bytes())), tamarack.ErrIncompatible)

		r := with(plenty, false)
		r.is(errorOf(r.engine.Load(unmetered.Bytes())), tamarack.ErrIncompatible)
		for _, m := range []*tamarack.Module{r.compile(source), must(r.engine.Load(metered.Bytes()))} {
			r.equal(must(r.spend(must(r.store().Instantiate(r.Context(), m)), plenty)), uint64(2))
		}
	})
}
