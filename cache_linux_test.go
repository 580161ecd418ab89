package tamarack_test

import (
	"os"
	"syscall"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/testing/mode"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

const fullCacheVariable = "TAMARACK_TEST_FULL_CACHE"

// A limit on the size of files stands for a full disk. It holds for a whole process, so the
// test starts one.
func TestCacheOnAFullDisk(t *testing.T) {
	mode.Need(t, mode.Checked)
	dir := os.Getenv(fullCacheVariable)
	if dir == "" {
		process := testenv.Self(t.Context(), t, "-test.run=^"+t.Name()+"$")
		process.Env = append(os.Environ(), fullCacheVariable+"="+t.TempDir())
		if log, err := process.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, log)
		}
		return
	}
	var usual syscall.Rlimit
	check(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	steps := []struct {
		room    uint64
		entries int
	}{{0, 0}, {1, 0}, {300, 0}, {usual.Cur, 1}, {0, 1}}
	for _, step := range steps {
		for _, lazy := range []bool{false, true} {
			check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: step.room, Max: usual.Max}))
			engine := must(tamarack.NewEngine(tamarack.Config{CacheDir: dir, Lazy: lazy}))
			module := must(engine.Compile(t.Context(), []byte(savedSource)))
			checkSaved(t, module)
			check(module.Wait(t.Context()))
			check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
			if files := must(os.ReadDir(dir)); len(files) != step.entries {
				t.Errorf("with room for %d bytes, the cache holds %v", step.room, files)
			}
		}
	}
}
