package cache

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tamarack/tamarack/internal/base/mapfile"
)

func key(name string) Key { return keyOf(name, nil) }

func keyOf(circumstances string, content []byte) Key {
	snapshot, key := Snapshot(circumstances, content)
	if !bytes.Equal(snapshot, content) {
		panic("the snapshot differs")
	}
	return key
}

func get(c Cache, name string) (content []byte, err error) {
	err = c.Get(key(name), func(entry io.ReaderAt, size int64) error {
		content, err = io.ReadAll(io.NewSectionReader(entry, 0, size))
		return err
	})
	return content, err
}

func put(t *testing.T, c Cache, name, content string) {
	t.Helper()
	if err := c.Put(key(name), strings.NewReader(content), int64(len(content))); err != nil {
		t.Error(err)
	}
}

func age(t *testing.T, path string, by time.Duration) {
	t.Helper()
	if err := os.Chtimes(path, time.Time{}, time.Now().Add(-by)); err != nil {
		t.Fatal(err)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestLeastRecentlyUsedGoesFirst(t *testing.T) {
	c := Cache{Dir: filepath.Join(t.TempDir(), "new", "folder"), Limit: 12}
	for i, name := range []string{"used", "idle", "recent"} {
		put(t, c, name, "1234")
		age(t, c.path(key(name)), time.Duration(3-i)*time.Hour)
	}
	if content, err := get(c, "used"); err != nil || string(content) != "1234" {
		t.Fatalf("got %q, %v", content, err)
	}
	put(t, c, "new", "1234")
	put(t, c, "too large", "1234567890123")
	for name, want := range map[string]bool{"used": true, "idle": false, "recent": true, "new": true, "too large": false} {
		if got := exists(c.path(key(name))); got != want {
			t.Errorf("%s: kept is %v, want %v", name, got, want)
		}
	}
}

func TestTrimRemovesOnlyWhatIsOursAndDead(t *testing.T) {
	c := Cache{Dir: t.TempDir(), Limit: 4}
	files := []struct {
		name string
		age  time.Duration
		kept bool
	}{{"notes.entry", time.Hour, true}, {".tamarack-KILLED", time.Hour, false}, {".tamarack-WRITING", 0, true}}
	for _, file := range files {
		if err := os.WriteFile(filepath.Join(c.Dir, file.name), []byte("12345"), 0o666); err != nil {
			t.Fatal(err)
		}
		age(t, filepath.Join(c.Dir, file.name), file.age)
	}
	put(t, c, "entry", "1234")
	for _, file := range files {
		if got := exists(filepath.Join(c.Dir, file.name)); got != file.kept {
			t.Errorf("%s: kept is %v, want %v", file.name, got, file.kept)
		}
	}
}

func TestConcurrentUsersSeeWholeEntries(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("skipped: Windows refuses to replace an open file, which a caller takes for a miss")
	}
	const size = 64 << 10
	c := Cache{Dir: t.TempDir(), Limit: 2 * size}
	var users sync.WaitGroup
	for _, letter := range []string{"a", "b", "c", "d"} {
		users.Go(func() {
			for i := range 30 {
				name := "xyz"[i%3:]
				put(t, c, name, strings.Repeat(letter, size))
				content, err := get(c, name)
				if !errors.Is(err, fs.ErrNotExist) && (err != nil || bytes.Count(content, content[:1]) != size) {
					t.Errorf("read %d bytes, not all alike: %v", len(content), err)
				}
			}
		})
	}
	users.Wait()
	if files, _ := os.ReadDir(c.Dir); len(files) > 2 {
		t.Errorf("%d files are left, with room for 2", len(files))
	}
}

func TestKeyDependsOnEverything(t *testing.T) {
	content := make([]byte, 2*chunkSize+1)
	flipped := func(offset int) []byte {
		changed := slices.Clone(content)
		changed[offset] = 1
		return changed
	}
	keys := map[Key]bool{keyOf("other", content): true}
	inputs := [][]byte{content, nil, content[:chunkSize], content[:2*chunkSize], flipped(0), flipped(chunkSize), flipped(2 * chunkSize)}
	for i, input := range inputs {
		if keys[keyOf("", input)] {
			t.Errorf("input %d has an earlier one's key", i)
		}
		keys[keyOf("", input)] = true
	}
	if !keys[keyOf("", slices.Clone(content))] {
		t.Error("equal content has another key")
	}
}

func TestSnapshotOfAShrinkingFileIsAnError(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("skipped: what a shrunken mapping does is known only for Linux")
	}
	path := filepath.Join(t.TempDir(), "module")
	if err := os.WriteFile(path, make([]byte, 4*chunkSize), 0o666); err != nil {
		t.Fatal(err)
	}
	err := mapfile.View(path, func(content []byte) error {
		if err := os.Truncate(path, chunkSize); err != nil {
			return err
		}
		Snapshot("", content)
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "shrunk") {
		t.Errorf("got %v", err)
	}
}
