package interp_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/format/wasm"
)

func TestEveryEndlessGuestStops(t *testing.T) {
	m := compile(t, `(tag $tag) (memory 1)
		(func $jump (export "jump") (loop (br 0)))
		(func $table (export "table") (loop (br_table 0 0 (i32.const 0))))
		(func $tail (export "tail") (return_call $tail))
		(func $branches (param i32) (br_if 0 (i32.eqz (local.get 0)))
		  (call $branches (local.tee 0 (i32.sub (local.get 0) (i32.const 1)))) (call $branches (local.get 0)))
		(func (export "branches") (call $branches (i32.const 99)))
		(func $throw (throw $tag))
		(func $retry (export "retry") (loop (try_table (catch_all 0) (call $throw))))
		(func $fill (export "fill") (loop (memory.fill (i32.const 0) (i32.const 1) (i32.const 65536)) (br 0)))`)
	for _, export := range m.Exports() {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		_, err := must(instantiate(t, m, nil).Func(export.Name)).Call(ctx)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: %v", export.Name, err)
		}
	}
}

func TestTraceLeavesOutTailCallers(t *testing.T) {
	instance := instantiate(t, compile(t, `
		(func $inner (param i32) (drop (i32.div_u (i32.const 1) (local.get 0))))
		(func $gone (return_call $inner (i32.const 0)))
		(func $outer (export "run") (call $inner (i32.const 1)) (call $gone))`), nil)
	for range 2 { // the second time, the functions are translated already
		_, err := must(instance.Func("run")).Call(t.Context())
		trap, ok := errors.AsType[*tamarack.Trap](err)
		if !ok || len(trap.Stack) != 2 || trap.Stack[0].Name() != "inner" || trap.Stack[1].Name() != "outer" {
			t.Errorf("got %v", err)
		}
	}
}

func TestOnlyLiveReferencesAreRoots(t *testing.T) {
	const size = 1 << 16
	var live []uint64
	measure := tamarack.HostProc0(func(c *tamarack.Caller) error {
		bytes, err := c.Store().Collect(c.Context())
		live = append(live, bytes/size)
		return err
	})
	instance := instantiate(t, compile(t, fmt.Sprintf(`(type $bytes (array i8)) (import "host" "measure" (func $measure))
		(func $ignore (param anyref) (call $measure))
		(func (export "run") (param i32) (local $a (ref $bytes)) (local $b (ref $bytes))
		  (local.set $a (array.new_default $bytes (i32.const %d)))
		  (local.set $b (array.new_default $bytes (i32.const %[1]d)))
		  (call $measure)
		  (call $ignore (local.get $b))
		  (if (local.get 0) (then (call $measure) (return)))
		  (drop (array.len (local.get $a))))`, size)), map[string]tamarack.Extern{"measure": measure})
	must(must(instance.Func("run")).Call(t.Context(), 1))
	if want := []uint64{2, 1, 0}; !slices.Equal(live, want) {
		t.Errorf("live arrays: got %v, want %v", live, want)
	}
}

func TestHostCallsBackAndMovesTheStack(t *testing.T) {
	for _, count := range []int{1, 9} {
		for _, call := range []string{"call", "return_call"} {
			want := make([]any, count)
			results := slices.Repeat([]tamarack.ValType{tamarack.I32}, count)
			back := tamarack.NewRawHostFunc(tamarack.FuncType(nil, results), func(c *tamarack.Caller, slots []uint64) error {
				for i := range slots[:count] {
					depth := int32(3000 * (i + 1))
					slots[i], want[i] = uint64(must(must(tamarack.Func1[int32, int32](c.Instance(), "deep"))(c.Context(), depth))), depth
				}
				return nil
			})
			instance := instantiate(t, compile(t, `(type $results (func (result`+strings.Repeat(" i32", count)+`)))
				(import "host" "back" (func $back (type $results)))
				(func $deep (export "deep") (param i32) (result i32)
				  (drop (br_if 0 (i32.const 0) (i32.eqz (local.get 0))))
				  (i32.add (call $deep (i32.sub (local.get 0) (i32.const 1))) (i32.const 1)))
				(func (export "run") (type $results) (`+call+` $back))`), map[string]tamarack.Extern{"back": back})
			if got := must(must(instance.Func("run")).Call(t.Context())); !slices.Equal(got, want) {
				t.Errorf("%s: got %v, want %v", call, got, want)
			}
		}
	}
}

