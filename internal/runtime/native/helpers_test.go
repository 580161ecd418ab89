package native_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/runtime/native"
)

// restrictionVariable is set in a child that must restrict itself before it asks what can run.
const restrictionVariable = "TAMARACK_TEST_RESTRICTION"

func TestMain(m *testing.M) {
	if os.Getenv(restrictionVariable) == "" && !native.Supported() {
		fmt.Println("skipped: native code does not run on this machine")
		// All but the test which fails if it was expected to.
		flag.Parse()
		check(flag.Set("test.run", "^TestMode$"))
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// externs are imports from the module "env".
type externs map[string]tamarack.Extern

func (e externs) imports() *tamarack.Imports {
	imports := new(tamarack.Imports)
	for name, extern := range e {
		imports.Define("env", name, extern)
	}
	return imports
}

func compile(config tamarack.Config, source string) *tamarack.Module {
	config.Checked = config.Checked || checked
	return must(must(tamarack.NewEngine(config)).Compile(context.Background(), []byte(source)))
}

func instantiate(t testing.TB, m *tamarack.Module, env externs) *tamarack.Instance {
	in := must(m.Instantiate(t.Context(), env.imports()))
	t.Cleanup(func() { check(in.Close()) })
	return in
}

func start(t testing.TB, source string, env externs) *tamarack.Instance {
	return instantiate(t, compile(tamarack.Config{}, source), env)
}

func call(ctx context.Context, in *tamarack.Instance, name string, args ...any) ([]any, error) {
	return must(in.Func(name)).Call(ctx, args...)
}

func errorOf[T any](_ T, err error) error { return err }

func names(stack tamarack.Stack) (all []string) {
	for _, frame := range stack {
		all = append(all, frame.Name())
	}
	return all
}

func wantTrap(t *testing.T, err error, code tamarack.TrapCode) tamarack.Stack {
	t.Helper()
	trap, ok := errors.AsType[*tamarack.Trap](err)
	if !ok || trap.Code != code {
		t.Fatalf("got error %v, want the trap %q", err, code)
	}
	return trap.Stack
}

func wantStack(t *testing.T, stack tamarack.Stack, want ...string) {
	t.Helper()
	if got := names(stack); !slices.Equal(got, want) {
		t.Errorf("got the stack %q, want %q", got, want)
	}
}

// eventually runs Go's collector until done reports true.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		runtime.GC()
		if done() {
			return
		}
	}
	t.Fatalf("it never happens that %s", what)
}

// repeat joins n copies of a format, each with its number for %[1]d.
func repeat(n int, format string) string {
	var b []byte
	for i := range n {
		b = fmt.Appendf(b, format+"%.0[2]s ", i, "")
	}
	return string(b)
}

const stormPeriod = 50 * time.Microsecond
