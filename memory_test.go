package tamarack_test

import (
	"fmt"
	"io"
	"math/bits"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"
)

// accessors returns a module around a memory whose addresses have the given type.
func accessors(index, limits string) string {
	return strings.ReplaceAll(`(memory (export "m") ADDR `+limits+`)
		(func (export "grow") (param ADDR) (result ADDR) (memory.grow (local.get 0)))
		(func (export "size") (result ADDR) (memory.size))
		(func (export "load") (param ADDR) (result i32) (i32.load8_u (local.get 0)))
		(func (export "far") (param ADDR) (result i32) (i32.load8_u offset=0xffff_ffff (local.get 0)))
		(func (export "vector") (param ADDR) (v128.store (local.get 0) (v128.const i64x2 -1 -1)))`, "ADDR", index)
}

func TestGrowthDoesNotMoveMemory(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		in := r.instantiate(accessors("i32", "1 20"), nil)
		memory := must(in.Memory("m"))
		check(memory.UnsafeView(func(data []byte) error {
			r.equal(r.call(in, "grow", 9), int32(1))
			r.equal(must(memory.Grow(10)), uint64(10))
			data[5] = 42
			return nil
		}))
		r.equal(r.call(in, "load", 5), int32(42))
		r.equal(r.call(in, "grow", 1), int32(-1))
		r.equal(r.call(in, "grow", -1), int32(-1))
		r.is(errorOf(memory.Grow(1<<64-1)), tamarack.ErrOutOfMemory)
		r.equal(memory.Size(), uint64(20<<16))
	})
}

func TestAccessAtTheEnd(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		for _, source := range []string{accessors("i32", "1"), accessors("i64", "1"), accessors("i32", "100 (pagesize 1)")} {
			in := r.instantiate(source, nil)
			memory := must(in.Memory("m"))
			end := int(memory.Size())
			r.is(r.fail(in, "vector", end-15), tamarack.TrapMemoryOutOfBounds)
			r.is(errorOf(memory.WriteAt([]byte{1, 1}, int64(end-1))), tamarack.TrapMemoryOutOfBounds)
			r.is(errorOf(memory.WriteAt([]byte{1}, -1)), tamarack.TrapMemoryOutOfBounds)
			tail := make([]byte, 20)
			n, err := memory.ReadAt(tail, int64(end-16))
			r.equal([]any{n, err, slices.Max(tail)}, []any{16, io.EOF, byte(0)})
			r.call(in, "vector", end-16)
			r.equal(r.call(in, "load", end-1), int32(255))
			for _, address := range []int{end, -1} {
				r.is(r.fail(in, "load", address), tamarack.TrapMemoryOutOfBounds)
				r.is(r.fail(in, "far", address), tamarack.TrapMemoryOutOfBounds)
			}
		}
	})
}

func TestFourGigabytes(t *testing.T) {
	if bits.UintSize < 64 || runtime.GOARCH == "wasm" {
		t.Skip("skipped: needs a 64-bit address space")
	}
	eachBackend(t, tamarack.Config{Limits: tamarack.Limits{Memory: tamarack.NoLimit}}, func(r rig) {
		in := r.instantiate(accessors("i32", "65535"), nil)
		r.equal(r.call(in, "grow", 1), int32(65535))
		r.equal(r.call(in, "size"), int32(65536))
		r.equal(r.call(in, "grow", 1), int32(-1))
		r.call(in, "vector", -16)
		r.equal(r.call(in, "far", 0), int32(255))
		r.is(r.fail(in, "far", 1), tamarack.TrapMemoryOutOfBounds)
		check(in.Store().Close())

		in = r.instantiate(accessors("i64", "1"), nil)
		r.equal(r.call(in, "grow", 65536), int64(1))
		must(must(in.Memory("m")).WriteAt([]byte{9}, 1<<32))
		r.equal([]any{r.call(in, "far", 1), r.call(in, "load", 0)}, []any{int32(9), int32(0)})
		r.equal(r.call(in, "grow", int64(1)<<48), int64(-1))
	})
}

func TestNewInstancesSeeNoOldData(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		for round := range 6 {
			in := must(r.compile(accessors("i32", fmt.Sprint(round%3))).Instantiate(r.Context()))
			r.call(in, "grow", 1+round%2)
			check(must(in.Memory("m")).UnsafeView(func(data []byte) error {
				r.equal(slices.Max(data), byte(0))
				copy(data, strings.Repeat("canary!!", len(data)/8))
				return nil
			}))
			check(in.Close())
		}
	})
}

func TestCallerMemory(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		env := externs{"size": tamarack.HostFunc0(func(c *tamarack.Caller) (int32, error) { return int32(len(c.UnsafeMemory()) >> 16), nil })}
		s := r.store()
		for want, memories := range []string{``, `(memory 1) (memory 5)`, `(memory 5) (memory (export "memory") 2)`} {
			in := r.instantiateIn(s, `(import "env" "size" (func $size (result i32))) (table funcref (elem $size))
				(func (export "size") (result i32) (call_indirect (result i32) (i32.const 0)))`+memories, env)
			r.equal(r.call(in, "size"), int32(want))
		}
	})
}

func TestThreadsShareAMemory(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		memory := must(tamarack.NewSharedMemory(wasm.MemoryType{Limits: wasm.Limits{Min: 1, Max: 9, HasMax: true}}))
		const source = `(import "env" "m" (memory 1 9 shared))
			(func (export "wait") (param i64 i64) (result i32) (memory.atomic.wait64 (i32.const 8) (local.get 0) (local.get 1)))
			(func (export "notify") (result i32) (memory.atomic.notify (i32.const 8) (i32.const 1)))
			(func (export "work") (local $i i32) (drop (memory.grow (i32.const 1)))
				(loop (drop (i32.atomic.rmw.add (i32.const 0) (i32.const 1)))
					(br_if 0 (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 5000)))))
			(func (export "state") (result i32 i32) (i32.load (i32.const 0)) (memory.size))`
		main := r.instantiate(source, externs{"m": memory})
		r.equal(r.call(main, "wait", int64(1)<<32, -1), int32(1))
		r.equal(r.call(main, "wait", 0, 1000), int32(2))
		var wg sync.WaitGroup
		for range 4 {
			in := r.instantiate(source, externs{"m": memory})
			wg.Go(func() {
				r.equal(must(must(in.Func("wait")).Call(r.Context(), 0, -1)), []any{int32(0)})
				check(callIn(r.Context(), in, "work"))
				check(in.Store().Close())
			})
		}
		for woken := uint32(0); woken < 4; runtime.Gosched() {
			woken += uint32(r.call(main, "notify").(int32)) + memory.Notify(8, 1)
		}
		wg.Wait()
		check(memory.Close())
		check(memory.Close())
		r.equal(r.call(main, "state"), []any{int32(20000), int32(5)})
		r.is(errorOf(r.compile(source).Instantiate(r.Context(), externs{"m": memory}.imports())), tamarack.ErrClosed)
		check(main.Store().Close())
		r.equal(memory.Size(), uint64(0))
	})
}
