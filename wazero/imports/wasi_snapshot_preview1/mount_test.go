package wasi_snapshot_preview1_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tetratelabs/wazero"
	experimentalsys "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/experimental/sysfs"
	"github.com/tetratelabs/wazero/sys"
)

func withSysFS(config wazero.FSConfig, fsys experimentalsys.FS, path string) wazero.FSConfig {
	return config.(sysfs.FSConfig).WithSysFSMount(fsys, path)
}

// A wrappedFS hides the type of a file system, so that its methods are used.
type wrappedFS struct{ experimentalsys.FS }

// writableMounts and readOnlyMounts are the ways to mount a folder.
var (
	writableMounts = map[string]func(dir string) experimentalsys.FS{
		"DirFS":   sysfs.DirFS,
		"wrapped": func(dir string) experimentalsys.FS { return wrappedFS{sysfs.DirFS(dir)} },
	}
	readOnlyMounts = map[string]func(dir string) experimentalsys.FS{
		"ReadFS":            func(dir string) experimentalsys.FS { return &sysfs.ReadFS{FS: sysfs.DirFS(dir)} },
		"ReadFS of wrapped": func(dir string) experimentalsys.FS { return &sysfs.ReadFS{FS: wrappedFS{sysfs.DirFS(dir)}} },
		"wrapped ReadFS":    func(dir string) experimentalsys.FS { return wrappedFS{&sysfs.ReadFS{FS: sysfs.DirFS(dir)}} },
		"os.DirFS":          func(dir string) experimentalsys.FS { return &sysfs.AdaptFS{FS: os.DirFS(dir)} },
		"fs.Sub": func(dir string) experimentalsys.FS {
			sub, _ := fs.Sub(os.DirFS(filepath.Dir(dir)), filepath.Base(dir))
			return &sysfs.AdaptFS{FS: sub}
		},
	}
)

// eachMount gives test a guest that has a new folder, with a/file in it, as descriptor 3.
func eachMount(t *testing.T, ways map[string]func(string) experimentalsys.FS, test func(g *guest, dir string)) {
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "mount")
			g := mounting(t, withSysFS(wazero.NewFSConfig(), way(dir), "/"))
			g.open(errNoEntry, 3, "a/file", 0, mayRead) // the folder may come later
			must(t, os.MkdirAll(filepath.Join(dir, "a"), 0o777))
			must(t, os.WriteFile(filepath.Join(dir, "a", "file"), []byte("content"), 0o666))
			test(g, dir)
		})
	}
}

func eachMountOfAnyKind(t *testing.T, test func(g *guest, dir string)) {
	eachMount(t, writableMounts, test)
	eachMount(t, readOnlyMounts, test)
}

func symlink(t testing.TB, target, link string) {
	_ = os.Symlink(target, link) // Wine reports success, and makes nothing
	if _, err := os.Readlink(link); err != nil {
		t.Skip("skipped: this user cannot make symbolic links")
	}
}

func TestPreopenNames(t *testing.T) {
	var files fstest.MapFS
	g := mounting(t, withSysFS(wazero.NewFSConfig(), experimentalsys.UnimplementedFS{}, "/nothing").
		WithFSMount(files, "tmp").
		WithFSMount(files, "./").
		WithFSMount(files, "/gone").
		WithFSMount(files, "..").
		WithFSMount(files, "./tmp/").
		WithFSMount(nil, "gone"))
	for i, want := range []string{"./tmp/", "/", ".."} {
		g.want(0, "fd_prestat_get", 3+i, resultAt)
		size := int(g.uint64At(resultAt) >> 32)
		g.want(0, "fd_prestat_dir_name", 3+i, freeFrom, size)
		if got := g.text(freeFrom, size); got != want {
			t.Errorf("mount %d is at %q, want %q", i, got, want)
		}
	}
	g.want(errBadDescriptor, "fd_prestat_get", 6, resultAt)
}

func TestReading(t *testing.T) {
	eachMountOfAnyKind(t, func(g *guest, _ string) {
		dir := g.open(0, 3, "a", 0, 0)
		fd := g.open(0, dir, "file", 0, 0)
		g.want(errBadDescriptor, "fd_readdir", fd, string(make([]byte, 64)), 0, resultAt)
		g.wantRead("tent", fd, 3)
		g.wantRead("content", fd)
		g.wantRead("", fd)
		g.want(0, "fd_seek", fd, -2, io.SeekEnd, resultAt)
		g.wantRead("nt", fd)
		g.want(0, "path_filestat_get", 3, followLinks, "a/file", resultAt)
		inode, size := g.uint64At(resultAt+8), g.uint64At(resultAt+32)
		for range 2 {
			if entries := g.list(dir); size != 7 || len(entries) != 1 || entries["file"] != inode {
				g.Errorf("a file of inode %d and size %d is listed as %v", inode, size, entries)
			}
		}
	})
}

