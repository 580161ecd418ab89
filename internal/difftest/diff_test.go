package difftest

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/wasmgen"
)

var (
	modules    = flag.Uint64("modules", 300, "how many random modules to run")
	first      = flag.Uint64("first", 0, "the seed of the first module")
	moduleFile = flag.String("module", "", "run only the module in this file")
	noShrink   = flag.Bool("noshrink", false, "list all failing seeds, rather than shrink the first")
	lastFile   = flag.String("last", "", "write each module to this file before it runs, in case the process dies")
)

// The interpreter's relaxed instructions are those of amd64.
var config = wasmgen.Config{Relaxed: runtime.GOARCH == "amd64"}

func newEngine(t *testing.T, config tamarack.Config) *tamarack.Engine {
	engine, err := tamarack.NewEngine(config)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

// difference returns the first thing that source does differently on an engine
// than on the oracle, or "". The error says that the oracle rejects it.
func difference(oracle *tamarack.Engine, engines []*tamarack.Engine, source string) (string, error) {
	if *lastFile != "" {
		if err := os.WriteFile(*lastFile, []byte(source), 0o666); err != nil {
			return "", err
		}
	}
	want, err := execute(oracle, []byte(source))
	if err != nil {
		return "", err
	}
	for _, engine := range engines {
		got, err := execute(engine, []byte(source))
		if err != nil {
			return fmt.Sprintf("with %+v: %v", engine.Config(), err), nil
		}
		if d := firstDifference(got.log, want.log); d != "" {
			return fmt.Sprintf("with %+v: %s", engine.Config(), d), nil
		}
	}
	return "", nil
}

func firstDifference(got, want []string) string {
	got, want = append(got, "the end"), append(want, "the end")
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			return fmt.Sprintf("after\n%s\ngot  %s\nwant %s", strings.Join(want[max(i-4, 0):i], "\n"), got[i], want[i])
		}
	}
	return ""
}

func TestNativeCodeAgreesWithInterpreter(t *testing.T) {
	if !slices.Contains(tamarack.Backends(), tamarack.Native) {
		t.Skip("skipped: native code does not run on this machine")
	}
	oracle := newEngine(t, tamarack.Config{Backend: tamarack.Interpreter})
	native := newEngine(t, tamarack.Config{Backend: tamarack.Native, CheckCompiler: true})
	stressed := newEngine(t, tamarack.Config{Backend: tamarack.Native, CheckCompiler: true, GCStress: true})
	lazy := newEngine(t, tamarack.Config{Backend: tamarack.Native, Lazy: true})
	checked := newEngine(t, tamarack.Config{Backend: tamarack.Native, CheckCompiler: true, Checked: true})
	if *moduleFile != "" {
		source, err := os.ReadFile(*moduleFile)
		if err != nil {
			t.Fatal(err)
		}
		if d, err := difference(oracle, []*tamarack.Engine{native, stressed, lazy, checked}, string(source)); d != "" || err != nil {
			t.Fatal(d, err)
		}
		return
	}
	for seed := *first; seed < *first+*modules; seed++ {
		m, engines := wasmgen.Generate(seed, config), []*tamarack.Engine{native, checked}
		if m.Allocates {
			engines = append(engines, stressed)
		}
		if seed%4 == 0 {
			engines = append(engines, lazy)
		}
		d, err := difference(oracle, engines, m.String())
		switch {
		case err != nil:
			t.Fatalf("seed %d: %v", seed, err)
		case d != "" && *noShrink:
			t.Errorf("seed %d: %s", seed, d)
		case d != "":
			t.Errorf("seed %d: %s", seed, d)
			m.Shrink(func(source string) bool {
				smaller, _ := difference(oracle, engines, source)
				if smaller != "" {
					d = smaller
				}
				return smaller != ""
			})
			t.Fatalf("shrunk to\n%s%s", m, d)
		}
	}
}

// The comparison is only worth something if modules run far, and if it notices
// a small change.
func TestModulesShowWhatTheyDo(t *testing.T) {
	oracle := newEngine(t, tamarack.Config{Backend: tamarack.Interpreter})
	var calls, traps, changed, noticed int
	for seed := range uint64(100) {
		source := wasmgen.Generate(seed, config).String()
		original, err := execute(oracle, []byte(source))
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		calls, traps = calls+original.calls, traps+original.traps
		if wrong := strings.ReplaceAll(source, "(i32.xor ", "(i32.or "); wrong != source {
			mutant, err := execute(oracle, []byte(wrong))
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			if changed++; firstDifference(mutant.log, original.log) != "" {
				noticed++
			}
		}
	}
	t.Logf("%d of %d calls trap; %d of %d changes are noticed", traps, calls, noticed, changed)
	if traps == 0 || traps > calls/4 || noticed < changed/3 {
		t.Fail()
	}
}
