package wasi_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasi"
	"github.com/tamarack/tamarack/wasm"
)

func function(t testing.TB, name string) wasi.Function {
	for _, f := range wasi.Functions() {
		if f.Name() == name {
			return f
		}
	}
	t.Fatalf("there is no function %s", name)
	return wasi.Function{}
}

func newSystem(t testing.TB, config wasi.Config) *wasi.System {
	system, err := wasi.New(config)
	must(t, err)
	t.Cleanup(func() { must(t, system.Close()) })
	return system
}

// wrapped instantiates echo.wat without the system's help. It calls before in each WASI call.
func wrapped(t *testing.T, engine *tamarack.Engine, system *wasi.System, before func(*tamarack.Caller)) *tamarack.Instance {
	imports := new(tamarack.Imports)
	for _, f := range wasi.Functions() {
		imports.Define("wasi_snapshot_preview1", f.Name(), tamarack.NewRawHostFunc(f.Type(), func(c *tamarack.Caller, slots []uint64) error {
			before(c)
			return system.Call(c, f, slots)
		}))
	}
	store := engine.NewStore()
	t.Cleanup(func() { must(t, store.Close()) })
	instance, err := store.Instantiate(t.Context(), compileFile(t, engine, "testdata/echo.wat"), imports)
	must(t, err)
	return instance
}

func TestCallFromAHostFunction(t *testing.T) {
	eachBackend(t, func(t *testing.T, engine *tamarack.Engine) {
		var stdout bytes.Buffer
		system := newSystem(t, wasi.Config{Stdout: &stdout})
		var kept *tamarack.Caller
		instance := wrapped(t, engine, system, func(c *tamarack.Caller) { kept = c })
		write := export(t, instance, "write")
		for fd, want := range map[int32]int32{1: 0, 9: errBadDescriptor} {
			results, err := write.Call(t.Context(), fd)
			if err != nil || results[0] != want {
				t.Errorf("writing to %d gave %v and %v, want %d", fd, results, err, want)
			}
		}
		if stdout.String() != "hello\n" {
			t.Errorf("the output is %q", &stdout)
		}
		if err := system.Call(kept, function(t, "fd_write"), []uint64{1, 16, 2, 0}); !errors.Is(err, tamarack.ErrReturned) {
			t.Errorf("a Caller that has returned gave %v", err)
		}
		must(t, system.Close())
		if _, err := write.Call(t.Context(), int32(1)); !errors.Is(err, tamarack.ErrClosed) {
			t.Errorf("a closed system gave %v", err)
		}
	})
}

