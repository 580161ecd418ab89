package native_test

import (
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/testing/mode"
	"github.com/tamarack/tamarack/wasi"
)

// Each of these never ends, or not for hours.
var endless = []struct{ name, body string }{
	{"loop", `(loop (br 0))`},
	{"recursion", `(call $tree (i32.const 60))`},
	{"tail calls", `(call $ping)`},
	{"host calls", `(loop (call $nothing) (br 0))`},
	{"throws", `(loop (block $caught (try_table (catch_all $caught) (call $throw))) (br 0))`},
	{"allocation", `(loop (global.set $array (array.new_default $bytes (i32.const 8))) (br 0))`},
	{"memory.fill", `(loop (memory.fill (i32.const 0) (i32.const 1) (i32.const 0x400_0000)) (br 0))`},
	{"memory.copy", `(loop (memory.copy (i32.const 1) (i32.const 0) (i32.const 0x3ff_0000)) (br 0))`},
	{"table.grow", `(drop (table.grow (ref.func $ping) (i32.const 9_000_000))) (loop (br 0))`},
	{"table.fill", `(drop (table.grow (ref.null func) (i32.const 9_000_000))) (call $started)
		(loop (table.fill (i32.const 0) (ref.func $ping) (table.size)) (table.copy (i32.const 1) (i32.const 0) (i32.const 8_000_000)) (br 0))`},
	{"array.new", `(loop (global.set $array (array.new $bytes (i32.const 1) (i32.const 0x400_0000))) (global.set $array (ref.null $bytes)) (br 0))`},
	{"array.fill", `(global.set $array (array.new_default $bytes (i32.const 0x400_0000))) (call $started)
		(loop (array.fill $bytes (global.get $array) (i32.const 0) (i32.const 1) (i32.const 0x400_0000))
			(array.copy $bytes $bytes (global.get $array) (i32.const 1) (global.get $array) (i32.const 0) (i32.const 0x3ff_0000)) (br 0))`},
	{"atomic.wait", `(drop (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const -1)))`},
	{"sleep", `(i64.store (i32.const 24) (i64.const 0x1000_0000_0000)) (i32.store (i32.const 16) (i32.const 1))
		(drop (call $poll (i32.const 0) (i32.const 100) (i32.const 1) (i32.const 200)))`},
	{"read", `(i64.store (i32.const 0) (i64.const 0x1_0000_0100)) (drop (call $read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 200)))`},
	{"nested", `(call $nest)`},
	{"after a nested call", `(call $tree (i32.const 20)) (call $visit) (call $started) (loop (br 0))`},
}

func endlessModule(body string) *tamarack.Module {
	return compile(tamarack.Config{}, `
		(import "env" "started" (func $started)) (import "env" "nothing" (func $nothing))
		(import "env" "nest" (func $nest)) (import "env" "visit" (func $visit))
		(import "wasi_snapshot_preview1" "poll_oneoff" (func $poll (param i32 i32 i32 i32) (result i32)))
		(import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
		(type $bytes (array (mut i8))) (global $array (mut (ref null $bytes)) (ref.null $bytes))
		(memory (export "memory") 1024 1024 shared) (table 0 funcref) (tag $tag) (elem declare func $ping)
		(func $throw (throw $tag)`+bulky+`)
		(func $ping (return_call $pong)) (func $pong (return_call $ping))
		(func $tree (param $n i32) (if (local.get $n) (then
			(call $tree (i32.sub (local.get $n) (i32.const 1))) (call $tree (i32.sub (local.get $n) (i32.const 1))))))
		(func (export "spin") (loop (br 0)))
		(func (export "work") (call $tree (i32.const 20)))
		(func $run (export "run") (call $started)`+body+`)`)
}

