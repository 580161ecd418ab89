package preview1

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/vfs"
)

// allBackends adds a Tree and both ways to mount an fs.FS, each over one that follows links out.
var allBackends = func() map[string]func(string) (vfs.Dir, error) {
	all := maps.Clone(hostBackends)
	all["tree"] = openNaiveTree
	all["DirFS"] = func(path string) (vfs.Dir, error) { return vfs.OpenFS(os.DirFS(path), 1) }
	all["FS"] = func(path string) (vfs.Dir, error) {
		return vfs.OpenFS(struct{ fs.ReadLinkFS }{os.DirFS(path).(fs.ReadLinkFS)}, 1)
	}
	return all
}()

// snapshot describes all that a guest could change under root.
func snapshot(t *testing.T, root string) string {
	var b strings.Builder
	must(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			content, _ := os.ReadFile(path)
			fmt.Fprintf(&b, "%s %v %v %q\n", path, info.Mode(), info.ModTime(), content)
		}
		return err
	}))
	return b.String()
}

// withFile opens the test's file, and makes a call on it.
func withFile(rights abi.Rights, name string, args ...any) func(*guest, uint32) abi.Errno {
	return func(g *guest, dir uint32) abi.Errno {
		fd, errno := g.tryOpen(dir, "file", 0, rights)
		if errno != abi.Success {
			return errno
		}
		return g.try(name, append([]any{fd}, args...)...)
	}
}

// dirArg stands for the directory under test in the arguments of withDir.
type dirArg struct{}

func withDir(name string, args ...any) func(*guest, uint32) abi.Errno {
	return func(g *guest, dir uint32) abi.Errno {
		var filled []any
		for _, arg := range args {
			if arg == (dirArg{}) {
				arg = dir
			}
			filled = append(filled, arg)
		}
		return g.try(name, filled...)
	}
}

func TestOperationsByPermission(t *testing.T) {
	var dir dirArg
	operations := []struct {
		name    string
		changes bool
		run     func(*guest, uint32) abi.Errno
	}{
		{"read", false, withFile(read, "fd_read", []string{"...."}, result)},
		{"pread", false, withFile(read, "fd_pread", []string{"...."}, 1, result)},
		{"seek", false, withFile(read, "fd_seek", 1, 0, result)},
		{"fstat", false, withFile(read, "fd_filestat_get", result)},
		{"advise", false, withFile(read, "fd_advise", 0, 1, 1)},
		{"set append", false, withFile(read, "fd_fdstat_set_flags", abi.FDAppend)},
		{"stat", false, withDir("path_filestat_get", dir, follow, "link", result)},
		{"readlink", false, withDir("path_readlink", dir, "link", "....", result)},
		{"readdir", false, withDir("fd_readdir", dir, strings.Repeat(".", 200), 0, result)},
		{"write", true, withFile(write, "fd_write", []string{"x"}, result)},
		{"pwrite", true, withFile(readWrite, "fd_pwrite", []string{"x"}, 1, result)},
		{"allocate", true, withFile(write, "fd_allocate", 0, 100)},
		{"set size", true, withFile(write, "fd_filestat_set_size", 1)},
		{"set times of a reader", true, withFile(read, "fd_filestat_set_times", 0, 0, abi.SetModified)},
		{"set times of the directory", true, withDir("fd_filestat_set_times", dir, 0, 0, abi.SetModified)},
		{"set times by path", true, withDir("path_filestat_set_times", dir, follow, "link", 0, 0, abi.SetModified)},
		{"create", true, withDir("path_open", dir, 0, "new", abi.OpenCreate, read, 0, 0, result)},
		{"truncate", true, withDir("path_open", dir, 0, "file", abi.OpenTruncate, read, 0, 0, result)},
		{"truncate with no rights", true, withDir("path_open", dir, 0, "file", abi.OpenTruncate, 0, 0, 0, result)},
		{"mkdir", true, withDir("path_create_directory", dir, "new")},
		{"rmdir", true, withDir("path_remove_directory", dir, "empty")},
		{"unlink", true, withDir("path_unlink_file", dir, "file")},
		{"symlink", true, withDir("path_symlink", "file", dir, "new")},
		{"link", true, withDir("path_link", dir, 0, "file", dir, "new")},
		{"rename", true, withDir("path_rename", dir, "file", dir, "new")},
	}
	for backend, open := range allBackends {
		for _, readOnly := range []bool{true, false} {
			if !readOnly && strings.HasSuffix(backend, "FS") {
				continue
			}
			for _, op := range operations {
				t.Run(fmt.Sprintf("%s/readOnly=%v/%s", backend, readOnly, op.name), func(t *testing.T) {
					tree := map[string]string{"sub/file": "content", "sub/empty/": ""}
					if slices.Contains([]string{"stat", "readlink", "set times by path", "symlink"}, op.name) {
						tree["sub/link"] = "-> file"
					}
					root := makeTree(t, tree)
					g := newGuest(t, Grants{})
					g.mount(open, root, readOnly)
					before := snapshot(t, root)
					errno := op.run(g, g.open(3, "sub", abi.OpenDirectory, read))
					changed := snapshot(t, root) != before

					want := abi.Success
					if readOnly && op.changes {
						want = abi.EROFS
					} else if errno == abi.ENOTSUP && op.changes && !changed {
						t.Skip("skipped: this backend lacks the operation on this system")
					}
					if errno != want || changed != (op.changes && !readOnly) {
						t.Errorf("got %v, want %v; changed: %v", errno, want, changed)
					}
				})
			}
		}
	}
}