func TestCallAllocatesNothing(t *testing.T) {
	instance := wrapped(t, defaultEngine(t), newSystem(t, wasi.Config{}), func(*tamarack.Caller) {})
	clock := export(t, instance, "time")
	slots := make([]uint64, 1)
	if n := testing.AllocsPerRun(200, func() { must(t, clock.CallRaw(t.Context(), slots)) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

// A driver makes a guest's calls from Go.
type driver struct {
	*testing.T
	system *wasi.System
	memory *tamarack.Memory
	free   int
}

// The errnos that the tests expect.
const (
	errBadDescriptor = 8
	errFault         = 21
	errInvalid       = 28
	errNoEntry       = 44
	errNoFunction    = 52
	errNotDirectory  = 54
	errNotPermitted  = 63
	errReadOnly      = 69
	errNoSeek        = 70
	errCrossDevice   = 75
)

// resultAt is where a driver has results written.
const resultAt = 0

func newDriver(t *testing.T, config wasi.Config) *driver {
	memory, err := tamarack.NewSharedMemory(wasm.MemoryType{Limits: wasm.Limits{Min: 1, Max: 1, HasMax: true}})
	must(t, err)
	t.Cleanup(func() { must(t, memory.Close()) })
	return &driver{t, newSystem(t, config), memory, 256}
}

func (d *driver) put(data string) int {
	must(d, tamarack.WriteString(d.memory, d.free, data))
	d.free += len(data)
	return d.free - len(data)
}

// A buffer is passed as an array of one iovec.
type buffer string

// slots passes a string as its address and length.
func (d *driver) slots(args ...any) (slots []uint64) {
	for _, arg := range args {
		switch arg := arg.(type) {
		case int:
			slots = append(slots, uint64(arg))
		case string:
			slots = append(slots, uint64(d.put(arg)), uint64(len(arg)))
		case buffer:
			iovec := d.put("12345678")
			must(d, tamarack.WriteValue(d.memory, iovec, [2]int32{int32(d.put(string(arg))), int32(len(arg))}))
			slots = append(slots, uint64(iovec), 1)
		}
	}
	return append(slots, 0)
}

// want makes a call, checks its errno and returns its 32-bit result.
func (d *driver) want(errno int, name string, args ...any) int {
	d.Helper()
	slots := d.slots(args...)
	must(d, d.system.CallWithMemory(d.Context(), d.memory, function(d, name), slots))
	if slots[0] != uint64(errno) {
		d.Errorf("%s%v gave errno %d, want %d", name, args, slots[0], errno)
	}
	result, err := tamarack.ReadValue[int32](d.memory, resultAt)
	must(d, err)
	return int(result)
}

func (d *driver) wantRead(want string, fd int) {
	d.Helper()
	const size = 64
	n := d.want(0, "fd_read", fd, buffer(make([]byte, size)), resultAt)
	if got, _ := tamarack.ReadString(d.memory, d.free-size, n); got != want {
		d.Errorf("read %q, want %q", got, want)
	}
}

// sleepFor returns the arguments of a poll_oneoff that waits for the monotonic clock.
func (d *driver) sleepFor(length time.Duration) []any {
	subscription := d.put(strings.Repeat("\x00", 48))
	must(d, tamarack.WriteValue(d.memory, subscription+16, [2]int64{1, int64(length)}))
	return []any{subscription, 64, 1, resultAt}
}

func TestCallWithMemory(t *testing.T) {
	d := newDriver(t, wasi.Config{Args: []string{"a", "b"}})
	if count := d.want(0, "args_sizes_get", resultAt, 4); count != 2 {
		t.Errorf("there are %d arguments", count)
	}
	slots := []uint64{0, 4}
	must(t, d.system.CallWithMemory(t.Context(), nil, function(t, "args_sizes_get"), slots))
	if slots[0] != errFault {
		t.Errorf("without a memory the errno is %d", slots[0])
	}
	if code := exitCode(t, d.system.CallWithMemory(t.Context(), nil, function(t, "proc_exit"), []uint64{7})); code != 7 {
		t.Errorf("the exit code is %d", code)
	}
	for want, f := range map[string]wasi.Function{"fd_write needs 4 slots": function(t, "fd_write"), "does not come from Functions": {}} {
		if err := d.system.CallWithMemory(t.Context(), d.memory, f, slots); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := d.system.CallWithMemory(ctx, d.memory, function(t, "poll_oneoff"), d.slots(d.sleepFor(time.Hour)...))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled sleep gave %v", err)
	}
}

func TestClockAndSchedulerHooks(t *testing.T) {
	var slept time.Duration
	yields := 0
	d := newDriver(t, wasi.Config{
		WallResolution:      time.Millisecond,
		MonotonicResolution: time.Microsecond,
		Sleep:               func(length time.Duration) { slept += length },
		Yield:               func() { yields++ },
	})
	wall := d.want(0, "clock_res_get", 0, resultAt)
	monotonic := d.want(0, "clock_res_get", 1, resultAt)
	if wall != 1e6 || monotonic != 1e3 {
		t.Errorf("the resolutions are %d and %d", wall, monotonic)
	}
	events := d.want(0, "poll_oneoff", d.sleepFor(time.Hour)...)
	d.want(0, "sched_yield")
	if events != 1 || slept != time.Hour || yields != 1 {
		t.Errorf("%d events, after sleeping for %v and yielding %d times", events, slept, yields)
	}
}

func TestDirectStdinNeverGivesEAGAIN(t *testing.T) {
	text := strings.NewReader("input")
	d := newDriver(t, wasi.Config{Stdin: readerFunc(text.Read), DirectStdin: true})
	const nonblock = 4
	d.want(0, "fd_fdstat_set_flags", 0, nonblock)
	d.wantRead("input", 0)
	d.wantRead("", 0)
}

func TestAbandonDoesNotWait(t *testing.T) {
	entered, release := make(chan struct{}), make(chan struct{})
	d := newDriver(t, wasi.Config{DirectStdin: true, Stdin: readerFunc(func([]byte) (int, error) {
		close(entered)
		<-release
		return 0, io.EOF
	})})
	read, slots := function(t, "fd_read"), d.slots(0, buffer("...."), resultAt)
	done := make(chan error)
	go func() { done <- d.system.CallWithMemory(t.Context(), d.memory, read, slots) }()
	<-entered
	must(t, d.system.Abandon())
	close(release)
	must(t, <-done)
	if err := d.system.CallWithMemory(t.Context(), d.memory, read, slots); !errors.Is(err, tamarack.ErrClosed) {
		t.Errorf("a later call gave %v", err)
	}
}