// stopGuest runs an endless module, and calls stop some time after it last called
// started. It returns how long the guest went on, and its error.
func stopGuest(m *tamarack.Module, starts int, delay time.Duration, stop func(context.CancelFunc, *tamarack.Store)) (time.Duration, error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	stdin, feed := io.Pipe()
	system, s := must(wasi.New(wasi.Config{Stdin: stdin})), m.Engine().NewStore()
	// The memory is kept, so that the time to unmap it does not count.
	var keep *tamarack.Store
	defer func() { check(errors.Join(feed.Close(), system.Close(), s.Close(), keep.Close())) }()
	stopped := make(chan time.Time, 1)
	in := must(system.Instantiate(ctx, s, m, externs{
		"started": tamarack.HostProc0(func(*tamarack.Caller) error {
			starts--
			if starts == 0 {
				time.AfterFunc(delay, func() { stopped <- time.Now(); stop(cancel, s) })
			}
			return nil
		}),
		"nothing": tamarack.HostProc0(func(*tamarack.Caller) error { return nil }),
		"nest":    tamarack.HostProc0(func(c *tamarack.Caller) error { return errorOf(call(c.Context(), c.Instance(), "spin")) }),
		"visit": tamarack.HostProc0(func(c *tamarack.Caller) error {
			return errorOf(call(context.WithoutCancel(c.Context()), c.Instance(), "work"))
		}),
	}.imports()))
	keep = m.Engine().NewStore()
	must(keep.Instantiate(ctx, must(m.Engine().Compile(ctx, []byte(`(import "env" "memory" (memory 1024 1024 shared))`))), externs{"memory": must(in.Memory("memory"))}.imports()))
	err := must(tamarack.Proc0(in, "run"))(ctx)
	return time.Since(<-stopped), err
}

var ways = []struct {
	name string
	stop func(context.CancelFunc, *tamarack.Store)
	want error
}{
	{"cancel", func(cancel context.CancelFunc, _ *tamarack.Store) { cancel() }, context.Canceled},
	{"close", func(_ context.CancelFunc, s *tamarack.Store) { check(s.Close()) }, tamarack.ErrClosed},
}

func starts(body string) int { return 1 + strings.Count(body, "$started") }

func TestEveryGuestStops(t *testing.T) {
	for _, guest := range endless {
		m := endlessModule(guest.body)
		for i, way := range ways {
			t.Run(guest.name+"/"+way.name, func(t *testing.T) {
				_, err := stopGuest(m, starts(guest.body), time.Duration(i)*3*time.Millisecond, way.stop)
				stop, ok := errors.AsType[*tamarack.StopError](err)
				if !ok || !errors.Is(err, way.want) {
					t.Fatalf("got error %v, want %v", err, way.want)
				}
				if guest.name != "tail calls" && !slices.Contains(names(stop.Stack), "run") {
					t.Errorf("the stack lacks its outermost frame: %v", err)
				}
			})
		}
	}
}

func TestStoppedGrowthLeavesTheTable(t *testing.T) {
	const step = 9_000_000
	ctx, cancel := context.WithCancel(t.Context())
	in := instantiate(t, compile(tamarack.Config{Limits: tamarack.Limits{TableElements: step + 1}}, `
		(import "env" "started" (func $started)) (table 1 funcref) (elem declare func $started)
		(func (export "size") (result i32) (table.size))
		(func (export "grow") (param i32) (result i32) (call $started) (table.grow (ref.func $started) (local.get 0)))`),
		externs{"started": tamarack.HostProc0(func(*tamarack.Caller) error { time.AfterFunc(100*time.Microsecond, cancel); return nil })})
	_, err := call(ctx, in, "grow", step)
	size := must(call(t.Context(), in, "size"))[0].(int32)
	if size != 1+step && (size != 1 || !errors.Is(err, context.Canceled)) {
		t.Fatalf("the table has %d elements after %v", size, err)
	}
	if old := must(call(t.Context(), in, "grow", 1+step-size))[0]; old != size {
		t.Errorf("growing up to the limit gives %d, want %d", old, size)
	}
}

