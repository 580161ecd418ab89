package tamarack_test

import (
	"runtime"
	"runtime/debug"
	"testing"
	"weak"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/base/pressure"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

// withoutGoCollecting leaves only the collections that Tamarack asks for.
func withoutGoCollecting(t *testing.T) {
	before := debug.SetGCPercent(-1)
	t.Cleanup(func() { debug.SetGCPercent(before) })
}

func TestForgottenInstancesBringOnCollections(t *testing.T) {
	withoutGoCollecting(t)
	eachBackend(t, tamarack.Config{}, func(r rig) {
		pressure.Relieve(func() bool { return true }) // so that no earlier test's peak counts
		m := r.compile(`(memory 256 256) (func (export "f"))`)
		forget := func() weak.Pointer[tamarack.Store] {
			in := must(m.Instantiate(r.Context()))
			r.call(in, "f")
			return weak.Make(in.Store())
		}
		// A later instance must go too, so collections must keep coming. On a busy machine they come later.
		const batch, most = 100, 1000
		for range 2 {
			early := forget()
			for made := 0; early.Value() != nil; made += batch {
				if made == most {
					r.Fatalf("an instance is still there after %d more of 16 MiB", most)
				}
				for range batch {
					forget()
				}
			}
		}
	})
}

func TestForgottenInstancesGiveUpTheirPlaces(t *testing.T) {
	withoutGoCollecting(t)
	eachBackend(t, tamarack.Config{MaxInstances: 1}, func(r rig) {
		m := r.compile(`(func (export "f"))`)
		for range 20 {
			r.call(must(m.Instantiate(r.Context())), "f")
		}
	})
}

func TestIdleStoreGivesBackItsStack(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		const count, stack = 8, 8 << 20
		m := r.compile(`(func $f (export "f") (call $f) (call $f)) (func (export "one") (result i32) (i32.const 1))`)
		var ones []func() (int32, error)
		before := reserved()
		for range count {
			in := must(r.store().Instantiate(r.Context(), m))
			one := must(tamarack.Func0[int32](in, "one"))
			ones = append(ones, func() (int32, error) { return one(r.Context()) })
			must(one(r.Context()))
			must(one(r.Context()))
			r.is(r.fail(in, "f"), tamarack.TrapStackExhausted)
		}
		r.eventually("the stacks are unmapped", func() bool { return reserved() < before+stack })
		for _, one := range ones {
			r.equal(must(one()), int32(1))
		}
	})
}

type payload struct{ _ [64]byte }

const holder = `(global $g (mut externref) (ref.null extern))
	(func (export "hold") (param externref) (global.set $g (local.get 0))) (func (export "ignore") (param externref))`

func TestDroppedGoValuesAreSoonLetGo(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		in := r.instantiate(holder, nil)
		var all []weak.Pointer[payload]
		for range 200 {
			value := new(payload)
			all = append(all, weak.Make(value))
			r.call(in, "ignore", value)
		}
		runtime.GC()
		held := 0
		for _, value := range all {
			if value.Value() != nil {
				held++
			}
		}
		if held > 20 {
			r.Errorf("%d values are still held", held)
		}
	})
}

func TestIdleStoreLetsGoOfWhatItsLastCallDropped(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		in := r.instantiate(holder, nil)
		pass := func(function string) weak.Pointer[payload] {
			value := new(payload)
			r.call(in, function, value)
			return weak.Make(value)
		}
		held, ignored := pass("hold"), pass("ignore")
		r.eventually("the ignored value is freed", func() bool { return ignored.Value() == nil })
		r.equal(held.Value() != nil, true)
		r.call(in, "hold", nil)
		r.eventually("the dropped value is freed", func() bool { return held.Value() == nil })
	})
}

func TestExposedMemoryIsNeverReused(t *testing.T) {
	if !vmem.Vast {
		t.Skip("skipped: no memory is reused here")
	}
	eachBackend(t, tamarack.Config{}, func(r rig) {
		m := r.compile(`(import "env" "host" (func $host (param i32))) (memory (export "m") 1) (func (export "run") (param i32) (call $host (local.get 0)))`)
		imports := externs{"host": tamarack.HostProc1(func(c *tamarack.Caller, expose int32) error {
			if expose != 0 {
				c.UnsafeMemory()
			}
			return errorOf(tamarack.ReadBytes(c, 0, 1))
		})}.imports()
		isPooledAfter := func(use func(*tamarack.Instance)) bool {
			vmem.Trim()
			in := must(m.Instantiate(r.Context(), imports))
			use(in)
			check(in.Close())
			return vmem.Trim()
		}
		for range 2 {
			isPooledAfter(func(*tamarack.Instance) {}) // a module's first memories never are
		}
		r.equal(isPooledAfter(func(in *tamarack.Instance) { r.call(in, "run", 0) }), true)
		r.equal(isPooledAfter(func(in *tamarack.Instance) { r.call(in, "run", 1) }), false)
		r.equal(isPooledAfter(func(in *tamarack.Instance) {
			check(must(in.Memory("m")).UnsafeView(func([]byte) error { return nil }))
		}), false)
	})
}
