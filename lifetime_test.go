package tamarack_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
	"github.com/tamarack/tamarack/wasm"
)

// endless has exports that call env.started, and then never return.
const endless = `(import "env" "started" (func $started)) (memory 256 256 shared) (type $a (array i8))
	(func $tree (param i32) (if (local.get 0) (then
		(call $tree (i32.sub (local.get 0) (i32.const 1))) (call $tree (i32.sub (local.get 0) (i32.const 1))))))
	(func $ping (return_call $pong)) (func $pong (return_call $ping))
	(func (export "loop") (call $started) (loop (br 0)))
	(func (export "tree") (call $started) (call $tree (i32.const 80)))
	(func (export "tail") (call $started) (call $ping))
	(func (export "fill") (call $started) (loop (memory.fill (i32.const 0) (i32.const 1) (i32.const 0x100_0000)) (br 0)))
	(func (export "allocate") (call $started) (loop (drop (array.new_default $a (i32.const 9))) (br 0)))
	(func (export "wait") (call $started) (drop (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const -1))))`

// eachEndless runs each endless export until stop, on another goroutine, ends it.
func (r rig) eachEndless(want error, stop func(*tamarack.Instance, context.CancelFunc)) {
	m := r.compile(endless)
	for _, export := range m.Exports() {
		ctx, cancel := context.WithCancel(r.Context())
		started := tamarack.HostProc0(func(c *tamarack.Caller) error {
			in := c.Instance()
			time.AfterFunc(2*time.Millisecond, func() { stop(in, cancel) })
			return nil
		})
		in := must(m.Instantiate(ctx, externs{"started": started}.imports()))
		if err := callIn(ctx, in, export.Name); !errors.Is(err, want) {
			r.Errorf("%s: %v", export.Name, err)
		}
		cancel()
		check(in.Close())
	}
}

func TestCancellationStopsAnyGuest(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		r.eachEndless(context.Canceled, func(_ *tamarack.Instance, cancel context.CancelFunc) { cancel() })
	})
}

func TestCloseStopsAnyGuest(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		r.eachEndless(tamarack.ErrClosed, func(in *tamarack.Instance, _ context.CancelFunc) { check(in.Close()) })
	})
}

func TestSpinningGuestLetsGoCollect(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	eachBackend(t, tamarack.Config{}, func(r rig) {
		r.eachEndless(context.Canceled, func(_ *tamarack.Instance, cancel context.CancelFunc) {
			runtime.GC()
			cancel()
		})
	})
}

func TestBlockedHostFunctionIsTold(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		for _, want := range []error{context.Canceled, tamarack.ErrClosed} {
			ctx, cancel := context.WithCancel(r.Context())
			in := r.withHost(func(c *tamarack.Caller) error {
				check(c.Err())
				s := c.Store()
				if want == tamarack.ErrClosed {
					go func() { check(s.Close()) }()
				} else {
					go cancel()
				}
				select {
				case <-c.Done():
				case <-c.Closed():
				}
				return c.Err()
			})
			r.is(callIn(ctx, in, "run"), want)
			cancel()
		}
	})
}

func TestCloseRacingWithCallsFrees(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		m := r.compile(everything)
		for range 200 {
			in := must(m.Instantiate(r.Context()))
			f, memory := must(tamarack.Proc0(in, "f")), must(in.Memory("m"))
			go func() { check(in.Close()) }()
			var err error
			for err == nil {
				err = f(r.Context())
			}
			r.is(err, tamarack.ErrClosed)
			if memory.Size() != 0 {
				r.eventually("the memory is freed", func() bool { return memory.Size() == 0 })
			}
		}
	})
}

func TestDoneContextStartsNothing(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		in := r.withHost(func(*tamarack.Caller) error { return errors.New("ran") })
		ctx, cancel := context.WithTimeout(r.Context(), 0)
		defer cancel()
		r.is(callIn(ctx, in, "run"), context.DeadlineExceeded)
		r.is(must(tamarack.Proc0(in, "run"))(ctx), context.DeadlineExceeded)
		r.equal(r.call(in, "one"), int32(1))
	})
}

const everything = `(type $s (struct (field i32))) (memory (export "m") 1) (table (export "t") 1 funcref) (tag (export "e"))
	(global (export "g") anyref (struct.new_default $s)) (func (export "f"))`