// BenchmarkStop reports the time from cancelling or closing until the call returns, for
// a call that has just started and for an older one.
func BenchmarkStop(b *testing.B) {
	for _, guest := range endless {
		m := endlessModule(guest.body)
		b.Run(guest.name, func(b *testing.B) {
			var took []time.Duration
			for i := 0; b.Loop(); i++ {
				d, _ := stopGuest(m, starts(guest.body), time.Duration(i/2%2)*3*time.Millisecond, ways[i%2].stop)
				took = append(took, d)
			}
			reportSpread(b, took)
		})
	}
}

func reportSpread(b *testing.B, took []time.Duration) {
	slices.Sort(took)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(took[len(took)/2].Microseconds()), "median-µs")
	b.ReportMetric(float64(took[len(took)*9/10].Microseconds()), "p90-µs")
}

// spin keeps guests in a loop until the test ends.
func spin(t testing.TB, guests int) {
	m := compile(tamarack.Config{}, `(import "env" "started" (func $started)) (func (export "run") (call $started) (loop (br 0)))`)
	var started, ended sync.WaitGroup
	started.Add(guests)
	for range guests {
		in := instantiate(t, m, externs{"started": tamarack.HostProc0(func(*tamarack.Caller) error { started.Done(); return nil })})
		ended.Go(func() {
			if _, err := call(t.Context(), in, "run"); !errors.Is(err, context.Canceled) {
				t.Errorf("a spinning guest ended with %v", err)
			}
		})
	}
	t.Cleanup(ended.Wait)
	started.Wait()
}

// Its failure is a hang.
func TestSpinningGuestsStallNothing(t *testing.T) {
	spin(t, runtime.GOMAXPROCS(0)+1)
	runtime.GC()
	time.Sleep(time.Millisecond)
	if all := make([]byte, 1<<20); !strings.Contains(string(all[:runtime.Stack(all, true)]), "native_test.spin") {
		t.Error("a dump of all goroutines does not get past the guests")
	}
}

func BenchmarkCollectBesideGuest(b *testing.B) {
	spin(b, 1)
	var took []time.Duration
	for b.Loop() {
		began := time.Now()
		runtime.GC()
		took = append(took, time.Since(began))
	}
	reportSpread(b, took)
}

func TestOldContextStopsNoLaterCall(t *testing.T) {
	in := instantiate(t, compile(tamarack.Config{}, `(func (export "count") (param $n i32) (result i32)
		(loop (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1))))) (i32.const 7))`), nil)
	count := must(tamarack.Func1[int32, int32](in, "count"))
	for range 5 {
		old, cancel := context.WithCancel(t.Context())
		must(count(old, 10_000_000))
		time.AfterFunc(time.Millisecond, cancel)
		if got, err := count(t.Context(), 10_000_000); got != 7 || err != nil {
			t.Fatalf("got %d, %v", got, err)
		}
	}
	eventually(t, "the monitor ends", func() bool { return !monitorRuns() })
}

// The monitor must not wait for a bubble's clock, which stops when the test returns.
func TestUnderSynctest(t *testing.T) {
	m := compile(tamarack.Config{}, `(func (export "one") (result i32) (i32.const 1))`)
	eventually(t, "the monitor ends", func() bool { return !monitorRuns() })
	synctest.Test(t, func(t *testing.T) {
		if got := must(call(t.Context(), instantiate(t, m, nil), "one")); got[0] != int32(1) {
			t.Errorf("got %v", got)
		}
	})
}

func TestEndedThreadsLoseTheirTimers(t *testing.T) {
	mode.Need(t, mode.Guarded)
	in := start(t, `(func (export "run"))`, nil)
	const threads = 100
	before := timedThreads()
	for range threads {
		var ended sync.WaitGroup
		ended.Go(func() {
			runtime.LockOSThread() // for good, so the thread ends with the goroutine
			must(call(t.Context(), in, "run"))
		})
		ended.Wait()
	}
	if after := timedThreads(); after > before+threads/2 {
		t.Errorf("%d threads had timers before, and %d after", before, after)
	}
}
