package tamarack_test

import (
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"

	"github.com/tamarack/tamarack"
)

const fullCacheVariable = "TAMARACK_TEST_FULL_CACHE"

// A limit on the size of files stands in for a full disk: a write gets part of the way
// and then fails. It holds for a whole process, so the test starts one.
func TestCacheOnAFullDisk(t *testing.T) {
	dir := os.Getenv(fullCacheVariable)
	if !slices.Contains(tamarack.Backends(), tamarack.Native) {
		t.Skip("skipped: only native code is cached, and none runs on this machine")
	}
	if dir == "" {
		process := exec.Command(must(os.Executable()), "-test.run=^"+t.Name()+"$")
		process.Env = append(os.Environ(), fullCacheVariable+"="+t.TempDir())
		if log, err := process.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, log)
		}
		return
	}
	var usual syscall.Rlimit
	check(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	for _, step := range []struct {
		room    uint64
		entries int
	}{{0, 0}, {1, 0}, {300, 0}, {usual.Cur, 1}, {0, 1}} {
		for _, lazy := range []bool{false, true} {
			check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: step.room, Max: usual.Max}))
			module := must(must(tamarack.NewEngine(tamarack.Config{CacheDir: dir, Lazy: lazy})).Compile(t.Context(), []byte(savedSource)))
			checkSaved(t, module)
			check(module.Wait(t.Context()))
			check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
			if files := must(os.ReadDir(dir)); len(files) != step.entries {
				t.Errorf("with room for %d bytes, the cache holds %v", step.room, files)
			}
		}
	}
}
