package repo

import (
	"io/fs"
	"os"
	"path"
	"testing"
)

// TestMain runs the tests in the root of the repository.
func TestMain(m *testing.M) {
	check(os.Chdir("../../.."))
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// goFiles lists the Go files of every module, whatever their build tags.
func goFiles() (names []string) {
	check(fs.WalkDir(root(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && name != "." && isIgnored(entry.Name()) {
			return fs.SkipDir
		}
		if path.Ext(name) == ".go" {
			names = append(names, name)
		}
		return nil
	}))
	return names
}

// isIgnored also leaves out the corpus, whose sources are those of guests.
func isIgnored(folder string) bool {
	switch folder {
	case "testdata", "vendor", "corpus", "heldout":
		return true
	}
	return folder[0] == '.' || folder[0] == '_'
}

// root returns the files of the repository.
func root() fs.FS {
	// The go command notes which files a test reads, to know when its cached result is stale.
	// It has not seen TestMain change the folder, so change to it again while a test runs.
	check(os.Chdir("."))
	return os.DirFS(".")
}
