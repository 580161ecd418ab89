package shrink_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/pipeline/shrink"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

// A module of the first version of WebAssembly stays one.
func TestNoNewFeatures(t *testing.T) {
	tool := testenv.Tool(t, "wasm-validate")
	source, err := os.ReadFile("testdata/features.wat")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "first.wasm")
	if err := os.WriteFile(path, run(t, parse(t, inputOf(string(source))), shrink.Options{Always: true}).Binary, 0o666); err != nil {
		t.Fatal(err)
	}
	args := []string{path}
	for _, feature := range []string{"sign-extension", "multi-value", "bulk-memory", "reference-types", "simd", "saturating-float-to-int"} {
		args = append(args, "--disable-"+feature)
	}
	if output, err := exec.CommandContext(t.Context(), tool, args...).CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}
