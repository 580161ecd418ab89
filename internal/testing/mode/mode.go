// Package mode keeps a test from running in another mode than it names. An engine falls
// back by itself where the process cannot have guard pages or native code, so a test
// that only asks for the defaults does not know what it has tested.
package mode

import (
	"os"
	"slices"
	"testing"

	"github.com/tamarack/tamarack"
)

// A Mode is a way in which an engine runs guests.
type Mode string

// The modes.
const (
	Guarded     Mode = "guarded"      // native code with guard pages and signals
	Checked     Mode = "checked"      // native code that checks for itself
	SelfPolling Mode = "self-polling" // checked code that uses none of Go's internals
	Interpreter Mode = "interpreter"
)

// All has the modes, fastest first. A process that can use one can use all later ones.
var All = []Mode{Guarded, Checked, SelfPolling, Interpreter}

// expectedVariable names the mode that a default engine must choose.
const expectedVariable = "TAMARACK_MODE"

// Of returns the mode that an engine has chosen.
func Of(engine *tamarack.Engine) Mode {
	config := engine.Config()
	switch {
	case config.Backend == tamarack.Interpreter:
		return Interpreter
	case config.SelfPolling:
		return SelfPolling
	case config.Checked:
		return Checked
	}
	return Guarded
}

// Default returns the mode of a default engine. It fails the test if TAMARACK_MODE names another.
func Default(t testing.TB) Mode {
	t.Helper()
	chosen := Of(newEngine(t, tamarack.Config{}))
	expected := Mode(os.Getenv(expectedVariable))
	if expected != "" && chosen != expected {
		t.Fatalf("%s is %q, but the engine has chosen %q", expectedVariable, expected, chosen)
	}
	return chosen
}

// Check is the body of a package's TestMode, which .ci/slice runs with any tests of that package.
func Check(t *testing.T) {
	chosen := Default(t)
	if os.Getenv(expectedVariable) == "" {
		t.Skipf("skipped: %s is not set; the engine has chosen %q", expectedVariable, chosen)
	}
}

// Available returns the modes that this process can use, fastest first.
func Available(t testing.TB) []Mode {
	t.Helper()
	return All[slices.Index(All, Default(t)):]
}

// Need skips the test unless this process can use the mode.
func Need(t testing.TB, m Mode) {
	t.Helper()
	if !slices.Contains(Available(t), m) {
		t.Skipf("skipped: %s code does not run in this process", m)
	}
}

// Each runs a subtest, named for its mode, with an engine in each of the modes.
func Each(t *testing.T, config tamarack.Config, test func(*testing.T, *tamarack.Engine)) {
	for _, m := range All {
		t.Run(string(m), func(t *testing.T) { test(t, m.Engine(t, config)) })
	}
}

// Engine returns an engine in the mode, or skips the test if there can be none.
func (m Mode) Engine(t testing.TB, config tamarack.Config) *tamarack.Engine {
	t.Helper()
	Need(t, m)
	config.Backend = tamarack.Native
	if m == Interpreter {
		config.Backend = tamarack.Interpreter
	}
	config.Checked = m == Checked
	config.SelfPolling = m == SelfPolling
	engine := newEngine(t, config)
	if chosen := Of(engine); chosen != m {
		t.Fatalf("the test is for %q, but the engine has chosen %q", m, chosen)
	}
	return engine
}

func newEngine(t testing.TB, config tamarack.Config) *tamarack.Engine {
	t.Helper()
	engine, err := tamarack.NewEngine(config)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}
