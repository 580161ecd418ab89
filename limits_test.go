package tamarack_test

import (
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

const greedy = `(memory (export "m") 1) (memory $second 1) (table (export "t") 4 funcref)
	(func (export "memory") (param i32) (result i32) (memory.grow $second (local.get 0)))
	(func (export "table") (param i32) (result i32) (table.grow (ref.null func) (local.get 0)))`

func TestMemoriesAndTablesShareAStoresLimits(t *testing.T) {
	eachBackend(t, tamarack.Config{Limits: tamarack.Limits{Memory: 4 << 16, TableElements: 10}}, func(r rig) {
		ctx, m := r.Context(), r.compile(greedy)
		for range rounds {
			in := must(r.store().Instantiate(ctx, m))
			r.equal([]any{r.call(in, "memory", 3), r.call(in, "memory", 2)}, []any{int32(-1), int32(1)})
			r.equal([]any{r.call(in, "table", 7), r.call(in, "table", 6)}, []any{int32(-1), int32(4)})
			err := errorOf(must(in.Memory("m")).Grow(1))
			r.is(err, tamarack.ErrOutOfMemory)
			r.equal(*errorAs[*tamarack.LimitError](r, err), tamarack.LimitError{Resource: tamarack.ResourceMemory, Limit: 4 << 16, Needed: 5 << 16})
			r.says(errorOf(must(in.Table("t")).Grow(ctx, 1, nil)), "too many table elements: 11 needed, but the limit is 10")
			_ = errorAs[*tamarack.LimitError](r, errorOf(in.Store().Instantiate(ctx, m)))
		}

		in := must(must(r.engine.NewStoreWith(tamarack.Limits{Memory: 8 << 16, StopAtLimit: true})).Instantiate(ctx, m))
		defer func() { _ = in.Store().Close() }()
		r.equal(r.call(in, "memory", 6), int32(1))
		r.equal(errorAs[*tamarack.LimitError](r, r.fail(in, "memory", 1)).Resource, tamarack.ResourceMemory)
		r.equal(errorAs[*tamarack.LimitError](r, r.fail(in, "table", 7)).Resource, tamarack.ResourceTableElements)
	})
}

func TestDefaultLimitsBoundAStore(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		for _, source := range []string{
			`(memory 1) (memory 65536)`, `(memory i64 65537)`,
			`(table 1 funcref) (table 10_000_000 funcref) (table 10_000_000 funcref)`,
		} {
			_ = errorAs[*tamarack.LimitError](r, errorOf(r.compile(source).Instantiate(r.Context())))
		}
		r.says(errorOf(r.engine.NewStoreWith(tamarack.Limits{Stack: 1})), "a stack limit of 1 bytes")
	})
}

func TestStackLimitBoundsDepth(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		m := r.compile(`(global $depth (export "depth") (mut i32) (i32.const 0))
			(func $f (export "f") (global.set $depth (i32.add (global.get $depth) (i32.const 1))) (call $f) (call $f))`)
		// The stores take turns on one native stack, whose guard moves both ways.
		for _, limit := range []uint64{16 << 10, 1 << 20, 64 << 10, 8 << 20, 100_000} {
			s := must(r.engine.NewStoreWith(tamarack.Limits{Stack: limit}))
			in := must(s.Instantiate(r.Context(), m))
			r.is(r.fail(in, "f"), tamarack.TrapStackExhausted)
			if depth := uint64(must(must(in.Global("depth")).Get(r.Context())).(int32)); depth > limit/4 || depth < limit/64 {
				r.Errorf("%d bytes of stack allowed %d calls", limit, depth)
			}
			check(s.Close())
		}
	})
}

func TestInstanceLimitCountsOpenStores(t *testing.T) {
	eachBackend(t, tamarack.Config{MaxInstances: 2}, func(r rig) {
		ctx, m := r.Context(), r.compile(`(module)`)
		for range rounds {
			s := r.store()
			must(s.Instantiate(ctx, m))
			must(s.Instantiate(ctx, m))
			r.equal(errorAs[*tamarack.LimitError](r, errorOf(m.Instantiate(ctx))).Resource, tamarack.ResourceInstances)
			check(s.Close())
		}
		for range 5 {
			r.eventually("forgotten instances stop counting", func() bool { return errorOf(m.Instantiate(ctx)) == nil })
		}
	})
}

func TestInstancesLiveAtOnceUntilTheAddressSpaceIsFull(t *testing.T) {
	if !vmem.Vast {
		t.Skip("skipped: only 64-bit systems with virtual memory have room for 10,000 instances")
	}
	r := rig{t, must(tamarack.NewEngine(tamarack.Config{}))}
	source, _ := scribbler("i32", 9, "x", 100_000)
	m := r.compile(source + `(type (struct)) (global anyref (struct.new 0))`)
	var live []*tamarack.Instance
	defer func() {
		for _, in := range live {
			check(in.Close())
		}
	}()
	const last = 9<<16 - 10
	for {
		in, err := m.Instantiate(r.Context())
		if err != nil {
			r.is(err, tamarack.ErrOutOfMemory)
			break
		}
		live = append(live, in)
		r.equal(r.call(in, "load", last), int32('x'))
	}
	t.Logf("%d instances", len(live))
	if len(live) < 10_000 {
		t.Error("too few instances fit")
	}
	for _, in := range live {
		r.equal(r.call(in, "load", last), int32('x'))
	}
	// Idle mappings make way for others.
	check(live[len(live)-1].Close())
	live = append(live, must(r.compile(`(memory 1)`).Instantiate(r.Context())))
}

func TestRunningOutOfMappingsIsAnError(t *testing.T) {
	r := rig{t, must(tamarack.NewEngine(tamarack.Config{}))}
	m := r.compile(`(memory 1 1 (pagesize 1)) (func (export "f"))`)
	// Where the system allows a million mappings or more, this many prove less.
	for range 40_000 {
		in, err := r.store().Instantiate(r.Context(), m)
		if err == nil {
			err = r.fail(in, "f")
		}
		if err != nil {
			r.is(err, tamarack.ErrOutOfMemory)
			t.Log(err)
			return
		}
	}
}

func TestANearlyFullHeapTrapsRatherThanThrashes(t *testing.T) {
	const limit, cellSize = 1 << 20, 16
	eachBackend(t, tamarack.Config{Limits: tamarack.Limits{Heap: limit}}, func(r rig) {
		in := r.instantiate(`(type $cell (struct (field (ref null $cell)) (field i64))) (type $bytes (array i8))
			(global $list (export "list") (mut (ref null $cell)) (ref.null $cell)) (global $junk (mut anyref) (ref.null any))
			(func (export "keep") (param i32) (loop (global.set $list (struct.new $cell (global.get $list) (i64.const 0)))
				(br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1))))))
			(func (export "churn") (param i32) (loop (global.set $junk (array.new_default $bytes (i32.const 1000)))
				(br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1))))))`, nil)
		r.call(in, "keep", limit*9/10/cellSize)
		r.call(in, "churn", 2000)
		r.call(in, "keep", (limit/10-4096)/cellSize)
		r.is(r.fail(in, "churn", 2000), tamarack.TrapHeapExhausted)
		check(must(in.Global("list")).Set(r.Context(), nil))
		r.call(in, "churn", 2000)
	})
}