func TestThreadsShareCodeAndMemory(t *testing.T) {
	const threads, rounds = 4, 20000
	memory := must(tamarack.NewSharedMemory(wasm.MemoryType{Limits: wasm.Limits{Min: 1, Max: 2, HasMax: true}}))
	defer memory.Close() //nolint:errcheck // always nil
	m := compile(t, `(import "host" "memory" (memory 1 2 shared))
		(func (export "count") (param i32)
		  (loop
		    (drop (i32.atomic.rmw8.add_u (i32.const 1) (i32.const 3)))
		    (drop (i32.atomic.rmw16.sub_u (i32.const 2) (i32.const 1)))
		    (drop (i32.atomic.rmw.add (i32.const 4) (i32.const 1)))
		    (drop (i64.atomic.rmw.add (i32.const 8) (i64.const 0x100000000)))
		    (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1))))))
		(func (export "read") (result i64 i64) (i64.atomic.load (i32.const 0)) (i64.atomic.load (i32.const 8)))`)
	host := map[string]tamarack.Extern{"memory": memory}
	var group sync.WaitGroup
	for range threads {
		count := must(instantiate(t, m, host).Func("count"))
		group.Go(func() { must(count.Call(t.Context(), rounds)) })
	}
	group.Wait()
	const n = threads * rounds
	want := []any{int64(n<<32 | -n&0xffff<<16 | 3*n&0xff<<8), int64(n << 32)}
	if got := must(must(instantiate(t, m, host).Func("read")).Call(t.Context())); !slices.Equal(got, want) {
		t.Errorf("got %#x, want %#x", got, want)
	}
}

func TestGuestSeesGrowthByAnotherThread(t *testing.T) {
	memory := must(tamarack.NewSharedMemory(wasm.MemoryType{Limits: wasm.Limits{Min: 1, Max: 2, HasMax: true}}))
	defer memory.Close() //nolint:errcheck // always nil
	m := compile(t, `(import "host" "memory" (memory 1 2 shared))
		(func (export "await") (result i32)
		  (i32.atomic.store (i32.const 4) (i32.const 1))
		  (loop (br_if 0 (i32.eqz (i32.load (i32.const 0)))))
		  (i32.store (i32.const 65536) (i32.const 7)) (i32.load (i32.const 65536)))
		(func (export "grow")
		  (loop (br_if 0 (i32.eqz (i32.atomic.load (i32.const 4)))))
		  (drop (memory.grow (i32.const 1))) (i32.atomic.store (i32.const 0) (i32.const 1)))`)
	host := map[string]tamarack.Extern{"memory": memory}
	await, grow := must(instantiate(t, m, host).Func("await")), must(instantiate(t, m, host).Func("grow"))
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { must(grow.Call(t.Context())) })
	if got, err := await.Call(t.Context()); err != nil || got[0] != int32(7) {
		t.Errorf("got %v, %v", got, err)
	}
}

func BenchmarkGuest(b *testing.B) {
	m := compile(b, `(memory 1)
		(func $fib (export "calls") (param i32) (result i32)
		  (drop (br_if 0 (local.get 0) (i32.lt_u (local.get 0) (i32.const 2))))
		  (i32.add (call $fib (i32.sub (local.get 0) (i32.const 1))) (call $fib (i32.sub (local.get 0) (i32.const 2)))))
		(func (export "loop") (param i32) (result i32) (local i32)
		  (loop
		    (i32.store (local.get 1) (local.tee 0 (i32.xor (i32.load (local.get 1)) (i32.mul (local.get 0) (i32.const 31)))))
		    (br_if 0 (i32.ne (local.tee 1 (i32.add (local.get 1) (i32.const 4))) (i32.const 65536))))
		  local.get 0)`)
	for _, export := range m.Exports() {
		run := must(tamarack.Func1[int32, int32](instantiate(b, m, nil), export.Name))
		b.Run(export.Name, func(b *testing.B) {
			for b.Loop() {
				must(run(b.Context(), 20))
			}
		})
	}
}