func TestReaderCannotWrite(t *testing.T) {
	for _, readOnly := range []bool{true, false} {
		g := newGuest(t, Grants{})
		g.mount(vfs.OpenHost, makeTree(t, map[string]string{"file": "content"}), readOnly)
		fd := g.open(3, "file", 0, ^write)
		g.want(abi.EBADF, "fd_write", fd, []string{"x"}, result)
		g.want(abi.EBADF, "fd_filestat_set_size", fd, 0)
		g.want(abi.EBADF, "fd_allocate", fd, 0, 100)
		g.want(abi.ENOTCAPABLE, "fd_fdstat_set_rights", fd, readWrite, 0)
		g.wantRead("content", fd, 64)
	}
}

func TestNothingCrossesMounts(t *testing.T) {
	root := makeTree(t, map[string]string{"a/file": "a", "b/file": "b", "locked/file": "locked"})
	g := newGuest(t, Grants{})
	g.mount(vfs.OpenHost, filepath.Join(root, "a"), false)
	g.mount(vfs.OpenRoot, filepath.Join(root, "b"), false)
	g.mount(vfs.OpenHost, filepath.Join(root, "locked"), true)
	before := snapshot(t, root)
	for _, c := range []struct {
		from, to int
		want     abi.Errno
	}{{3, 4, abi.EXDEV}, {4, 3, abi.EXDEV}, {5, 3, abi.EROFS}, {3, 5, abi.EROFS}} {
		g.want(c.want, "path_link", c.from, 0, "file", c.to, "new")
		g.want(c.want, "path_rename", c.from, "file", c.to, "new")
	}
	if snapshot(t, root) != before {
		t.Error("the files changed")
	}
}

var linkedTree = map[string]string{
	"outside/secret": "secret", "outside/empty/": "", "outside/link": "-> secret",
	"mount/file": "top", "mount/a/b/file": "deep",
	"mount/up":          "-> ..",
	"mount/out":         "-> ../outside",
	"mount/absolute":    "-> ROOT/outside",
	"mount/chain":       "-> a/b/out",
	"mount/a/b/out":     "-> ../../../outside",
	"mount/a/b/top":     "-> ../..",
	"mount/a/b/sibling": "-> ../b/file",
	"mount/secret":      "-> ../outside/secret",
	"mount/dangling":    "-> ../outside/new",
	"mount/deep":        "-> a/b/",
	"mount/loop":        "-> loop",
}