func TestWriting(t *testing.T) {
	eachMount(t, writableMounts, func(g *guest, dir string) {
		g.want(0, "path_create_directory", 3, "b")
		fd := g.open(0, 3, "b/new", create, 0)
		g.write(0, fd, "hello, world")
		g.want(0, "fd_pwrite", fd, buffer("J"), 0, resultAt)
		g.want(0, "fd_filestat_set_size", fd, 5)
		g.want(0, "fd_allocate", fd, 0, 6)
		g.want(0, "fd_fdstat_set_flags", fd, appendMode)
		g.write(0, fd, "!")
		const setModified = 4
		g.want(0, "fd_filestat_set_times", fd, 0, uint64(5e9), setModified)
		g.want(0, "fd_sync", fd)
		g.want(errNoFunction, "fd_fdstat_set_rights", fd, 0, 0)
		g.want(0, "fd_close", fd)
		g.want(0, "path_rename", 3, "b/new", 3, "b/moved")
		g.want(0, "path_link", 3, 0, "b/moved", 3, "linked")
		g.want(0, "path_unlink_file", 3, "a/file")
		g.want(0, "path_remove_directory", 3, "a")

		if names := slices.Sorted(maps.Keys(g.list(3))); !slices.Equal(names, []string{"b", "linked"}) {
			g.Errorf("the folder has %v", names)
		}
		content, err := os.ReadFile(filepath.Join(dir, "linked"))
		info, statErr := os.Stat(filepath.Join(dir, "linked"))
		must(g, errors.Join(err, statErr))
		isPrivate := info.Mode() == 0o600 || runtime.GOOS == "windows"
		if string(content) != "Jello\x00!" || info.ModTime().Unix() != 5 || !isPrivate {
			g.Errorf("the file holds %q, and is %s", content, fs.FormatFileInfo(info))
		}
	})
}

func TestAReaderThatTruncatesCannotWrite(t *testing.T) {
	eachMount(t, writableMounts, func(g *guest, _ string) {
		fd := g.open(0, 3, "a/file", create|truncate, mayRead)
		g.write(errBadDescriptor, fd, "x")
		g.wantRead("", fd)
	})
}

func TestReadOnlyMountsStayUnchanged(t *testing.T) {
	eachMount(t, readOnlyMounts, func(g *guest, dir string) {
		for _, call := range [][]any{
			{"path_open", 3, 0, "new", create, mayRead, 0, 0, resultAt},
			{"path_open", 3, 0, "a/file", truncate, mayRead, 0, 0, resultAt},
			{"path_open", 3, 0, "a/file", 0, allRights, 0, 0, resultAt},
			{"fd_write", 4, buffer("x"), resultAt},
			{"fd_write", 5, buffer("x"), resultAt},
			{"fd_filestat_set_size", 4, 0},
			{"path_create_directory", 3, "new"},
			{"path_rename", 3, "a", 3, "new"},
			{"path_unlink_file", 3, "a/file"},
		} {
			_, err := g.module.ExportedFunction(call[0].(string)).Call(g.Context(), g.stack(call[1:]...)...)
			must(g, err)
		}
		g.wantRead("content", g.open(0, 3, "a/file", 0, mayRead))
		if entries, _ := os.ReadDir(dir); len(entries) != 1 {
			g.Errorf("the folder has %v", entries)
		}
	})
	g := mounting(t, wazero.NewFSConfig().WithReadOnlyDirMount(".", "/").WithFSMount(os.DirFS("."), "/fs"))
	g.open(errReadOnly, 3, "wasi.go", 0, allRights)
	g.open(0, 4, "wasi.go", 0, allRights)
}

func TestNothingLeavesAMount(t *testing.T) {
	eachMountOfAnyKind(t, func(g *guest, dir string) {
		secret := filepath.Join(dir, "..", "secret")
		must(g, os.WriteFile(secret, nil, 0o666))
		symlink(g, "..", filepath.Join(dir, "up"))
		symlink(g, secret, filepath.Join(dir, "absolute"))
		symlink(g, "a/file", filepath.Join(dir, "inside"))
		for _, path := range []string{"../secret", "a/../../secret", "up/secret", "absolute", secret} {
			g.open(errNotPermitted, 3, filepath.ToSlash(path), 0, mayRead)
			g.want(errNotPermitted, "path_filestat_get", 3, followLinks, filepath.ToSlash(path), resultAt)
		}
		g.wantRead("content", g.open(0, 3, "inside", 0, mayRead))
	})
}

func TestMountOfTheHostsRoot(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "file"), []byte("content"), 0o666))
	symlink(t, dir, filepath.Join(dir, "link"))
	root := filepath.VolumeName(dir) + string(filepath.Separator)
	g := mounting(t, wazero.NewFSConfig().WithReadOnlyDirMount(root, "/"))
	g.wantRead("content", g.open(0, 3, filepath.ToSlash(dir[len(root):])+"/link/file", 0, mayRead))
}

