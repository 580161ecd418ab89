package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/tetratelabs/wazero/experimental/sys"
)

func want(t *testing.T, want, got sys.Errno) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func errnoOf[T any](_ T, errno sys.Errno) sys.Errno { return errno }

func open(t *testing.T, fsys sys.FS, name string, flag sys.Oflag) sys.File {
	t.Helper()
	f, errno := fsys.OpenFile(name, flag, 0o600)
	if errno != 0 {
		t.Fatal(errno)
	}
	t.Cleanup(func() { want(t, 0, f.Close()) })
	return f
}

func wantContent(t *testing.T, content string, f sys.File, offset int64) {
	t.Helper()
	buf := make([]byte, 64)
	if n, errno := f.Pread(buf, offset); errno != 0 || string(buf[:n]) != content {
		t.Errorf("read %q with %q, want %q", buf[:n], errno, content)
	}
}

func TestFoldersGoToTamarackAsThemselves(t *testing.T) {
	if m := Mount(DirFS("dir")); m.Dir != "dir" || m.ReadOnly {
		t.Errorf("a DirFS is %+v", m)
	}
	if m := Mount(&ReadFS{DirFS("dir")}); m.Dir != "dir" || !m.ReadOnly {
		t.Errorf("a ReadFS of one is %+v", m)
	}
	if m := Mount(&AdaptFS{os.DirFS("dir")}); m.FS != os.DirFS("dir") {
		t.Errorf("an os.DirFS is %+v", m)
	}
	for _, nameless := range []sys.FS{DirFS(""), &AdaptFS{os.DirFS("")}} {
		if _, err := Mount(nameless).Writable.Lstat("etc"); err == nil {
			t.Errorf("%T without a folder shows something", nameless)
		}
	}
}

func TestDirFS(t *testing.T) {
	dir := t.TempDir()
	fsys := DirFS(dir)
	want(t, 0, fsys.Mkdir("sub", 0o700))
	want(t, sys.EEXIST, fsys.Mkdir("sub", 0o700))
	want(t, sys.ENOENT, fsys.Mkdir("missing/sub", 0o700))
	f := open(t, fsys, "sub/file", sys.O_RDWR|sys.O_CREAT|sys.O_EXCL|sys.O_TRUNC)
	want(t, 0, errnoOf(f.Write([]byte("abcd"))))
	want(t, 0, errnoOf(f.Seek(1, io.SeekStart)))
	want(t, 0, f.SetAppend(true))
	want(t, 0, f.SetAppend(false))
	want(t, 0, errnoOf(f.Write([]byte("B"))))
	want(t, 0, f.SetAppend(true))
	want(t, 0, errnoOf(f.Write([]byte("e"))))
	wantContent(t, "aBcde", f, 0)

	want(t, 0, f.Utimens(3e9, 4e9))
	want(t, 0, fsys.Utimens("sub/file", sys.UTIME_OMIT, 5e9))
	if stat, _ := fsys.Stat("sub/file"); stat.Atim != 3e9 || stat.Mtim != 5e9 || stat.Size != 5 || stat.Nlink != 1 {
		t.Errorf("the file is %+v", stat)
	}
	want(t, sys.EEXIST, errnoOf(fsys.OpenFile("sub/file", sys.O_RDWR|sys.O_CREAT|sys.O_EXCL, 0o600)))
	want(t, sys.ENOTDIR, errnoOf(fsys.OpenFile("sub/file", sys.O_DIRECTORY, 0)))
	want(t, sys.EISDIR, fsys.Unlink("sub"))
	want(t, sys.ENOTEMPTY, fsys.Rmdir("sub"))
	want(t, sys.EPERM, fsys.Symlink(filepath.ToSlash(dir[len(filepath.VolumeName(dir)):]), "link"))
	want(t, 0, f.Close())
	want(t, sys.EBADF, errnoOf(f.Read(make([]byte, 1))))
}

func TestHostFileDoesNotTouchItsSuccessor(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("skipped: Windows renames no file that is open")
	}
	fsys := DirFS(t.TempDir())
	f := open(t, fsys, "file", sys.O_RDWR|sys.O_CREAT)
	want(t, 0, fsys.Rename("file", "moved"))
	open(t, fsys, "file", sys.O_RDWR|sys.O_CREAT)
	want(t, sys.ENOENT, f.SetAppend(true))
	want(t, sys.ENOENT, f.Utimens(1, 1))
}

func TestDirectoriesRewind(t *testing.T) {
	files := fstest.MapFS{"sub/a": {}, "sub/b": {}}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	for _, fsys := range []sys.FS{DirFS(dir), &AdaptFS{files}} {
		sub := open(t, fsys, "sub", sys.O_DIRECTORY)
		for range 2 {
			for _, count := range []int{1, 1, 0} {
				if entries, errno := sub.Readdir(1); len(entries) != count || errno != 0 {
					t.Errorf("%v lists %v with %q", fsys, entries, errno)
				}
			}
			want(t, 0, errnoOf(sub.Seek(0, io.SeekStart)))
		}
		want(t, sys.EISDIR, errnoOf(sub.Read(make([]byte, 1))))
		want(t, sys.EBADF, errnoOf(open(t, fsys, "sub/a", 0).Readdir(1)))
	}
}

// A seekOnlyFS has files that can seek, but not read at an offset.
type seekOnlyFS struct{ fs.FS }

func (s seekOnlyFS) Open(name string) (fs.File, error) {
	f, err := s.FS.Open(name)
	return struct {
		fs.File
		io.Seeker
	}{f, f.(io.Seeker)}, err
}

func TestPreadBySeeking(t *testing.T) {
	f := open(t, &AdaptFS{seekOnlyFS{fstest.MapFS{"f": {Data: []byte("content")}}}}, "/./f", 0)
	want(t, 0, errnoOf(f.Seek(1, io.SeekStart)))
	wantContent(t, "tent", f, 3)
	if position, _ := f.Seek(0, io.SeekCurrent); position != 1 {
		t.Errorf("the position has moved to %d", position)
	}
	want(t, sys.ENOSYS, errnoOf(f.Write([]byte("x"))))
}

func TestUnwrapOSError(t *testing.T) {
	for errno := sys.EACCES; errno <= sys.EROFS; errno++ {
		want(t, errno, sys.UnwrapOSError(&fs.PathError{Err: errno.Unwrap()}))
	}
	want(t, 0, sys.UnwrapOSError(io.EOF))
	want(t, sys.EPERM, sys.UnwrapOSError(&os.LinkError{Err: fs.ErrPermission}))
	want(t, sys.EIO, sys.UnwrapOSError(os.NewSyscallError("call", syscall.E2BIG)))
	if !errors.Is(sys.ENOENT, fs.ErrNotExist) || sys.Errno(99).Error() != "Errno(99)" {
		t.Error("an Errno is not the error that it should be")
	}
}
