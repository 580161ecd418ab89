package wast

import (
	"fmt"
	"os"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/shrink"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

func TestOwnScriptsAfterShrinking(t *testing.T) { runShrunk(t, "testdata") }

func TestOfficialSuiteAfterShrinking(t *testing.T) { runShrunk(t, testenv.Spec(t)) }

// runShrunk runs the scripts on what the opt command makes of their modules, and
// again with every function taken from the wasm back end.
func runShrunk(t *testing.T, folder string) {
	for _, always := range []bool{false, true} {
		t.Run(fmt.Sprint("always=", always), func(t *testing.T) {
			t.Parallel()
			rewrite := func(encoded []byte) ([]byte, error) {
				result, err := shrink.Module(t.Context(), encoded, shrink.Options{Verify: true, Always: always})
				if err != nil {
					return nil, err
				}
				return result.Binary, nil
			}
			runFolder(t, newEngine(t, tamarack.Config{}), os.DirFS(folder), Options{Rewrite: rewrite})
		})
	}
}
