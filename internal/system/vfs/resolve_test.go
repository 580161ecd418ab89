package vfs

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tamarack/tamarack/internal/system/abi"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func link(target string) *fstest.MapFile {
	return &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
}

var tree = fstest.MapFS{
	"top":        {},
	"a/b/c/file": {},
	"a/up":       link("../top"),
	"a/deep":     link("b/c"),
	"a/out":      link("../../top"),
	"loop":       link("loop"),
}

// forEachDir runs test on each implementation of Dir, opened on a copy of files.
func forEachDir(t *testing.T, files fstest.MapFS, test func(*testing.T, Dir)) {
	onDisk := func(t *testing.T) string {
		path := filepath.Join(t.TempDir(), "mount")
		if err := os.CopyFS(path, files); err != nil {
			t.Skipf("this system cannot make the tree: %v", err)
		}
		return path
	}
	for name, open := range map[string]func(*testing.T) (Dir, error){
		"host": func(t *testing.T) (Dir, error) { return OpenHost(onDisk(t)) },
		"root": func(t *testing.T) (Dir, error) { return OpenRoot(onDisk(t)) },
		"fs":   func(*testing.T) (Dir, error) { return OpenFS(files, 1) },
	} {
		t.Run(name, func(t *testing.T) {
			dir, err := open(t)
			must(t, err)
			test(t, dir)
			must(t, dir.Close())
		})
	}
}

func TestPathsResolveAlikeInEveryDir(t *testing.T) {
	cases := []struct {
		path   string
		follow bool
		typ    abi.FileType
		errno  abi.Errno
	}{
		{path: ".", typ: abi.TypeDirectory},
		{path: "a/b/c/file", typ: abi.TypeRegular},
		{path: "a//b/./c/", typ: abi.TypeDirectory},
		{path: "a/b/c/../../../top", typ: abi.TypeRegular},
		{path: "a/up", typ: abi.TypeSymlink},
		{path: "a/up", follow: true, typ: abi.TypeRegular},
		{path: "a/deep/", typ: abi.TypeDirectory},
		{path: "a/deep/file", typ: abi.TypeRegular},
		{path: "a/deep/../c", typ: abi.TypeDirectory}, // the parent is that of the link's target
		{path: "a/out", typ: abi.TypeSymlink},
		{path: "a/out", follow: true, errno: errEscape},
		{path: "a/../..", errno: errEscape},
		{path: "../mount/top", errno: errEscape},
		{path: "/top", errno: errEscape},
		{path: "loop", follow: true, errno: abi.ELOOP},
		{path: "loop/x", errno: abi.ELOOP},
		{path: "top/", errno: abi.ENOTDIR},
		{path: "missing/..", errno: abi.ENOENT},
		{path: "", errno: abi.ENOENT},
		{path: "top\x00", errno: abi.EINVAL},
		{path: strings.Repeat("./", MaxPath), errno: abi.ENAMETOOLONG},
	}
	forEachDir(t, tree, func(t *testing.T, dir Dir) {
		for _, c := range cases {
			stat, err := Path{Base: dir, Name: c.path, Follow: c.follow}.Stat()
			if stat.Type != c.typ || abi.ErrnoOf(err) != c.errno {
				t.Errorf("%.40q, follow %v: got type %d and %v, want type %d and %v", c.path, c.follow, stat.Type, err, c.typ, c.errno)
			}
		}
	})
}

// A countedDir counts the directories that have been entered through it and not closed.
type countedDir struct {
	Dir
	open *int
}

func (d countedDir) Enter(name string) (Dir, error) {
	dir, err := d.Dir.Enter(name)
	if err != nil {
		return nil, err
	}
	*d.open++
	return countedDir{dir, d.open}, nil
}

func (d countedDir) Close() error {
	*d.open--
	return d.Dir.Close()
}

func TestWalkClosesWhatItEnters(t *testing.T) {
	base, err := OpenFS(tree, 1)
	must(t, err)
	for _, path := range []string{"top", "a/b/c/file", "a/deep/../..", "a/b/missing/x", "a/out"} {
		open := 0
		_, _ = Path{Base: countedDir{base, &open}, Name: path, Follow: true}.Stat()
		if open != 0 {
			t.Errorf("%q leaves %d directories open", path, open)
		}
	}
}

func TestListingGivesEachEntryOnce(t *testing.T) {
	files := fstest.MapFS{}
	want := []string{".", ".."}
	for i := range 2*listBatch + 1 {
		name := strconv.Itoa(i)
		files[name] = &fstest.MapFile{}
		want = append(want, name)
	}
	slices.Sort(want)
	forEachDir(t, files, func(t *testing.T, dir Dir) {
		var listing Listing
		defer listing.Close()
		must(t, listing.Seek(dir, 0))
		var got []string
		for {
			entry, err := listing.At(dir, uint64(len(got)), t.Context().Err)
			if err == io.EOF {
				break
			}
			must(t, err)
			got = append(got, entry.Name)
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	})
}
