package tamarack_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/testenv"
	"github.com/tamarack/tamarack/internal/testenv/mode"
)

const (
	sharedCacheVariable = "TAMARACK_TEST_SHARED_CACHE"
	sharedModules       = 12
)

// useSharedCache compiles the same modules as the other processes, in an order of its
// own. If rough, it also evicts their entries and deletes the folder under them.
func useSharedCache(t *testing.T, dir string, rough bool) {
	config := tamarack.Config{CacheDir: dir}
	if rough {
		config.CacheLimit = 1 << 10
	}
	r := rig{t, must(tamarack.NewEngine(config))}
	for range 10 {
		for _, n := range rand.Perm(sharedModules) {
			r.equal(r.call(r.instantiate(fmt.Sprintf(`(func (export "f") (result i32) (i32.const %d))`, n), nil), "f"), int32(n))
		}
		if rough {
			_ = os.RemoveAll(dir) // it fails if another process writes meanwhile
		}
	}
}

func TestProcessesShareACache(t *testing.T) {
	if dir := os.Getenv(sharedCacheVariable); dir != "" {
		useSharedCache(t, dir, filepath.Base(dir) == "rough")
		return
	}
	mode.Need(t, mode.Checked)
	runProcesses := func(n int, dir string) {
		var wg sync.WaitGroup
		for range n {
			wg.Go(func() {
				process := testenv.Self(t.Context(), t, "-test.run=^"+t.Name()+"$")
				process.Env = append(os.Environ(), sharedCacheVariable+"="+dir)
				if log, err := process.CombinedOutput(); err != nil {
					t.Errorf("%v\n%s", err, log)
				}
			})
		}
		wg.Wait()
	}
	runProcesses(6, filepath.Join(t.TempDir(), "rough"))

	dir := t.TempDir()
	runProcesses(6, dir)
	entries := must(filepath.Glob(filepath.Join(dir, "*")))
	if len(entries) != sharedModules {
		t.Fatalf("the cache holds %q, want one file for each of %d modules", entries, sharedModules)
	}
	// A miss would put another file in an entry's place, and the link keeps its identity from reuse.
	originals := t.TempDir()
	for _, entry := range entries {
		check(os.Link(entry, filepath.Join(originals, filepath.Base(entry))))
	}
	runProcesses(1, dir)
	for _, entry := range entries {
		if !os.SameFile(must(os.Stat(entry)), must(os.Stat(filepath.Join(originals, filepath.Base(entry))))) {
			t.Errorf("%s was compiled again", entry)
		}
	}
}
