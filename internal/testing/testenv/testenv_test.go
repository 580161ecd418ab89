package testenv

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// A recorder is a test that notes how it is ended.
type recorder struct {
	testing.TB
	ending string
}

func (r *recorder) Fatalf(format string, args ...any) { r.end("FAIL "+format, args) }

func (r *recorder) Skipf(format string, args ...any) { r.end("SKIP "+format, args) }

func (r *recorder) end(format string, args []any) {
	r.ending = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestMissingMaterialSkipsUnlessRequired(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("TAMARACK_SPEC", "")
	dart := func(t testing.TB) string { return Tool(t, "dart") }
	unlisted := func(t testing.TB) string { return Tool(t, "unlisted") }
	for _, c := range []struct {
		required string
		find     func(testing.TB) string
		want     string
	}{
		{"", Spec, "SKIP skipped: TAMARACK_SPEC is not set"},
		{"corpus dart", Spec, "SKIP"},
		{"corpus spec", Spec, "FAIL TAMARACK_REQUIRE lists spec, but"},
		{"spec", dart, "SKIP skipped: dart is not on PATH; install"},
		{"dart", dart, "FAIL TAMARACK_REQUIRE lists dart, but"},
		{"specs", Spec, `FAIL TAMARACK_REQUIRE lists "specs", which is no material`},
		{"", unlisted, "FAIL no material"},
	} {
		t.Setenv(requireVariable, c.required)
		test := &recorder{TB: t}
		var running sync.WaitGroup
		running.Go(func() { c.find(test) })
		running.Wait()
		if !strings.HasPrefix(test.ending, c.want) {
			t.Errorf("with %q required: got %q, want %q", c.required, test.ending, c.want)
		}
	}
}
