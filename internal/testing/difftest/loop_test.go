package difftest

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/testing/loopgen"
	"github.com/tamarack/tamarack/internal/testing/mode"
)

var loops = flag.Uint64("loops", 1200, "how many random modules of array loops to run")

// ampleFuel is more than any call of a generated loop needs.
const ampleFuel = 1 << 30

func TestLoopsAgreeWithInterpreter(t *testing.T) {
	mode.Need(t, mode.Checked)
	oracle := mode.Interpreter.Engine(t, tamarack.Config{Fuel: ampleFuel})
	engines := map[bool][]*tamarack.Engine{}
	for _, check := range []bool{false, true} {
		engines[check] = loopEngines(t, check)
	}
	var counts loopCounts
	for seed := *first; seed < *first+*loops; seed++ {
		m := loopgen.Generate(seed)
		err := compareLoops(t, m, oracle, engines[checks(seed)], &counts)
		if err == nil {
			continue
		}
		t.Errorf("seed %d: %v\n%s", seed, err, m.Text)
		if *onFailure != "continue" {
			return
		}
	}
	t.Logf("ran %d modules from seed %d on; %d of %d calls trap", *loops, *first, counts.traps, counts.calls)
	if *loops >= 100 && (counts.traps == 0 || counts.traps > counts.calls/3) {
		t.Error("some calls should trap, and most should not")
	}
}

// The comparison is only worth something if a wrong operator shows in what a loop does.
func TestLoopsShowWhatTheyDo(t *testing.T) {
	engine := mode.Interpreter.Engine(t, tamarack.Config{})
	var changed, noticed int
	for seed := range uint64(300) {
		m := loopgen.Generate(seed)
		wrong := strings.ReplaceAll(m.Text, "(i32.xor ", "(i32.or ")
		if wrong == m.Text {
			continue
		}
		changed++
		var runs []*loopRun
		for _, text := range []string{m.Text, wrong} {
			r := &loopRun{store: engine.NewStore(), module: encoded(t, text), contents: m.Memory}
			if err := r.start(t.Context()); err != nil {
				t.Fatal(err)
			}
			runs = append(runs, r)
		}
		differs := func(args []any) bool { return compareLoopCall(t.Context(), runs[0], runs[1:], args, ampleFuel) != nil }
		if slices.ContainsFunc(m.Calls, differs) {
			noticed++
		}
		_, _ = runs[0].store.Close(), runs[1].store.Close()
	}
	t.Logf("%d of %d changes are noticed", noticed, changed)
	if noticed <= changed/2 || noticed == changed {
		t.Fail()
	}
}

func encoded(t *testing.T, text string) []byte {
	parsed, err := wat.Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return binary.Encode(parsed)
}

// loopEngines returns native engines: in the default mode, with fuel, and checked.
func loopEngines(t *testing.T, check bool) []*tamarack.Engine {
	best := mode.Default(t)
	engines := []*tamarack.Engine{
		best.Engine(t, tamarack.Config{CheckCompiler: check}),
		best.Engine(t, tamarack.Config{CheckCompiler: check, Fuel: ampleFuel}),
	}
	if best != mode.Checked {
		engines = append(engines, mode.Checked.Engine(t, tamarack.Config{CheckCompiler: check}))
	}
	return engines
}

type loopCounts struct{ calls, traps int }

// compareLoops returns the first difference between the oracle and another engine on a module.
func compareLoops(t *testing.T, m loopgen.Module, oracle *tamarack.Engine, engines []*tamarack.Engine, counts *loopCounts) (err error) {
	ctx, cancel := context.WithTimeout(t.Context(), 3*patience)
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if *lastFile != "" {
		if err := os.WriteFile(*lastFile, []byte(m.Text), 0o666); err != nil {
			return err
		}
	}
	module := encoded(t, m.Text)
	var runs []*loopRun
	for _, engine := range append([]*tamarack.Engine{oracle}, engines...) {
		r := &loopRun{store: engine.NewStore(), module: module, contents: m.Memory}
		defer r.store.Close()
		if err := r.start(ctx); err != nil {
			return fmt.Errorf("%v: %w", r, err)
		}
		runs = append(runs, r)
	}
	reference, subjects := runs[0], runs[1:]
	for k, args := range m.Calls {
		if err := compareLoopCall(ctx, reference, subjects, args, ampleFuel); err != nil {
			return err
		}
		if errors.Is(reference.outcome.Err, tamarack.TrapOutOfFuel) {
			return fmt.Errorf("the loop does not end with arguments %v", args)
		}
		counts.calls++
		if reference.outcome.Err != nil {
			counts.traps++
		}
		// Repeat some calls with so little fuel that it runs out on the way.
		if k%6 == 0 {
			used := ampleFuel - reference.fuelLeft
			if err := compareLoopCall(ctx, reference, subjects, args, used*uint64(k+3)/16); err != nil {
				return err
			}
		}
	}
	return nil
}

