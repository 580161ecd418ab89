package profile_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/testing/mode"
	"github.com/tamarack/tamarack/profile"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// Each export runs until it is cancelled. $mix and $stir are small enough to be inlined,
// and touch no memory.
const guest = `(import "env" "burn" (func $burn)) (import "env" "nap" (func $nap)) (import "env" "nest" (func $nest))
	(global $x (mut f64) (f64.const 2))
	(func $mix (param f64) (result f64) (f64.sqrt (f64.add (f64.sqrt (local.get 0)) (f64.const 3))))
	(func $stir (param f64) (result f64) (f64.div (f64.const 7) (f64.div (f64.const 3) (local.get 0))))
	(func $compute (export "compute") (local $x f64) (local.set $x (global.get $x))
		(loop (br_if 0 (f64.gt (local.tee $x (call $stir (call $mix (local.get $x)))) (f64.const 0)))))
	(func $hosted (export "hosted") (loop (call $burn) (call $nap) (br 0)))
	(func $nested (export "nested") (call $nest))`

type rig struct {
	engine *tamarack.Engine
	module *tamarack.Module
}

func newRig(t *testing.T) rig {
	engine := mode.Guarded.Engine(t, tamarack.Config{})
	stop, err := engine.Sample(func(tamarack.Sample) {})
	if err != nil {
		t.Skip("skipped:", err)
	}
	stop()
	return rig{engine, must(engine.Compile(t.Context(), []byte(guest)))}
}

// burst is how long the host functions work or wait. Linux looks at a thread's timers only when
// its own tick finds that running, and a busy machine can start each shorter burst just after one.
const burst = 12 * time.Millisecond

// run runs an export until stop is called.
func (r rig) run(t *testing.T, name string) (stop func()) {
	var imports tamarack.Imports
	imports.Define("env", "burn", tamarack.HostProc0(func(*tamarack.Caller) error {
		for began := time.Now(); time.Since(began) < burst; {
		}
		return nil
	}))
	imports.Define("env", "nap", tamarack.HostProc0(func(*tamarack.Caller) error { time.Sleep(burst); return nil }))
	imports.Define("env", "nest", tamarack.HostProc0(func(c *tamarack.Caller) error {
		return must(tamarack.Proc0(c.Instance(), "compute"))(c.Context())
	}))
	in := must(r.module.Instantiate(t.Context(), &imports))
	var running sync.WaitGroup
	running.Go(func() {
		if err := must(tamarack.Proc0(in, name))(t.Context()); !errors.Is(err, tamarack.ErrClosed) {
			t.Errorf("%s ended with %v", name, err)
		}
	})
	return func() { check(in.Close()); running.Wait() }
}

// record counts samples by their stack, until there are enough, and some of each of
// want. One call of the guest outlasts all recordings.
func (r rig) record(t *testing.T, name string, want ...string) (counts map[string]int64, total int64) {
	defer r.run(t, name)()
	counts = map[string]int64{}
	for began := time.Now(); total < 30 || slices.ContainsFunc(want, func(stack string) bool { return counts[stack] == 0 }); {
		if time.Since(began) > time.Minute {
			t.Fatalf("got samples of %v, want some of each of %q", counts, want)
		}
		recording := must(profile.Start(r.engine))
		time.Sleep(100 * time.Millisecond)
		var file bytes.Buffer
		check(recording.Stop(&file))
		for _, sample := range must(pprof.Parse(&file)).Sample {
			var stack []string
			for _, location := range sample.Location {
				stack = append(stack, location.Line[0].Function.Name)
			}
			counts[strings.Join(stack, " ")] += sample.Value[0]
			total += sample.Value[0]
		}
	}
	return counts, total
}

func TestInlinedFunctionsHaveTheirOwnTime(t *testing.T) {
	newRig(t).record(t, "compute", "mix compute", "stir compute")
}

func TestNestedCallsKeepTheirCallers(t *testing.T) {
	newRig(t).record(t, "nested", "mix compute nested")
}

func TestHostFunctionsAreChargedForWorkButNotForWaiting(t *testing.T) {
	if counts, total := newRig(t).record(t, "hosted", "env.burn hosted"); counts["env.burn hosted"] < total*2/3 {
		t.Errorf("got samples of %v", counts)
	}
}

func TestStartSaysWhyItCannot(t *testing.T) {
	_, err := profile.Start(must(tamarack.NewEngine(tamarack.Config{Backend: tamarack.Interpreter})))
	if err == nil || !strings.Contains(err.Error(), "needs the native backend") {
		t.Errorf("on the interpreter, got error %v", err)
	}
	engine := newRig(t).engine
	first := must(profile.Start(engine))
	if _, err := profile.Start(engine); err == nil {
		t.Error("two recordings run at once")
	}
	check(first.Stop(io.Discard))
	check(must(profile.Start(engine)).Stop(io.Discard))
}
