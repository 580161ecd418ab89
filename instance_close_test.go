package tamarack_test

import (
	"fmt"
	"runtime"
	"testing"
	"weak"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"
)

const page = 1 << 16

// library has one export of each kind. Its function reads its memory.
const library = `(memory (export "memory") 1) (data (i32.const 0) "\07") (table (export "table") 1 funcref) (tag (export "tag"))
	(global (export "variable") (mut i32) (i32.const 0)) (global (export "constant") i32 (i32.const 0))
	(func $get (export "get") (result i32) (i32.load8_u (i32.const 0))) (elem (i32.const 0) $get)`

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func TestExportsOfAClosedInstanceFail(t *testing.T) {
	eachEngine(t, func(r rig) {
		ctx, s := r.Context(), r.store()
		other, in := r.instantiateIn(s, library, nil), r.instantiateIn(s, library, nil)
		typed := must(tamarack.Func0[int32](in, "get"))
		for range 3 {
			r.equal(must(typed(ctx)), int32(7))
		}
		memory := must(in.Memory("memory"))
		check(in.Close())

		for _, err := range []error{
			errorOf(typed(ctx)), errorOf(typed(ctx)), r.fail(in, "get"), must(in.Func("get")).CallRaw(ctx, []uint64{0}),
			errorOf(tamarack.ReadBytes(memory, 0, 1)), errorOf(memory.Grow(1)), must(in.Tag("tag")).Throw(ctx),
			errorOf(must(in.Table("table")).Len(ctx)), errorOf(in.Snapshot(ctx)),
			errorOf(must(in.Global("variable")).Get(ctx)), errorOf(must(in.Global("constant")).Get(ctx)),
			errorOf(s.Instantiate(ctx, r.compile(`(import "env" "get" (func (result i32)))`), externs{"get": in.Export("get")}.imports())),
		} {
			r.is(err, tamarack.ErrClosed)
		}
		r.equal(r.call(other, "get"), int32(7))
		r.equal(isClosed(s.Closed()), false)
		check(other.Close())
		r.equal(isClosed(s.Closed()), true)
	})
}

// Each way hands the function of a plug-in to a keeper, which calls it in "use" and lets go in "drop".
var waysToKeep = map[string]struct{ keeper, plugin string }{
	"table": {
		`(table $t (export "t") 1 funcref) (func (export "use") (result i32) (call_indirect (type $get) (i32.const 0)))
		(func (export "drop") (table.set (i32.const 0) (ref.null func)))`,
		`(import "env" "t" (table 1 funcref)) (elem (i32.const 0) $get)`,
	},
	"argument": {
		`(global $g (mut (ref null $get)) (ref.null $get)) (func (export "t") (param (ref $get)) (global.set $g (local.get 0)))
		(func (export "use") (result i32) (call_ref $get (global.get $g))) (func (export "drop") (global.set $g (ref.null $get)))`,
		`(import "env" "t" (func $give (param (ref $get)))) (elem declare func $get) (func $start (call $give (ref.func $get))) (start $start)`,
	},
	"object": {
		`(global $g (export "t") (mut (ref null $boxes)) (ref.null $boxes)) (func (export "drop") (global.set $g (ref.null $boxes)))
		(func (export "use") (result i32) (call_ref $get (struct.get $box 0 (array.get $boxes (global.get $g) (i32.const 1)))))`,
		`(import "env" "t" (global $g (mut (ref null $boxes)))) (global $own (ref $box) (struct.new $box (ref.func $get)))
		(func $start (global.set $g (array.new_fixed $boxes 2 (ref.null $box) (global.get $own)))) (start $start)`,
	},
}

func TestClosedInstanceLivesWhileItsFunctionIsHeld(t *testing.T) {
	const types = `(type $get (func (result i32))) (type $box (struct (field (ref $get)))) (type $boxes (array (ref null $box)))`
	const body = `(memory 1) (data (i32.const 0) "\07") (func $get (type $get) (i32.load8_u (i32.const 0)))`
	eachEngine(t, func(r rig) {
		for name, way := range waysToKeep {
			s := must(r.engine.NewStoreWith(tamarack.Limits{Memory: page}))
			keeper := r.instantiateIn(s, types+way.keeper, nil)
			closeAnother := func() { check(r.instantiateIn(s, "(module)", nil).Close()) }
			fits := func() bool {
				return errorOf(s.NewMemory(r.Context(), wasm.MemoryType{Limits: wasm.Limits{Min: 1}})) == nil
			}

			check(r.instantiateIn(s, types+way.plugin+body, externs{"t": keeper.Export("t")}).Close())
			closeAnother()
			r.equal(r.call(keeper, "use"), int32(7))
			if fits() {
				r.Errorf("%s: a memory that is in use has stopped counting", name)
			}
			r.call(keeper, "drop")
			closeAnother()
			if !fits() {
				r.Errorf("%s: the memory was not freed", name)
			}
			check(s.Close())
		}
	})
}

