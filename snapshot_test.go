package tamarack_test

import (
	"sync"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"
)

func TestForksStartWhereTheSnapshotWasTaken(t *testing.T) {
	eachEngine(t, func(r rig) {
		ctx := r.Context()
		original := must(r.store().Instantiate(ctx, r.compile(stateful), withBase(0)))
		fresh := must(original.Snapshot(ctx))
		r.call(original, "change")
		changed := must(original.Snapshot(ctx))
		r.equal(r.state(original), changedState(0))
		check(original.Store().Close())

		var group sync.WaitGroup
		for range 3 {
			group.Go(func() {
				for round := range rounds {
					in := must(changed.Fork(ctx, withBase(round)))
					r.equal(r.state(in), changedState(round))
					r.is(r.fail(in, "segments"), tamarack.TrapMemoryOutOfBounds)
					check(in.Close())

					in = must(fresh.Fork(ctx, withBase(round)))
					r.equal(r.state(in), freshState(round))
					r.call(in, "change")
					again := must(in.Snapshot(ctx))
					check(in.Close())
					in = must(again.Fork(ctx, withBase(7)))
					check(again.Close())
					r.equal(r.state(in), changedState(7))
					check(in.Close())
					r.is(errorOf(again.Fork(ctx, withBase(7))), tamarack.ErrClosed)
				}
			})
		}
		group.Wait()
	})
}

func TestForksAreHeldToTheirOwnLimits(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		ctx := r.Context()
		snapshot := must(r.instantiate(`(memory 2) (table 9 funcref) (type (array i8))
			(global anyref (array.new_default 0 (i32.const 1_000_000)))`, nil).Snapshot(ctx))
		fork := func(limits tamarack.Limits) error {
			s := must(r.engine.NewStoreWith(limits))
			defer func() { _ = s.Close() }()
			return errorOf(s.Fork(ctx, snapshot))
		}
		r.equal(errorAs[*tamarack.LimitError](r, fork(tamarack.Limits{Memory: 1 << 16})).Resource, tamarack.ResourceMemory)
		r.equal(errorAs[*tamarack.LimitError](r, fork(tamarack.Limits{TableElements: 8})).Resource, tamarack.ResourceTableElements)
		r.is(fork(tamarack.Limits{Heap: 1 << 19}), tamarack.TrapHeapExhausted)
		check(fork(tamarack.Limits{Memory: 2 << 16, TableElements: 9, Heap: 1 << 20}))
	})
}

func TestSnapshotsRefuseByName(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		ctx := r.Context()
		refuses := func(in *tamarack.Instance, what string) {
			r.Helper()
			r.says(errorAs[*tamarack.SnapshotError](r, errorOf(in.Snapshot(ctx))), what)
		}
		refuses(r.instantiate(`(memory 1) (memory 1 1 shared)`, nil), "memory 1, which is shared")

		s := r.store()
		memory := must(s.NewMemory(ctx, wasm.MemoryType{}))
		refuses(r.instantiateIn(s, `(import "env" "m" (memory 0))`, externs{"m": memory}), `the imported memory "env" "m"`)
		refuses(r.instantiateIn(s, `(module)`, nil), "other instances")

		in := r.instantiate(`(global (export "g") (mut externref) (ref.null extern))`, nil)
		check(must(in.Global("g")).Set(ctx, t))
		refuses(in, "a Go value of type *testing.T")
		check(must(in.Global("g")).Set(ctx, nil))
		snapshot := must(in.Snapshot(ctx))
		r.says(errorOf(in.Store().Fork(ctx, snapshot)), "only into a store that has no instances")

		must(in.Store().NewTag(ctx))
		refuses(in, "a tag that the host made")
		must(in.Store().NewFunc(ctx, tamarack.HostProc0(func(*tamarack.Caller) error { return nil })))
		refuses(in, "a host function that was put in the store")

		in = r.withHost(func(c *tamarack.Caller) error { return errorOf(c.Instance().Snapshot(c.Context())) })
		r.says(errorAs[*tamarack.SnapshotError](r, r.fail(in, "run")), "a call that is under way")
		_ = errorAs[*tamarack.LinkError](r, errorOf(must(in.Snapshot(ctx)).Fork(ctx)))
	})
}
