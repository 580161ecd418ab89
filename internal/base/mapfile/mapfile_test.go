package mapfile

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func write(t *testing.T, size int) (path string, content []byte) {
	path, content = filepath.Join(t.TempDir(), "file"), bytes.Repeat([]byte{7}, size)
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
	return path, content
}

func TestViewShowsTheContent(t *testing.T) {
	seen := errors.New("seen")
	for _, size := range []int{0, 1, worthMapping - 1, worthMapping + 1} {
		path, want := write(t, size)
		err := View(path, func(got []byte) error {
			if !bytes.Equal(got, want) {
				t.Errorf("got %d bytes, or others, for %d", len(got), size)
			}
			return seen
		})
		if err != seen {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}

func TestShrinkingIsAnError(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("skipped: what a shrunken mapping does is known only for Linux")
	}
	path, want := write(t, worthMapping)
	err := View(path, func(content []byte) error {
		if err := os.Truncate(path, 0); err != nil {
			return err
		}
		t.Errorf("read on after the end; equal is %v", bytes.Equal(content, want))
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "shrunk") {
		t.Errorf("got %v", err)
	}
}
