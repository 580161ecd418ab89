package producers

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/shrink"
	"github.com/tamarack/tamarack/internal/testing/mode"
	"github.com/tamarack/tamarack/internal/testing/testenv"
	"github.com/tamarack/tamarack/wasi"
)

// TestCorpus runs each program as native code, with the compiler checking itself.
func TestCorpus(t *testing.T) {
	runCorpus(t, func(_ *testing.T, module []byte) []byte { return module })
}

func TestCorpusAfterShrinking(t *testing.T) {
	runCorpus(t, func(t *testing.T, module []byte) []byte { return shrunk(t, module, shrink.Options{}) })
}

func shrunk(t *testing.T, module []byte, options shrink.Options) []byte {
	result, err := shrink.Module(t.Context(), module, options)
	if err != nil {
		t.Fatal(err)
	}
	return result.Binary
}

func runCorpus(t *testing.T, prepare func(*testing.T, []byte) []byte) {
	folder := testenv.Corpus(t)
	mode.Need(t, mode.Checked)
	read := func(name string) []byte { return must(os.ReadFile(filepath.Join(folder, name))) }
	var manifest []struct {
		Name, Wasm, Stdin string
		Args              []string
		Hash              string `json:"stdout_sha256"`
	}
	if err := json.Unmarshal(read("manifest.json"), &manifest); err != nil || len(manifest) == 0 {
		t.Fatalf("the manifest lists no program: %v", err)
	}
	for _, p := range manifest {
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			var stdout, stderr bytes.Buffer
			system := wasi.Config{Args: append([]string{p.Name}, p.Args...), Stdout: &stdout, Stderr: &stderr}
			if p.Stdin != "" {
				system.Stdin = bytes.NewReader(read(p.Stdin))
			}
			if err := run(t, prepare(t, read(p.Wasm)), tamarack.Config{Backend: tamarack.Native, CheckCompiler: true}, system); err != nil {
				t.Fatalf("%v\n%s", err, &stderr)
			}
			if hash := fmt.Sprintf("%x", sha256.Sum256(stdout.Bytes())); hash != p.Hash {
				t.Errorf("wrong output, with SHA-256 %s, that begins %.400q", hash, &stdout)
			}
		})
	}
}