func compareLoopCall(ctx context.Context, reference *loopRun, subjects []*loopRun, args []any, fuel uint64) error {
	if err := reference.call(ctx, args, fuel); err != nil {
		return fmt.Errorf("%v, arguments %v: %w", reference, args, err)
	}
	for _, r := range subjects {
		if fuel != ampleFuel && !r.hasFuel() {
			continue
		}
		err := r.call(ctx, args, fuel)
		if err == nil {
			err = r.differs(reference)
		}
		if err != nil {
			return fmt.Errorf("%v, arguments %v, fuel %d: %w", r, args, fuel, err)
		}
	}
	return nil
}

// A loopRun is an instance of a generated module, and what its latest call did.
type loopRun struct {
	store    *tamarack.Store
	module   []byte
	contents []byte // of the memory before each call
	function *tamarack.Func
	memory   *tamarack.Memory

	outcome  Event
	fuelLeft uint64
}

func (r *loopRun) hasFuel() bool { return r.store.Engine().Config().Fuel != 0 }

func (r *loopRun) String() string {
	return fmt.Sprintf("%s, counting fuel %t", mode.Of(r.store.Engine()), r.hasFuel())
}

func (r *loopRun) start(ctx context.Context) error {
	module, err := r.store.Engine().Compile(ctx, r.module)
	if err != nil {
		return err
	}
	instance, err := r.store.Instantiate(ctx, module)
	if err != nil {
		return err
	}
	r.function = instance.Export("run").(*tamarack.Func)
	r.memory = instance.Export("memory").(*tamarack.Memory)
	return nil
}

// call resets the memory and calls the function. A trap is an outcome, not an error.
func (r *loopRun) call(ctx context.Context, args []any, fuel uint64) error {
	if _, err := r.memory.WriteAt(r.contents, 0); err != nil {
		return err
	}
	if r.hasFuel() {
		if err := r.store.SetFuel(ctx, fuel); err != nil {
			return err
		}
	}
	results, err := r.function.Call(ctx, args...)
	r.outcome = Event{Kind: Call, Values: results, Err: err}
	if err != nil && !isTrap(err) {
		return err
	}
	if !r.hasFuel() {
		return nil
	}
	r.fuelLeft, err = r.store.Fuel(ctx)
	return err
}

func (r *loopRun) differs(want *loopRun) error {
	if !r.mayTrapElsewhere(want) && !r.outcome.equal(want.outcome) {
		return fmt.Errorf("got %v\nwant %v", r.outcome, want.outcome)
	}
	if r.hasFuel() && r.fuelLeft != want.fuelLeft {
		return fmt.Errorf("%d of fuel is left, want %d", r.fuelLeft, want.fuelLeft)
	}
	return r.memory.UnsafeView(func(got []byte) error {
		return want.memory.UnsafeView(func(wanted []byte) error { return memoryDifference(got, wanted) })
	})
}

// mayTrapElsewhere reports whether both calls ended out of bounds at positions that may differ.
// They may only if no effect comes between them, which the comparison of memory shows.
func (r *loopRun) mayTrapElsewhere(want *loopRun) bool {
	if !r.trappedInLoad() {
		return false
	}
	if r.store.Engine().Config().Checked {
		// A load's check may also cover the store that follows.
		return errors.Is(want.outcome.Err, tamarack.TrapMemoryOutOfBounds)
	}
	return want.trappedInLoad() // of two loads, either may come first
}

func (r *loopRun) trappedInLoad() bool {
	trap, ok := errors.AsType[*tamarack.Trap](r.outcome.Err)
	if !ok || trap.Code != tamarack.TrapMemoryOutOfBounds || len(trap.Stack) == 0 {
		return false
	}
	const (
		firstLoad, lastLoad       = 0x28, 0x35
		vectorPrefix              = 0xfd
		lastSplatLoad, load64Zero = 0x0a, 0x5d
	)
	code := r.module[trap.Stack[0].Offset:]
	if code[0] == vectorPrefix {
		return code[1] <= lastSplatLoad || code[1] == load64Zero
	}
	return firstLoad <= code[0] && code[0] <= lastLoad
}

func memoryDifference(got, want []byte) error {
	if bytes.Equal(got, want) {
		return nil
	}
	at := 0
	for got[at] == want[at] {
		at++
	}
	end := min(at+32, len(want))
	return fmt.Errorf("memory from address %d on has\n     % x\nwant % x", at, got[at:end], want[at:end])
}
