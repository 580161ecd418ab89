package tamarack_test

import (
	"context"
	"testing"

	"github.com/tamarack/tamarack"
)

const exporter = `(type $t (func (result i32))) (memory (export "memory") 1) (tag $e (export "e") (param i32 funcref))
	(global $count (export "count") (mut i32) (i32.const 0)) (global (export "base") i32 (i32.const 40))
	(global (export "pointer") funcref (ref.func $next)) (table (export "table") 1 funcref)
	(func $next (export "next") (result i32) (global.set $count (i32.add (global.get $count) (i32.const 1))) (global.get $count))
	(func (export "apply") (param funcref) (result i32 funcref)
		(table.set (i32.const 0) (local.get 0)) (call_indirect (type $t) (i32.const 0)) (local.get 0))
	(func (export "throw") (throw $e (i32.const 9) (ref.func $next)))
	(func (export "trap") (unreachable))` + memoryFuncs

func TestImportingFromInstancesThatWereMadeApart(t *testing.T) {
	for _, concurrent := range []bool{false, true} {
		eachBackend(t, tamarack.Config{Concurrent: concurrent, GCStress: true}, func(r rig) {
			a, b := r.instantiateWith(exporter), r.instantiateWith(exporter)
			in := r.instantiateWith(`(type $t (func (result i32)))
				(import "b" "next" (func $next (result i32))) (import "b" "throw" (func $throw)) (import "b" "trap" (func $trap))
				(import "b" "apply" (func $apply (param funcref) (result i32 funcref))) (import "b" "e" (tag $e (param i32 funcref)))
				(import "b" "memory" (memory 1)) (import "b" "count" (global $count (mut i32))) (import "b" "base" (global $base i32))
				(import "b" "pointer" (global $pointer funcref)) (import "a" "table" (table 1 funcref))
				(func $run (param funcref) (result i32) (table.set (i32.const 0) (local.get 0)) (call_indirect (type $t) (i32.const 0)))
				(func $own (export "own") (result i32) (global.get $base))
				(func (export "next") (result i32) (drop (call $next)) (global.get $count))
				(func (export "pointer") (result i32) (call $run (global.get $pointer)))
				(func (export "callback") (result i32 funcref) (call $apply (ref.func $own)))
				(func (export "catch") (result i32)
					(block (result i32 funcref) (try_table (catch $e 0) (call $throw)) (unreachable)) (call $run) (i32.add))
				(func (export "throw") (call $throw)) (func (export "trap") (call $trap))`+memoryFuncs,
				exportsOf(a, "a"), exportsOf(b, "b"))
			if in.Store() != a.Store() || in.Store() == b.Store() {
				r.Fatal("the instance is not in the store of its table")
			}
			r.call(b, "store", 0, 3)
			tag := must(b.Tag("e"))
			check(b.Close()) // What has been imported stays.

			r.equal(r.call(in, "load", 0), int32(3))
			r.equal(r.call(in, "next"), int32(1))
			r.equal(r.call(in, "pointer"), int32(2))
			r.equal(r.call(in, "catch"), int32(9+3))
			results := r.call(in, "callback").([]any)
			r.equal(results[0], int32(40))
			if results[1].(*tamarack.Func).Instance() != in {
				r.Error("a function has not come back as itself")
			}
			if errorAs[*tamarack.Exception](r, r.fail(in, "throw")).Tag() != tag {
				r.Error("an exception has changed its tag")
			}
			r.equal(len(errorAs[*tamarack.Trap](r, r.fail(in, "trap")).Stack), 2)
		})
	}
}

func TestAnImportHoldsAnotherStoreUntilItsInstanceIsFreed(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		a, b := r.instantiateWith(exporter), r.instantiateWith(exporter)
		isOpen := func() bool {
			select {
			case <-b.Store().Closed():
				return false
			default:
				return true
			}
		}
		imports := `(import "a" "next" (func (result i32))) (import "b" "next" (func (result i32)))`
		for _, failing := range []string{`(import "b" "absent" (func))`, `(func $f (unreachable)) (start $f)`} {
			_, err := r.compile(imports+failing).Instantiate(r.Context(), exportsOf(a, "a"), exportsOf(b, "b"))
			r.equal(err != nil, true)
		}
		in := r.instantiateWith(imports, exportsOf(a, "a"), exportsOf(b, "b"))
		check(b.Close())
		r.equal(isOpen(), true)
		check(in.Close())
		r.equal(isOpen(), false)
		r.equal(r.call(a, "next"), int32(1))
	})
}

func TestTablesOfTwoStoresAreRefused(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		a, b := r.instantiateWith(exporter), r.instantiateWith(exporter)
		m := r.compile(`(import "a" "table" (table 1 funcref)) (import "b" "table" (table 1 funcref))`)
		r.says(errorOf(m.Instantiate(r.Context(), exportsOf(a, "a"), exportsOf(b, "b"))), `"b" "table": it belongs to another store`)
	})
}

// From the third instance on, each would reuse the context of the one before, with its globals.
func TestAGlobalNeverShowsALaterInstance(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		m := r.compile(`(global (export "g") (mut i64) (i64.const 0))`)
		var globals []*tamarack.Global
		for i := range 12 {
			in := must(m.Instantiate(r.Context()))
			g := must(in.Global("g"))
			if i%2 == 0 {
				check(g.SetBits(uint64(i)))
			} else {
				check(g.Set(r.Context(), i))
			}
			check(in.Close())
			globals = append(globals, g)
		}
		for i, g := range globals {
			r.equal(must(g.Bits()), uint64(i))
		}
	})
}

func TestClosingStopsACallInAnotherStore(t *testing.T) {
	eachBackend(t, tamarack.Config{IgnoreCancel: true}, func(r rig) {
		started := make(chan struct{})
		signal := tamarack.HostProc0(func(c *tamarack.Caller) error {
			r.equal(c.CallContext().Value(started), "value")
			close(started)
			return nil
		})
		far := r.instantiate(`(import "env" "signal" (func $signal)) (func (export "spin") (call $signal) (loop (br 0)))`, externs{"signal": signal})
		in := r.instantiate(`(import "env" "spin" (func $spin)) (func (export "spin") (call $spin))`, externs{"spin": far.Export("spin")})
		go func() {
			<-started
			check(in.Close())
		}()
		r.is(errorOf(must(in.Func("spin")).Call(context.WithValue(r.Context(), started, "value"))), tamarack.ErrClosed)
	})
}

func TestStoresThatHaveExchangedFunctionsStillClose(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		far := r.instantiateWith(exporter)
		in := r.instantiate(`(import "env" "apply" (func $apply (param funcref) (result i32 funcref)))
			(func $own (export "own") (result i32) (i32.const 1))
			(func (export "run") (result i32 funcref) (call $apply (ref.func $own)))`, externs{"apply": far.Export("apply")})
		r.call(in, "run")
		check(far.Close())
		check(in.Close())
		<-in.Store().Closed()
		<-far.Store().Closed()
	})
}
