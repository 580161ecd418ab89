package wasi_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasi"
)

// Flags and rights of path_open.
const (
	followLinks = 1
	create      = 1
	mayRead     = 1 << 1
	mayWrite    = 1 << 6
)

func (d *driver) open(errno, dir int, path string, flags, rights int) (fd int) {
	d.Helper()
	return d.want(errno, "path_open", dir, followLinks, path, flags, rights, 0, 0, resultAt)
}

// either returns the errno that is expected in strict or in lenient mode.
func either(lenient bool, strictErrno, lenientErrno int) int {
	if lenient {
		return lenientErrno
	}
	return strictErrno
}

func TestLazyMount(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "later")
	d := newDriver(t, wasi.Config{Mounts: []wasi.Mount{{Dir: dir, Lazy: true}, {FS: os.DirFS(dir), Lazy: true}}})
	for fd := 3; fd <= 4; fd++ {
		d.want(0, "fd_prestat_get", fd, resultAt)
		d.want(0, "fd_fdstat_get", fd, resultAt)
		d.want(errNoEntry, "fd_filestat_get", fd, resultAt)
		d.want(errNoEntry, "fd_readdir", fd, "....", 0, resultAt)
		d.want(errNoEntry, "fd_sync", fd)
		d.open(errNoEntry, fd, "file", 0, mayRead)
	}
	must(t, os.Mkdir(dir, 0o777))
	d.want(0, "fd_write", d.open(0, 3, "file", create, mayWrite), buffer("text"), resultAt)
	d.want(0, "path_rename", 3, "file", 3, "moved")
	d.wantRead("text", d.open(0, 4, "moved", 0, mayRead))
}

func TestPrivateMount(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("skipped: Windows has no permission bits")
	}
	dir := t.TempDir()
	d := newDriver(t, wasi.Config{Mounts: []wasi.Mount{{Dir: dir, Private: true}}})
	d.want(0, "path_create_directory", 3, "sub")
	d.open(0, d.open(0, 3, "sub", 0, mayRead), "file", create, mayWrite)
	for name, want := range map[string]fs.FileMode{"sub": 0o700, "sub/file": 0o600} {
		info, err := os.Stat(filepath.Join(dir, name))
		must(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has mode %v, want %v", name, info.Mode(), want)
		}
	}
}

// A memoryFS can only make directories.
type memoryFS struct {
	wasi.WritableFS
	files fstest.MapFS
}

func (m memoryFS) ReadLink(string) (string, error)        { return "", errors.ErrUnsupported }
func (m memoryFS) Lstat(name string) (fs.FileInfo, error) { return m.files.Lstat(name) }

func (m memoryFS) Mkdir(name string, perm fs.FileMode) error {
	m.files[name] = &fstest.MapFile{Mode: fs.ModeDir | perm}
	return nil
}

func (memoryFS) Details(info fs.FileInfo) wasi.FileDetails {
	return wasi.FileDetails{Device: 1, Inode: 2, Type: info.Mode(), Links: 3, Accessed: time.Unix(0, 4), Changed: time.Unix(0, 5)}
}

func TestWritableMount(t *testing.T) {
	fsys := memoryFS{files: fstest.MapFS{}}
	d := newDriver(t, wasi.Config{Lenient: true, Mounts: []wasi.Mount{{Writable: fsys}, {Writable: fsys, ReadOnly: true}}})
	d.want(0, "path_create_directory", 3, "a/../b")
	d.want(errNotPermitted, "path_create_directory", 3, "../c")
	d.want(errReadOnly, "path_create_directory", 4, "d")
	if len(fsys.files) != 1 || fsys.files["b"] == nil {
		t.Errorf("the files are %v", fsys.files)
	}
	d.want(0, "path_filestat_get", 4, followLinks, "b", resultAt)
	const directory = 3
	if stat, _ := tamarack.ReadValue[[8]uint64](d.memory, resultAt); stat != [8]uint64{1, 2, directory, 3, 0, 4, 0, 5} {
		t.Errorf("the filestat is %v", stat)
	}
	_, err := wasi.New(wasi.Config{Mounts: []wasi.Mount{{Dir: ".", Writable: fsys}}})
	if err == nil || !strings.Contains(err.Error(), "exactly one of") {
		t.Errorf("a mount of two things gave %v", err)
	}
}

