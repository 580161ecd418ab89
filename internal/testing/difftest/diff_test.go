package difftest

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/shrink"
	"github.com/tamarack/tamarack/internal/testing/mode"
	"github.com/tamarack/tamarack/internal/testing/wasmgen"
)

var checkEvery = flag.Uint64("checkevery", 1, "let the compiler check itself, which is slow, on one in so many modules; 0 for none")

func checks(n uint64) bool { return *checkEvery != 0 && n%*checkEvery == 0 }

var (
	interpreter = tamarack.Config{Backend: tamarack.Interpreter}
	// The interpreter's relaxed instructions are those of amd64.
	generator = wasmgen.Config{Relaxed: runtime.GOARCH == "amd64"}
)

// nativeSubjects returns code in the default mode, and checked code. Any four seeds in a row try all their settings.
func nativeSubjects(seed uint64) []Subject {
	check := checks(seed / 4)
	return []Subject{
		On(tamarack.Config{CheckCompiler: check, GCStress: seed%2 == 0, Lazy: seed%4 == 1}),
		On(tamarack.Config{CheckCompiler: check, GCStress: seed%4 == 1, Checked: true}),
	}
}

// afterOpt returns the subject that is the interpreter on what opt makes of a module.
func afterOpt(t *testing.T, options shrink.Options) Subject {
	withoutFrames := func(err error) error {
		message, _, _ := strings.Cut(err.Error(), "\n")
		return errors.New(message)
	}
	return func(module []byte, want Record) error {
		result, err := shrink.Module(t.Context(), module, options)
		if err != nil {
			return err
		}
		got, err := Execute(interpreter, result.Binary)
		if err == nil {
			err = got.WithErrors(withoutFrames).Differs(want.WithErrors(withoutFrames))
		}
		if err != nil {
			return fmt.Errorf("after opt: %w", err)
		}
		return nil
	}
}

func TestNativeCodeAgreesWithInterpreter(t *testing.T) {
	mode.Need(t, mode.Checked)
	Campaign{interpreter, generator, nativeSubjects}.Run(t, 1)
}

func TestUnguardedCodeAgreesWithInterpreter(t *testing.T) {
	mode.Need(t, mode.Checked)
	var allocator mode.Moving
	Campaign{interpreter, generator, func(seed uint64) []Subject {
		return []Subject{On(tamarack.Config{CheckCompiler: true, Checked: seed%4 == 0}, allocator.Imports())}
	}}.Run(t, 2)
	if allocator.Moved.Load() == 0 {
		t.Error("no memory has moved")
	}
}

func TestShrunkModulesDoTheSame(t *testing.T) {
	Campaign{interpreter, generator, func(seed uint64) []Subject {
		return []Subject{afterOpt(t, shrink.Options{Verify: checks(seed), Always: seed%4 != 0})}
	}}.Run(t, 4)
}

// Each file is a module on which some subject once differed.
func TestPastFailures(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.wast")
	if err != nil || len(paths) == 0 {
		t.Fatal("no files: ", err)
	}
	subjects := []Subject{afterOpt(t, shrink.Options{Verify: true, Always: true})}
	for seed := range uint64(4) {
		subjects = append(subjects, nativeSubjects(seed)...)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if err := errors.Join(Campaign{Oracle: interpreter}.Compare(string(source), subjects)); err != nil {
				t.Error(err)
			}
		})
	}
}

// The comparison is only worth something if modules run far, and if it notices
// a small change.
func TestModulesShowWhatTheyDo(t *testing.T) {
	var calls, traps, changed, noticed int
	for seed := range uint64(100) {
		source := wasmgen.Generate(seed, generator).String()
		original, err := Execute(interpreter, []byte(source))
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for _, e := range original {
			if e.Kind == Call {
				calls++
			}
			if isTrap(e.Err) {
				traps++
			}
		}
		if wrong := strings.ReplaceAll(source, "(i32.xor ", "(i32.or "); wrong != source {
			changed++
			if On(interpreter)([]byte(wrong), original) != nil {
				noticed++
			}
		}
	}
	t.Logf("%d of %d calls trap; %d of %d changes are noticed", traps, calls, noticed, changed)
	if traps == 0 || traps > calls/4 || noticed < changed/3 || noticed == changed {
		t.Fail()
	}
}

func isTrap(err error) bool { return errors.As(err, new(*tamarack.Trap)) }

func newEngine(t *testing.T, config tamarack.Config) *tamarack.Engine {
	engine, err := tamarack.NewEngine(config)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}