func TestUseAfterClose(t *testing.T) {
	eachEngine(t, func(r rig) {
		ctx, m := r.Context(), r.compile(everything)
		in := must(m.Instantiate(ctx))
		typed, memory := must(tamarack.Proc0(in, "f")), must(in.Memory("m"))
		object := must(must(in.Global("g")).Get(ctx)).(*tamarack.Struct)
		check(memory.UnsafeView(func(data []byte) error {
			check(in.Close())
			data[0]++
			return in.Close()
		}))
		for _, err := range []error{
			typed(ctx), r.fail(in, "f"), errorOf(object.Get(ctx, 0)), must(in.Tag("e")).Throw(ctx),
			errorOf(must(in.Global("g")).Get(ctx)), errorOf(must(in.Table("t")).Get(ctx, 0)),
			errorOf(memory.ReadAt(make([]byte, 1), 0)), errorOf(memory.WriteAt([]byte{1}, 0)), errorOf(memory.Grow(1)),
			errorOf(in.Store().Instantiate(ctx, m)), errorOf(in.Store().Collect(ctx)),
		} {
			r.is(err, tamarack.ErrClosed)
		}
		r.equal(memory.Size(), uint64(0))
	})
}

func TestCloseFromHostFunction(t *testing.T) {
	eachEngine(t, func(r rig) {
		in := r.withHost(func(c *tamarack.Caller) error {
			check(c.Store().Close())
			c.UnsafeMemory()[0]++
			r.is(callIn(c.Context(), c.Instance(), "one"), tamarack.ErrClosed)
			return nil
		})
		r.is(r.fail(in, "run"), tamarack.ErrClosed)
	})
}

func reserved() uint64 {
	vmem.Trim()
	_, bytes := vmem.Usage()
	return bytes
}

func TestMappingsAreReleased(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		// Fewer than this may be a backend's code, or stacks that it keeps for reuse.
		const slack = 100 << 20
		m, failing := r.compile(everything), r.compile(`(memory 1) (func $f unreachable) (start $f)`)
		before := reserved()
		for range 3 {
			in := must(m.Instantiate(r.Context()))
			r.call(in, "f")
			check(in.Close())
			r.is(errorOf(failing.Instantiate(r.Context())), tamarack.TrapUnreachable)
			r.equal(reserved() < before+slack, true)
			runtime.KeepAlive(in)
		}
		for range 3 {
			// The host function and the instance refer to each other.
			var in *tamarack.Instance
			self := tamarack.HostProc0(func(*tamarack.Caller) error { return errorOf(in.Func("f")) })
			in = must(r.compile(`(func (export "self") (import "env" "self"))`+everything).Instantiate(r.Context(), externs{"self": self}.imports()))
			r.call(in, "f")
			r.call(in, "self")
		}
		r.eventually("forgotten instances are freed", func() bool { return reserved() < before+slack })
	})
}

func TestRunningOutOfAddressSpaceIsAnError(t *testing.T) {
	r := rig{T: t}
	var memories []*tamarack.Memory
	for {
		memory, err := tamarack.NewSharedMemory(wasm.MemoryType{Limits: wasm.Limits{Min: 1, Max: 1 << 20, HasMax: true, Is64: true}})
		if err != nil {
			r.is(err, tamarack.ErrOutOfMemory)
			break
		}
		memories = append(memories, memory)
	}
	r.equal(len(make([]byte, 32<<20)), 32<<20) // Go can still map memory
	for _, memory := range memories {
		check(memory.Close())
	}
	check(must(tamarack.NewSharedMemory(wasm.MemoryType{Limits: wasm.Limits{Max: 1, HasMax: true}})).Close())
}

func TestConcurrentCallsAreRefusedOrWhole(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		in := r.instantiate(`(global (export "n") (mut i32) (i32.const 0))
			(func (export "count") (global.set 0 (i32.add (global.get 0) (i32.const 1))))`, nil)
		count := must(tamarack.Proc0(in, "count"))
		var done atomic.Int32
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() {
				for range 20_000 {
					if err := count(r.Context()); err == nil {
						done.Add(1)
					} else if err != tamarack.ErrBusy {
						r.Error(err)
					}
				}
			})
		}
		wg.Wait()
		r.equal(must(must(in.Global("n")).Get(r.Context())), done.Load())
	})
}

// Each goroutine's modules have a type of their own at the index of a common one.
func TestModulesComeAndGoConcurrently(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		imports := externs{"seven": constant(7)}.imports()
		var wg sync.WaitGroup
		for _, field := range []string{"i32", "i64", "f32", "v128"} {
			wg.Go(func() {
				for range 10 {
					m := must(r.engine.Compile(r.Context(), fmt.Appendf(nil, `(type $own (struct (field %s))) (type $common (struct (field i32)))
						(import "env" "seven" (func $seven (result i32)))
						(func (export "f") (result i32) (i32.mul (call $seven) (ref.test (ref $common) (struct.new_default $own))))`, field)))
					in := must(m.Instantiate(r.Context(), imports))
					r.equal(must(must(tamarack.Func0[int32](in, "f"))(r.Context())) == 7, field == "i32")
					check(in.Close())
					runtime.GC()
				}
			})
		}
		wg.Wait()
	})
}