func TestRenameBetweenMounts(t *testing.T) {
	for _, way := range writableMounts {
		fsys := way(t.TempDir())
		g := mounting(t, withSysFS(withSysFS(wazero.NewFSConfig(), fsys, "/a"), fsys, "/b").WithDirMount(t.TempDir(), "/c"))
		g.want(0, "path_create_directory", 3, "old")
		g.want(0, "path_rename", 3, "old", 4, "new")
		g.want(errCrossDevice, "path_rename", 3, "new", 5, "new")
	}
}

func TestManyDescriptors(t *testing.T) {
	g := newGuest(t, wazero.NewModuleConfig().WithFS(fstest.MapFS{"f": {}}))
	for want := 4; want < 3000; want++ {
		if fd := g.open(0, 3, "f", 0, mayRead); fd != want {
			t.Fatalf("got descriptor %d, want %d", fd, want)
		}
	}
}

func TestStatOfAnFSFile(t *testing.T) {
	given := &sys.Stat_t{Dev: 1, Ino: 2, Nlink: 3, Size: 7, Atim: 5, Ctim: 6, Mtim: 8}
	g := newGuest(t, wazero.NewModuleConfig().WithFS(fstest.MapFS{"f": {Sys: given}}))
	const regular = 4
	for _, call := range [][]any{{"path_filestat_get", 3, 0, "f"}, {"fd_filestat_get", g.open(0, 3, "f", 0, 0)}} {
		g.want(0, call[0].(string), append(call[1:], resultAt)...)
		for i, want := range []uint64{1, 2, regular, 3, 7, 5, 8, 6} {
			if got := g.uint64At(resultAt + 8*uint32(i)); got != want {
				t.Errorf("field %d of %s is %d, want %d", i, call[0], got, want)
			}
		}
	}
}

// An openFunc is an fs.FS.
type openFunc func(name string) (fs.File, error)

func (f openFunc) Open(name string) (fs.File, error) { return f(name) }

// A bufferFile can be written, but cannot seek.
type bufferFile struct {
	fs.File
	buffer *bytes.Buffer
}

func (f bufferFile) Write(p []byte) (int, error) { return f.buffer.Write(p) }

func TestFSWithWritableFilesAndNoDirectories(t *testing.T) {
	var written bytes.Buffer
	var opened []string
	g := newGuest(t, wazero.NewModuleConfig().WithFS(openFunc(func(name string) (fs.File, error) {
		if name != "." {
			opened = append(opened, name)
		}
		file, err := fstest.MapFS{"a/b/f": {Data: []byte("content")}}.Open(name)
		return bufferFile{file, &written}, err
	})))
	fd := g.open(0, 3, "a/b/f", 0, mayRead)
	g.write(0, fd, "hello")
	g.wantRead("content", fd)
	if written.String() != "hello" || !slices.Equal(opened, []string{"a/b/f"}) {
		t.Errorf("wrote %q, having opened %v", &written, opened)
	}
}

// A minimalFS can only open, and its files can only be read.
type minimalFS struct {
	experimentalsys.UnimplementedFS
}

func (minimalFS) OpenFile(name string, _ experimentalsys.Oflag, _ fs.FileMode) (experimentalsys.File, experimentalsys.Errno) {
	if name != "f" {
		return nil, experimentalsys.EACCES
	}
	return &minimalFile{content: strings.NewReader("content")}, 0
}

type minimalFile struct {
	experimentalsys.UnimplementedFile
	content     io.Reader
	nonblocking bool
}

func (f *minimalFile) Read(p []byte) (int, experimentalsys.Errno) {
	if f.nonblocking {
		return 0, experimentalsys.EAGAIN
	}
	n, _ := f.content.Read(p)
	return n, 0
}

func (f *minimalFile) IsNonblock() bool { return f.nonblocking }

func (f *minimalFile) SetNonblock(enable bool) experimentalsys.Errno {
	f.nonblocking = enable
	return 0
}

func TestMinimalSysFS(t *testing.T) {
	g := mounting(t, withSysFS(wazero.NewFSConfig(), minimalFS{}, "/"))
	const errAccess = 2
	g.open(errAccess, 3, "other", 0, 0)
	g.want(errNoFunction, "path_create_directory", 3, "dir")
	fd := g.open(0, 3, "f", 0, allRights)
	g.write(errBadDescriptor, fd, "x")
	g.wantRead("content", fd)
	g.wantRead("", fd)
	g.want(0, "fd_fdstat_set_flags", fd, nonblock)
	g.want(errAgain, "fd_read", fd, buffer("...."), resultAt)
}