func TestImportsOutliveTheirInstance(t *testing.T) {
	importers := map[string]string{
		"get":      `(import "env" "x" (func $f (result i32))) (func (export "use") (result i32) (call $f))`,
		"memory":   `(import "env" "x" (memory 1)) (func (export "use") (result i32) (i32.load8_u (i32.const 0)))`,
		"table":    `(import "env" "x" (table 1 funcref)) (func (export "use") (result i32) (call_indirect (result i32) (i32.const 0)))`,
		"variable": `(import "env" "x" (global (mut i32))) (func (export "use") (result i32) (global.set 0 (i32.const 7)) (global.get 0))`,
		"tag":      `(import "env" "x" (tag $e)) (func (export "use") (result i32) (block (try_table (catch $e 0) (throw $e))) (i32.const 7))`,
	}
	eachEngine(t, func(r rig) {
		for name, source := range importers {
			s := r.store()
			exporter := r.instantiateIn(s, library, nil)
			importer := r.instantiateIn(s, source, externs{"x": exporter.Export(name)})
			check(exporter.Close())
			// This one takes whatever was freed.
			r.instantiateIn(s, `(memory 1) (table 9 funcref) (func $f (export "f") (result i32) (i32.const 0)) (elem (i32.const 0) $f)`, nil)
			runtime.GC()
			r.equal(r.call(importer, "use"), int32(7))
		}
	})
}

func TestALongLivedStoreKeepsNothingOfClosedInstances(t *testing.T) {
	config := tamarack.Config{MaxInstances: 2, Fuel: plenty, Limits: tamarack.Limits{Memory: 2 * page, TableElements: 2}}
	eachBackend(t, config, func(r rig) {
		ctx, s := r.Context(), r.store()
		base := r.instantiateIn(s, library, nil)
		var first weak.Pointer[tamarack.Module]
		var lifted *tamarack.Func
		for i := range 20 {
			host := tamarack.HostFunc0(func(*tamarack.Caller) (int32, error) { return int32(i), nil })
			in := r.instantiateIn(s, fmt.Sprintf(`(import "env" "get" (func $get (result i32))) (import "env" "host" (func $host (result i32)))
				(memory 1) (table (export "t") 1 funcref) (elem (i32.const 0) $f)
				(func $f (export "f") (result i32) (i32.add (i32.add (call $get) (call $host)) (i32.const %d)))`, i),
				externs{"get": base.Export("get"), "host": host})
			if lifted != nil {
				r.is(errorOf(lifted.Call(ctx)), tamarack.ErrClosed)
				r.is(must(base.Table("table")).Set(ctx, 0, lifted), tamarack.ErrClosed)
			} else {
				first = weak.Make(in.Module())
			}
			r.equal(r.call(in, "f"), int32(7+2*i))
			lifted = must(must(in.Table("t")).Get(ctx, 0)).(*tamarack.Func)
			fuel := must(s.Fuel(ctx))
			check(in.Close())
			r.equal(must(s.Fuel(ctx)), fuel)
			r.is(errorOf(s.Instantiate(ctx, r.compile(`(memory 1) (func $f unreachable) (start $f)`))), tamarack.TrapUnreachable)
		}
		r.eventually("the first module is freed", func() bool { return first.Value() == nil })
	})
}

func TestClosingAnInstanceStopsOnlyItsOwnCalls(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		ctx, m := r.Context(), r.compile(endless)
		s := r.store()
		bystander := r.instantiateIn(s, library, nil)
		started := tamarack.HostProc0(func(c *tamarack.Caller) error {
			go func() { check(c.Instance().Close()) }()
			return nil
		})
		for _, export := range m.Exports() {
			in := must(s.Instantiate(ctx, m, externs{"started": started}.imports()))
			r.is(r.fail(in, export.Name), tamarack.ErrClosed)
			r.equal(r.call(bystander, "get"), int32(7))
		}

		const caller = `(import "env" "host" (func $host)) (func (export "run") (call $host))`
		blocked := r.instantiateIn(s, caller, externs{"host": tamarack.HostProc0(func(c *tamarack.Caller) error {
			go func() { check(c.Instance().Close()) }()
			<-c.Closed()
			return c.Err()
		})})
		r.is(r.fail(blocked, "run"), tamarack.ErrClosed)

		closer := r.instantiateIn(s, caller, externs{"host": tamarack.HostProc0(func(c *tamarack.Caller) error {
			check(bystander.Close())
			r.equal(isClosed(c.Closed()), false)
			return c.Err()
		})})
		r.call(closer, "run")
	})
}

