package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func writing(content string, then error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return errors.Join(err, then)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestFailedWriteLeavesNoTrace(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	must(t, Write(path, writing("old", nil)))
	full := errors.New("disk full")
	if err := Write(path, writing("half of the n", full)); !errors.Is(err, full) {
		t.Errorf("got %v, want %v", err, full)
	}
	wantContent(t, path, "old")
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestErrorNamesTheDestination(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "out")
	if err := Write(path, writing("", nil)); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v, want an error about %s", err, path)
	}
}

func TestLinkAndPermissionsStay(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("skipped: needs Unix permissions")
	}
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	must(t, os.WriteFile(target, []byte("old"), 0o700))
	must(t, os.Symlink("target", link))
	must(t, Write(link, writing("new", nil)))
	wantContent(t, target, "new")
	info, err := os.Stat(target)
	must(t, err)
	if info.Mode() != 0o700 {
		t.Errorf("the mode is now %v", info.Mode())
	}
}

func TestLinkToAMissingFileIsFollowed(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("skipped: needs symbolic links")
	}
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("deep/out", 0o777))
	must(t, os.MkdirAll("deep/files", 0o777))
	must(t, os.Symlink("deep/out", "out"))
	must(t, os.Symlink("second", "out/first"))
	must(t, os.Symlink("../files/target", "out/second"))
	must(t, Write("out/first", writing("new", nil)))
	wantContent(t, "deep/files/target", "new")

	must(t, os.Symlink("cycle", "cycle"))
	if Write("cycle", writing("new", nil)) == nil {
		t.Error("a link to itself was replaced")
	}
}