func TestLenientRules(t *testing.T) {
	for _, lenient := range []bool{false, true} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "file"), []byte("text"), 0o666))
		stdin, err := os.Open(filepath.Join(dir, "file"))
		must(t, err)
		t.Cleanup(func() { must(t, stdin.Close()) })
		d := newDriver(t, wasi.Config{Lenient: lenient, Stdin: stdin, Mounts: []wasi.Mount{
			{Dir: dir}, {Dir: dir, Path: "/again"}, {FS: os.DirFS(dir)}, {Dir: dir, ReadOnly: true},
		}})
		fd := d.open(0, 3, "new", create, 0)
		d.want(either(lenient, errBadDescriptor, 0), "fd_write", fd, buffer("x"), resultAt)
		d.want(either(lenient, errBadDescriptor, 0), "fd_allocate", fd, 0, 0)
		d.want(either(lenient, 0, errNoFunction), "fd_fdstat_set_rights", fd, 0, 0)
		d.want(either(lenient, errNotDirectory, errBadDescriptor), "fd_readdir", fd, "....", 0, resultAt)
		d.want(0, "fd_close", fd)
		d.want(either(lenient, errCrossDevice, 0), "path_rename", 3, "new", 4, "moved")
		d.want(either(lenient, errInvalid, 0), "fd_sync", 1)
		d.want(either(lenient, errNoSeek, 0), "fd_seek", 0, 2, 0, resultAt)
		d.want(errBadDescriptor, "fd_write", 0, buffer("x"), resultAt)
		d.open(errReadOnly, 6, "file", 0, mayRead|mayWrite)
		d.open(errReadOnly, 5, "other", create, 0)
		fd = d.open(either(lenient, errReadOnly, 0), 5, "file", 0, mayRead|mayWrite)
		if lenient {
			d.want(errBadDescriptor, "fd_write", fd, buffer("x"), resultAt)
			d.wantRead("text", fd)
			d.wantRead("xt", 0)
		}
	}
}

func TestLenientAbsoluteLinks(t *testing.T) {
	root := t.TempDir()
	mount := filepath.Join(root, "mount")
	must(t, os.MkdirAll(filepath.Join(mount, "sub"), 0o777))
	must(t, os.WriteFile(filepath.Join(mount, "file"), []byte("text"), 0o666))
	must(t, os.WriteFile(mount+"ain", nil, 0o666))
	for name, target := range map[string]string{"top": mount, "file": mount + "/file", "longer": mount + "ain", "up": mount + "/../mountain", "out": root} {
		link := filepath.Join(mount, "sub", name)
		_ = os.Symlink(target, link) // Wine reports success, and makes nothing
		if _, err := os.Readlink(link); err != nil {
			t.Skip("skipped: this user cannot make symbolic links")
		}
	}
	volume := filepath.VolumeName(root) + string(filepath.Separator)
	for _, lenient := range []bool{false, true} {
		d := newDriver(t, wasi.Config{Lenient: lenient, Mounts: []wasi.Mount{{Dir: mount}, {Dir: volume, ReadOnly: true}}})
		inside := either(lenient, errNotPermitted, 0)
		d.open(inside, 3, "sub/file", 0, mayRead)
		d.open(inside, 3, "sub/top/sub/top/file", 0, mayRead)
		d.open(inside, 4, filepath.ToSlash(mount[len(volume):])+"/sub/out/mountain", 0, mayRead)
		for _, outside := range []string{"sub/longer", "sub/up", "sub/out/mountain", "sub/top/../mountain"} {
			d.open(errNotPermitted, 3, outside, 0, mayRead)
		}
		d.open(errNotPermitted, d.open(0, 3, "sub", 0, mayRead), "file", 0, mayRead)
	}
}