func TestClosingInstancesNeverMakesTheStoreBusy(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		ctx, s, m := r.Context(), r.store(), r.compile(library)
		get := must(tamarack.Func0[int32](must(s.Instantiate(ctx, m)), "get"))
		var doomed []*tamarack.Instance
		for range 200 {
			doomed = append(doomed, must(s.Instantiate(ctx, m)))
		}
		done := make(chan struct{})
		go func() {
			defer close(done)
			for _, in := range doomed {
				check(in.Close())
			}
		}()
		for !isClosed(done) {
			r.equal(must(get(ctx)), int32(7))
		}
	})
}

// A reader keeps a swept memory from being freed, but only for a moment.
func TestImportingASweptMemoryHoldsItAgain(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		s := r.store()
		r.instantiateIn(s, "(module)", nil)
		var memory *tamarack.Memory
		keep := tamarack.HostProc0(func(c *tamarack.Caller) error {
			memory = c.Memory()
			return nil
		})
		owner := r.instantiateIn(s, `(import "env" "keep" (func $keep)) (memory 1) (data (i32.const 0) "\07") (start $keep)`, externs{"keep": keep})
		var importer *tamarack.Instance
		check(memory.UnsafeView(func([]byte) error {
			check(owner.Close())
			importer = r.instantiateIn(s, `(import "env" "memory" (memory 1)) (func (export "get") (result i32) (i32.load8_u (i32.const 0)))`,
				externs{"memory": memory})
			return nil
		}))
		r.equal(r.call(importer, "get"), int32(7))
	})
}

func TestWhatTheHostMadeOutlivesItsImporters(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		ctx, s := r.Context(), r.store()
		r.instantiateIn(s, "(module)", nil)
		memory := must(s.NewMemory(ctx, wasm.MemoryType{Limits: wasm.Limits{Min: 1}}))
		made := externs{
			"tag":    must(s.NewTag(ctx)),
			"memory": memory,
			"table":  must(s.NewTable(ctx, tamarack.FuncRef, wasm.Limits{Min: 1}, nil)),
			"global": must(s.NewGlobal(ctx, tamarack.I32, true, 0)),
		}
		const importer = `(import "env" "tag" (tag)) (import "env" "memory" (memory 1))
			(import "env" "table" (table 1 funcref)) (import "env" "global" (global (mut i32)))`
		check(r.instantiateIn(s, importer, made).Close())
		last := r.instantiateIn(s, importer, made)

		memory.Disown()
		r.equal(memory.Size(), uint64(page))
		check(last.Close())
		r.is(errorOf(tamarack.ReadBytes(memory, 0, 1)), tamarack.ErrClosed)
	})
}

func TestAnExportedConstantDoesNotKeepItsInstance(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		s := r.store()
		other := r.instantiateIn(s, "(module)", nil)
		in := r.instantiateIn(s, `(type $vtable (struct (field funcref))) (func $method)
			(global (export "vtable") (ref $vtable) (struct.new $vtable (ref.func $method)))`, nil)
		must(must(in.Global("vtable")).Get(r.Context()))
		closed := weak.Make(in)
		check(in.Close())
		r.eventually("the instance is freed", func() bool {
			check(r.instantiateIn(s, "(module)", nil).Close()) // which sweeps again
			return closed.Value() == nil
		})
		check(other.Close())
	})
}

func TestTagsOfClosedInstancesAreReusedOnceNoExceptionHasThem(t *testing.T) {
	eachEngine(t, func(r rig) {
		s := r.store()
		r.instantiateIn(s, "(module)", nil)
		m := r.compile(`(tag $t (export "tag") (param i32)) (func (export "throw") (throw $t (i32.const 7)))
			(func (export "catches") (param exnref) (result i32)
				(block $other (block $own (result i32) (try_table (catch $t $own) (catch_all $other) (throw_ref (local.get 0))) (unreachable))
					(return (i32.const 1)))
				(i32.const 0))`)
		first := must(s.Instantiate(r.Context(), m))
		kept := errorAs[*tamarack.Exception](r, r.fail(first, "throw"))
		r.equal(r.call(first, "catches", kept), int32(1))
		check(first.Close())

		var tags []weak.Pointer[tamarack.Tag]
		for range 3 {
			in := must(s.Instantiate(r.Context(), m))
			r.equal(r.call(in, "catches", kept), int32(0))
			tags = append(tags, weak.Make(must(in.Tag("tag"))))
			check(in.Close())
		}
		r.eventually("the later tags are freed", func() bool { return tags[0].Value() == nil && tags[2].Value() == nil })
		r.equal(must(kept.Payload(r.Context())), []any{int32(7)})
		last := must(s.Instantiate(r.Context(), m))
		r.equal(errorAs[*tamarack.Exception](r, r.fail(last, "throw")).Tag() == must(last.Tag("tag")), true)
	})
}
