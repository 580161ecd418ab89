package wazero

import (
	"os"
	"testing"

	"github.com/tamarack/tamarack"
)

// TestMode checks that a default runtime runs guests in the mode that TAMARACK_MODE names.
// docs/internals/testing.md explains the modes.
func TestMode(t *testing.T) {
	expected := os.Getenv("TAMARACK_MODE")
	if expected == "" {
		t.Skip("skipped: TAMARACK_MODE is not set")
	}
	shared := NewCompilationCache()
	r := NewRuntimeWithConfig(t.Context(), NewRuntimeConfig().WithCompilationCache(shared))
	defer func() { _ = r.Close(t.Context()) }()
	if _, err := r.CompileModule(t.Context(), []byte("\x00asm\x01\x00\x00\x00")); err != nil {
		t.Fatal(err)
	}
	var chosen string
	for _, engine := range shared.(*cache).engines {
		chosen = modeOf(engine.Config())
	}
	if chosen != expected {
		t.Errorf("TAMARACK_MODE is %q, but the runtime has chosen %q", expected, chosen)
	}
}

func modeOf(config tamarack.Config) string {
	switch {
	case config.Backend == tamarack.Interpreter:
		return "interpreter"
	case config.SelfPolling:
		return "self-polling"
	case config.Checked:
		return "checked"
	}
	return "guarded"
}
