package cache

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestWhatIsNoEntryIsAMissAndGivesWay(t *testing.T) {
	outside := t.TempDir()
	file, pipe := filepath.Join(outside, "file"), filepath.Join(outside, "pipe")
	if err := errors.Join(os.WriteFile(file, []byte("other"), 0o600), syscall.Mkfifo(pipe, 0o600)); err != nil {
		t.Fatal(err)
	}
	for name, plant := range map[string]func(path string) error{
		"pipe":           func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"folder":         func(path string) error { return os.Mkdir(path, 0o700) },
		"link to a file": func(path string) error { return os.Symlink(file, path) },
		"link to a pipe": func(path string) error { return os.Symlink(pipe, path) },
		"link to itself": func(path string) error { return os.Symlink(path, path) },
		"huge file": func(path string) error {
			return errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, 1<<36))
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := Cache{Dir: t.TempDir(), Limit: 1 << 10}
			put(t, c, "older", "kept")
			age(t, c.path(key("older")), time.Hour)
			if err := errors.Join(plant(c.path(key("read"))), plant(c.path(key("trimmed")))); err != nil {
				t.Fatal(err)
			}
			if content, err := get(c, "read"); err == nil {
				t.Errorf("read %q", content)
			}
			put(t, c, "read", "new")
			for name, want := range map[string]string{"read": "new", "older": "kept"} {
				if content, err := get(c, name); string(content) != want {
					t.Errorf("%s: got %q, %v", name, content, err)
				}
			}
			if content, _ := os.ReadFile(file); string(content) != "other" {
				t.Errorf("the file outside holds %q", content)
			}
		})
	}
}

func TestAPipeInTheFoldersPlaceIsAnError(t *testing.T) {
	c := Cache{Dir: filepath.Join(t.TempDir(), "pipe"), Limit: 1 << 10}
	if err := syscall.Mkfifo(c.Dir, 0o600); err != nil {
		t.Fatal(err)
	}
	c.trim()
	if _, err := get(c, "entry"); err == nil || c.Put(key("entry"), nil, 0) == nil {
		t.Error("the pipe served as a folder")
	}
}
