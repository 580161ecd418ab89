package preview1

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/vfs"
)

// A naiveTree is a folder of the host. It follows any link, so all confinement is ours.
type naiveTree string

func openNaiveTree(path string) (vfs.Dir, error) { return vfs.OpenTree(naiveTree(path), 1, nil), nil }

func (t naiveTree) at(name string) string {
	if !fs.ValidPath(name) {
		panic("a Tree was given " + name)
	}
	return filepath.Join(string(t), name)
}

// An appendableFile accepts a change of mode, which no test relies on.
type appendableFile struct{ *os.File }

func (appendableFile) SetAppend(bool) error { return nil }

func (t naiveTree) OpenFile(name string, flag int, perm fs.FileMode) (fs.File, error) {
	file, err := os.OpenFile(t.at(name), flag, perm)
	return appendableFile{file}, err
}

func (t naiveTree) Lstat(name string) (fs.FileInfo, error)    { return os.Lstat(t.at(name)) }
func (t naiveTree) ReadLink(name string) (string, error)      { return os.Readlink(t.at(name)) }
func (t naiveTree) Chtimes(name string, a, m time.Time) error { return os.Chtimes(t.at(name), a, m) }
func (t naiveTree) Mkdir(name string, perm fs.FileMode) error { return os.Mkdir(t.at(name), perm) }
func (t naiveTree) Rmdir(name string) error                   { return syscall.Rmdir(t.at(name)) }
func (t naiveTree) Unlink(name string) error                  { return syscall.Unlink(t.at(name)) }
func (t naiveTree) Symlink(target, name string) error         { return os.Symlink(target, t.at(name)) }
func (t naiveTree) Link(name, newName string) error           { return os.Link(t.at(name), t.at(newName)) }
func (t naiveTree) Rename(name, newName string) error         { return os.Rename(t.at(name), t.at(newName)) }

func TestThreadsCannotRaceOutOfATree(t *testing.T) {
	root := makeTree(t, map[string]string{"outside/file": "secret", "mount/real/file": "fine", "mount/link": "-> ../outside"})
	g := newGuest(t, Grants{})
	g.mount(openNaiveTree, filepath.Join(root, "mount"), false)
	var swapper sync.WaitGroup
	defer swapper.Wait()
	swapper.Go(func() {
		other := g.thread(t.Context())
		for range 500 {
			for _, move := range [][2]string{{"real", "aside"}, {"link", "real"}, {"real", "link"}, {"aside", "real"}} {
				other.do("path_rename", 3, move[0], 3, move[1])
			}
		}
	})
	for range 2000 {
		if content, _ := g.readFile(3, "real/file"); content == "secret" {
			t.Fatal("a race led outside")
		}
	}
}

func TestTimesOfATreeFileDoNotFollowALinkInItsPlace(t *testing.T) {
	root := makeTree(t, map[string]string{"outside/file": "secret", "mount/real/file": "fine", "mount/link": "-> ../outside"})
	g := newGuest(t, Grants{})
	g.mount(openNaiveTree, filepath.Join(root, "mount"), false)
	fd := g.open(3, "real/file", 0, readWrite)
	g.do("path_rename", 3, "real", 3, "aside")
	g.do("path_rename", 3, "link", 3, "real")
	before := snapshot(t, root)
	g.want(abi.ENOENT, "fd_filestat_set_times", fd, 0, 0, abi.SetModified)
	if snapshot(t, root) != before {
		t.Error("the files changed")
	}
}

// A flatTree has files, but no directories that lead to them.
type flatTree struct {
	vfs.Tree
	files   fstest.MapFS
	linkErr error
}

func (t flatTree) ReadLink(string) (string, error) { return "", t.linkErr }

func (t flatTree) OpenFile(name string, _ int, _ fs.FileMode) (fs.File, error) {
	if t.files[name] == nil {
		return nil, fs.ErrNotExist
	}
	file, err := t.files.Open(name)
	return struct{ fs.File }{file}, err
}

func (t flatTree) open(string) (vfs.Dir, error) { return vfs.OpenTree(t, 1, nil), nil }

func TestTreeWithFewAbilities(t *testing.T) {
	files := fstest.MapFS{"a/b/file": {Data: []byte("content")}}
	g := newGuest(t, Grants{})
	g.mount(flatTree{files: files, linkErr: errors.ErrUnsupported}.open, "", false)
	fd := g.open(3, "a/b/file", 0, readWrite)
	g.wantRead("content", fd, 64)
	g.want(abi.EBADF, "fd_write", fd, []string{"x"}, result)
	g.want(abi.ESPIPE, "fd_seek", fd, 0, 0, result)
	g.want(abi.ESPIPE, "fd_pread", fd, []string{"x"}, 0, result)
	g.want(abi.ENOTSUP, "fd_filestat_set_size", fd, 0)
	g.want(abi.ENOTSUP, "fd_fdstat_set_flags", fd, abi.FDAppend)
	g.do("fd_fdstat_set_flags", fd, abi.FDNonblock)
	g.do("fd_sync", fd)

	g.mount(flatTree{files: files, linkErr: syscall.EIO}.open, "", false)
	g.want(abi.EIO, "path_open", 5, follow, "a/b/file", 0, read, 0, 0, result)
}

func TestTreeTransfersMoreThanItsBuffer(t *testing.T) {
	g := newGuest(t, Grants{})
	g.mem = make([]byte, 1<<20)
	g.mount(openNaiveTree, t.TempDir(), false)
	fd := g.open(3, "file", abi.OpenCreate, readWrite)
	text := strings.Repeat("0123456", 20_000)
	if n := g.do("fd_pwrite", fd, []string{text}, 3, result); int(n) != len(text) {
		t.Errorf("wrote %d bytes of %d", n, len(text))
	}
	g.wantRead(text[1:], fd, 200_000, 4)
	g.wantRead("\x00\x00\x00"+text, fd, 200_000)
}