func TestPathsStayInside(t *testing.T) {
	for backend, open := range allBackends {
		t.Run(backend, func(t *testing.T) {
			root := makeTree(t, linkedTree)
			g := newGuest(t, Grants{})
			g.mount(open, filepath.Join(root, "mount"), false)
			before := snapshot(t, root)
			ways := []string{"../outside", "a/../../outside", "up/outside", "out", "absolute", "chain",
				"a/b/out", "a/b/top/../outside", "deep/../../../outside", "/" + filepath.ToSlash(root) + "/outside"}
			for _, way := range ways {
				g.want(abi.EPERM, "path_open", 3, 0, way+"/", 0, read, 0, 0, result)
				g.want(abi.EPERM, "path_open", 3, follow, way+"/secret", abi.OpenTruncate, readWrite, 0, 0, result)
				g.want(abi.EPERM, "path_filestat_get", 3, 0, way+"/", result)
				g.want(abi.EPERM, "path_filestat_set_times", 3, follow, way, 0, 0, abi.SetModified)
				g.want(abi.EPERM, "path_readlink", 3, way+"/link", "....", result)
				g.want(abi.EPERM, "path_create_directory", 3, way+"/new")
				g.want(abi.EPERM, "path_remove_directory", 3, way+"/empty")
				g.want(abi.EPERM, "path_unlink_file", 3, way+"/secret")
				g.want(abi.EPERM, "path_symlink", "file", 3, way+"/new")
				g.want(abi.EPERM, "path_link", 3, 0, way+"/secret", 3, "new")
				g.want(abi.EPERM, "path_link", 3, 0, "file", 3, way+"/new")
				g.want(abi.EPERM, "path_rename", 3, way+"/secret", 3, "new")
				g.want(abi.EPERM, "path_rename", 3, "file", 3, way+"/new")
			}
			g.want(abi.EPERM, "path_open", 3, follow, "secret", 0, read, 0, 0, result)
			g.want(abi.ELOOP, "path_open", 3, 0, "secret", 0, read, 0, 0, result)
			g.want(abi.EPERM, "path_open", 3, follow, "dangling", abi.OpenCreate, write, 0, 0, result)
			g.want(abi.EEXIST, "path_open", 3, follow, "dangling", abi.OpenCreate|abi.OpenExclusive, write, 0, 0, result)
			g.want(abi.EPERM, "path_link", 3, follow, "secret", 3, "new")
			g.want(abi.EPERM, "path_remove_directory", 3, "..")
			g.want(abi.EINVAL, "path_remove_directory", 3, "a/..")
			g.want(abi.EBUSY, "path_rename", 3, ".", 3, "new")
			g.want(abi.ENOTDIR, "path_rename", 3, "out/", 3, "new")
			g.want(abi.EPERM, "path_symlink", "/", 3, "new")
			g.want(abi.EPERM, "path_filestat_get", g.open(3, "a", 0, read), 0, "../file", result)
			if snapshot(t, root) != before {
				t.Error("the files changed")
			}
		})
	}
}

func TestPathsResolveAsInPOSIX(t *testing.T) {
	for backend, open := range allBackends {
		g := newGuest(t, Grants{})
		g.mount(open, filepath.Join(makeTree(t, linkedTree), "mount"), true)
		for _, c := range []struct {
			path, content string
			errno         abi.Errno
		}{
			{"a//b/./file", "deep", 0},
			{"a/b/../../file", "top", 0},
			{"deep/file", "deep", 0},
			{"deep/../b/file", "deep", 0}, // the parent of the target, not of the link
			{"a/b/top/deep/top/file", "top", 0},
			{"a/b/sibling", "deep", 0},
			{"a/b//file", "deep", 0},
			{"a/b/file/", "", abi.ENOTDIR},
			{"deep", "", abi.EISDIR},
			{"file/", "", abi.ENOTDIR},
			{"file/../file", "", abi.ENOTDIR},
			{"missing/../file", "", abi.ENOENT},
			{"", "", abi.ENOENT},
			{"file\x00", "", abi.EINVAL},
			{"loop", "", abi.ELOOP},
			{"loop/file", "", abi.ELOOP},
			{strings.Repeat("./", 2048) + "file", "", abi.ENAMETOOLONG},
		} {
			if backend == "tree" && strings.HasSuffix(c.path, "/../file") && c.errno != 0 {
				c.content, c.errno = "top", 0 // a Tree is not asked about the name before ".."
			}
			if content, errno := g.readFile(3, c.path); content != c.content || errno != c.errno {
				t.Errorf("%s: %.40q gave %q and %v, want %q and %v", backend, c.path, content, errno, c.content, c.errno)
			}
		}
	}
}

// A directory that turns into a link, before or during a call, leads nowhere.
func TestSwappedDirectoryStaysInside(t *testing.T) {
	for backend, open := range allBackends {
		t.Run(backend, func(t *testing.T) {
			root := makeTree(t, map[string]string{"outside/file": "secret", "mount/real/file": "fine", "mount/link": "-> ../outside"})
			g := newGuest(t, Grants{})
			g.mount(open, filepath.Join(root, "mount"), true)
			move := func(from, to string) {
				_ = os.Rename(filepath.Join(root, "mount", from), filepath.Join(root, "mount", to))
			}

			held := g.open(3, "real", 0, read)
			move("real", "aside")
			move("link", "real")
			if content, _ := g.readFile(held, "file"); content == "secret" {
				t.Error("a held directory led outside")
			}
			if backend == "FS" || backend == "tree" {
				return // it has only paths, so its tree must not change during a call
			}

			var swapper sync.WaitGroup
			defer swapper.Wait()
			swapper.Go(func() {
				for range 2000 {
					move("real", "link")
					move("aside", "real")
					move("real", "aside")
					move("link", "real")
				}
			})
			for range 5000 {
				if content, _ := g.readFile(3, "real/file"); content == "secret" {
					t.Fatal("a race led outside")
				}
			}
		})
	}
}
