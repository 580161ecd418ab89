package native_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/testing/mode"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

// neighbours are things that a process may do with signals before or after it first
// loads a guest.
var neighbours = map[string]func(t *testing.T, load func()){
	"alone":        func(_ *testing.T, load func()) { load() },
	"ignore first": func(_ *testing.T, load func()) { signal.Ignore(); load() },
	"ignore":       func(_ *testing.T, load func()) { load(); signal.Ignore() },
	"notify":       func(_ *testing.T, load func()) { load(); signal.Notify(make(chan os.Signal, 1)) },
	"ignore, notify and reset": func(_ *testing.T, load func()) {
		load()
		signal.Ignore()
		signal.Notify(make(chan os.Signal, 1))
		signal.Reset()
	},
	"profiled": func(t *testing.T, load func()) {
		load()
		check(pprof.StartCPUProfile(io.Discard))
		check(trace.Start(io.Discard))
		t.Cleanup(func() { trace.Stop(); pprof.StopCPUProfile() })
	},
}

const neighbourVariable = "TAMARACK_TEST_NEIGHBOUR"

func TestInOtherProcesses(t *testing.T) {
	if name := os.Getenv(neighbourVariable); name != "" {
		neighbours[name](t, func() { start(t, `(func)`, nil) })
		for _, guest := range endless[:4] {
			for _, way := range ways {
				if _, err := stopGuest(endlessModule(guest.body), 1, time.Millisecond, way.stop); !errors.Is(err, way.want) {
					t.Errorf("%s: got error %v, want %v", guest.name, err, way.want)
				}
			}
		}
		wantTrap(t, errorOf(call(t.Context(), start(t, `(memory 0) (func (export "f") (drop (i32.load (i32.const 0))))`, nil), "f")), tamarack.TrapMemoryOutOfBounds)
		TestSpinningGuestsStallNothing(t)
		return
	}
	const one, off = "GOMAXPROCS=1", "GODEBUG=asyncpreemptoff=1"
	for name := range neighbours {
		all := []string{"GOMAXPROCS=2", one}
		if name == "alone" || name == "profiled" {
			all = append(all, "GOMAXPROCS=2 "+off, one+" "+off)
		}
		for _, settings := range all {
			t.Run(name+"/"+settings, func(t *testing.T) {
				t.Parallel()
				ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
				defer cancel()
				child := testenv.Self(ctx, t, "-test.run=^TestInOtherProcesses$")
				child.Env = append(append(os.Environ(), neighbourVariable+"="+name), strings.Fields(settings)...)
				output, err := child.CombinedOutput()
				if err != nil || !bytes.Contains(output, []byte("PASS")) {
					t.Errorf("%v: %s", err, output)
				}
			})
		}
	}
}

func TestGoStillSeesItsOwnFaults(t *testing.T) {
	mode.Need(t, mode.Guarded)
	in := start(t, `(import "env" "f" (func $f)) (func (export "run") (call $f))`, externs{"f": tamarack.HostProc0(func(*tamarack.Caller) error {
		var nowhere *error
		return *nowhere
	})})
	defer func() {
		if _, ok := errors.AsType[runtime.Error](recover().(error)); !ok {
			t.Error("a nil pointer in a host function is no runtime.Error")
		}
	}()
	must(call(t.Context(), in, "run"))
}

func TestMonitorSparesHostFunctions(t *testing.T) {
	mode.Need(t, mode.Guarded)
	const calls = 10
	interrupted := 0
	in := start(t, `(import "env" "f" (func $f)) (func (export "run") (call $f))`, externs{"f": tamarack.HostProc0(func(*tamarack.Caller) error {
		if unix.Nanosleep(&unix.Timespec{Nsec: 3e6}, nil) != nil {
			interrupted++
		}
		return nil
	})})
	for range calls {
		must(call(t.Context(), in, "run"))
	}
	// Go's own signals, and a tick, may hit a few.
	if interrupted > calls/2 {
		t.Errorf("%d of %d sleeps were interrupted", interrupted, calls)
	}
}

func TestNothingIsWritableAndExecutable(t *testing.T) {
	holdBackground(t)
	both := regexp.MustCompile(`(?m)^\S+ .wx.*|^\S+ .w.*memfd:tamarack.*`)
	var loading sync.WaitGroup
	for _, lazy := range []bool{false, true} {
		loading.Go(func() {
			for range 50 {
				must(call(t.Context(), instantiate(t, compile(tamarack.Config{Lazy: lazy}, `(func (export "run"))`), nil), "run"))
			}
		})
	}
	for i := range 20 {
		if i == 19 {
			loading.Wait()
		}
		if found := both.Find(must(os.ReadFile("/proc/self/maps"))); found != nil {
			t.Errorf("code can be written through %s", found)
		}
	}
}
