package tamarack_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/testing/mode"
	"github.com/tamarack/tamarack/internal/testing/testenv"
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

// largeSource has megabytes of code, and a call table that arm64 finds by its page.
var largeSource = []byte(`(type $t (func (result i32))) (table 2 2 funcref) (elem (i32.const 0) $a $b)
	(func $a (result i32) (i32.const 11)) (func $b (result i32) (i32.const 22))
	(func (export "pick") (param i32) (result i32) (call_indirect (type $t) (local.get 0)))` +
	strings.Repeat(`(func (result i64) (i64.const 0x123456789))`, 70_000))

func TestLoadedCodeDoesNotDependOnItsEntry(t *testing.T) {
	mode.Need(t, mode.Checked)
	for _, config := range []tamarack.Config{{}, {Checked: true}, {Lazy: true}} {
		config.CacheDir = t.TempDir()
		cold := compileUnder(t, config, largeSource)
		check(cold.Wait(t.Context()))
		path, written := onlyEntry(t, config.CacheDir)
		warm := compileUnder(t, config, largeSource)
		if _, read := onlyEntry(t, config.CacheDir); !os.SameFile(written, read) {
			t.Fatal("the entry was not used")
		}
		loaded := must(cold.Engine().Load(saved(cold)))
		for _, content := range [][]byte{make([]byte, written.Size()), nil} {
			check(os.WriteFile(path, content, 0o600))
			for _, module := range []*tamarack.Module{cold, warm, loaded} {
				r := rig{t, module.Engine()}
				r.equal(r.call(must(r.store().Instantiate(t.Context(), module)), "pick", 1), int32(22))
			}
		}
	}
}

func TestAnEntryMayBeRewrittenWhileItIsLoaded(t *testing.T) {
	mode.Need(t, mode.Checked)
	config := tamarack.Config{CacheDir: t.TempDir()}
	want := saved(compileUnder(t, config, largeSource))
	path, _ := onlyEntry(t, config.CacheDir)
	entry := must(os.ReadFile(path))
	damaged := slices.Clone(entry)
	clear(damaged[len(damaged)/3:][:1<<16])

	ctx, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	defer writer.Wait()
	defer stop()
	writer.Go(func() {
		for ctx.Err() == nil {
			// Windows refuses some of these.
			_ = os.WriteFile(path, damaged, 0o600)
			_ = os.WriteFile(path, entry, 0o600)
		}
	})
	for range 5 {
		if !bytes.Equal(saved(compileUnder(t, config, largeSource)), want) {
			t.Fatal("other code was loaded")
		}
	}
}
