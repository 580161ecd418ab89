package difftest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/testing/mode"
	"github.com/tamarack/tamarack/internal/testing/wasmgen"
)

func TestFuelAndDeterminismAgreeEverywhere(t *testing.T) {
	mode.Need(t, mode.Checked)
	const fuel = 1 << 20
	oracle := tamarack.Config{Fuel: fuel, Deterministic: true, Backend: tamarack.Interpreter}
	Campaign{oracle, wasmgen.Config{Relaxed: true}, func(seed uint64) []Subject {
		return []Subject{On(tamarack.Config{Fuel: fuel, Deterministic: true, CheckCompiler: checks(seed), Checked: seed%4 == 1})}
	}}.Run(t, 2)
}

var (
	instructionLine = regexp.MustCompile(`^\s+([a-z][a-z0-9_.]*)`)
	freeOfCharge    = strings.Fields("nop drop block loop else end try_table try catch catch_all delegate")
	chargedBySize   = regexp.MustCompile(`(memory|table|array)\.(fill|copy|init)|table\.grow|array\.new(_d|_e|\s)`)
)

// countingCopy returns a module that counts in a global, one instruction at a time.
func countingCopy(t *testing.T, source string) string {
	parsed, err := wat.Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := binary.Decode(binary.Encode(parsed))
	if err != nil {
		t.Fatal(err)
	}
	decoded.Customs = nil // branch hints would come between the counting and what it counts
	var flat, counting strings.Builder
	if err := wat.Print(&flat, decoded); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(strings.TrimSuffix(strings.TrimSpace(flat.String()), ")")) {
		if name := instructionLine.FindStringSubmatch(line); name != nil && !slices.Contains(freeOfCharge, name[1]) {
			counting.WriteString("(global.set $counted (i64.add (global.get $counted) (i64.const 1)))")
		}
		counting.WriteString(line)
	}
	return counting.String() + `(global $counted (export "counted") (mut i64) (i64.const 0)))`
}

func TestFuelCountsInstructions(t *testing.T) {
	metered, plain := newEngine(t, tamarack.Config{Fuel: tamarack.MaxFuel}), newEngine(t, tamarack.Config{})
	compared := 0
	for seed, end := Seeds(2); seed < end; seed++ {
		source := wasmgen.Generate(seed, wasmgen.Config{}).String()
		if chargedBySize.MatchString(source) {
			continue
		}
		compared += compareCounts(t, fmt.Sprint("seed ", seed), metered, plain, source)
	}
	t.Logf("compared %d calls", compared)
	if compared == 0 {
		t.Fail()
	}
}

// compareCounts calls each export of a module and of its counting copy, and returns
// for how many calls it could compare the counts.
func compareCounts(t *testing.T, name string, metered, plain *tamarack.Engine, source string) (compared int) {
	ctx := t.Context()
	start := func(engine *tamarack.Engine, source string) *run {
		module, err := engine.Compile(ctx, []byte(source))
		r := newRun()
		if err == nil {
			err = r.start(ctx, engine.NewStore(), module, r.hosts(module))
		}
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		return r
	}
	original, reference := start(metered, source), start(plain, countingCopy(t, source))
	defer func() { _, _ = original.instance.Store().Close(), reference.instance.Store().Close() }()
	counts := func() (used, counted uint64) {
		left, fuelErr := original.instance.Store().Fuel(ctx)
		value, err := reference.instance.Export("counted").(*tamarack.Global).Get(ctx)
		if fuelErr != nil || err != nil {
			t.Fatal(fuelErr, err)
		}
		return tamarack.MaxFuel - left, uint64(value.(int64))
	}
	for _, export := range original.instance.Module().Exports() {
		f, ok := original.instance.Export(export.Name).(*tamarack.Func)
		if !ok {
			continue
		}
		usedBefore, countedBefore := counts()
		original.call(ctx, export.Name, f)
		reference.call(ctx, export.Name, reference.instance.Export(export.Name).(*tamarack.Func))
		used, counted := counts()
		used -= usedBefore
		counted -= countedBefore
		if !isTrap(original.record[len(original.record)-1].Err) {
			compared++
		} else if used <= counted {
			continue
		}
		if used != counted {
			t.Errorf("%s: %s uses %d of fuel for %d instructions", name, export.Name, used, counted)
		}
	}
	return compared
}
