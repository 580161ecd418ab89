package preview1

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/vfs"
)

func TestReadWriteSeekAppend(t *testing.T) {
	for backend, open := range hostBackends {
		t.Run(backend, func(t *testing.T) {
			g := newGuest(t, Grants{})
			g.mount(open, t.TempDir(), false)
			fd := g.open(3, "file", abi.OpenCreate, readWrite)
			g.do("fd_write", fd, strings.Split("0123456789ab", ""), result)
			g.do("fd_pwrite", fd, []string{"x", "", "y"}, 2, result)
			if position := g.do("fd_tell", fd, result); position != 12 {
				t.Errorf("at %d, want 12", position)
			}
			g.do("fd_seek", fd, -11, io.SeekEnd, result)
			g.wantRead("1xy4", fd, 4)
			g.do("fd_fdstat_set_flags", fd, abi.FDAppend|abi.FDSync)
			g.do("fd_write", fd, []string{"!"}, result)
			g.do("fd_fdstat_set_flags", fd, 0)
			g.do("fd_seek", fd, 0, io.SeekStart, result)
			g.do("fd_write", fd, []string{"?"}, result)
			g.wantRead("?1xy456789ab!", fd, 64, 0)
			g.wantRead("", fd, 64, 1000)
			g.want(abi.EINVAL, "fd_seek", fd, -1, io.SeekStart, result)
		})
	}
}

func TestAppendersOverwriteNothing(t *testing.T) {
	const appenders, lines = 4, 300
	for backend, open := range hostBackends {
		root := t.TempDir()
		main := newGuest(t, Grants{})
		main.mount(open, root, false)
		var threads sync.WaitGroup
		for range appenders {
			g := main.thread(t.Context())
			fd := g.do("path_open", 3, 0, "log", abi.OpenCreate, write, 0, abi.FDAppend, result)
			threads.Go(func() {
				for range lines {
					g.do("fd_write", fd, []string{"li", "ne\n"}, result)
				}
				if position := g.do("fd_tell", fd, result); position < 5*lines {
					t.Errorf("%s: at %d after appending", backend, position)
				}
			})
		}
		threads.Wait()
		log, err := os.ReadFile(filepath.Join(root, "log"))
		if string(log) != strings.Repeat("line\n", appenders*lines) {
			t.Errorf("%s: the log has %d bytes, %.20q; %v", backend, len(log), log, err)
		}
	}
}

func TestFilesOfAnFSSeek(t *testing.T) {
	files := fstest.MapFS{"dir/file": {Data: []byte("0123456789")}}
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	must(t, w.AddFS(files))
	must(t, w.Close())
	zipped, err := zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))
	must(t, err)

	for _, fsys := range []fs.FS{files, zipped} {
		g := newGuest(t, Grants{})
		g.mount(func(string) (vfs.Dir, error) { return vfs.OpenFS(fsys, 1) }, "", true)
		fd := g.open(3, "dir/file", 0, read)
		g.wantRead("012", fd, 3)
		g.wantRead("789", fd, 5, 7)
		g.wantRead("34", fd, 2)
		g.do("fd_seek", fd, -9, io.SeekEnd, result)
		g.wantRead("12", fd, 2)
		g.do("fd_seek", fd, 100, io.SeekCurrent, result)
		g.wantRead("", fd, 2)
		g.want(abi.EINVAL, "fd_seek", fd, -200, io.SeekCurrent, result)
	}
}

// list reads a directory from cookie on through a small buffer, as C libraries do.
func (g *guest) list(fd uint32, cookie uint64, each func(name string)) {
	const size = 300
	for at, used := g.put(make([]byte, size)), uint32(size); used == size; {
		used = g.do("fd_readdir", fd, at, size, cookie, result)
		for rest := slices.Clone(g.mem[at:][:used]); len(rest) >= direntSize; {
			end := direntSize + int(le.Uint32(rest[16:]))
			if end > len(rest) {
				break
			}
			each(string(rest[direntSize:end]))
			cookie, rest = le.Uint64(rest), rest[end:]
		}
	}
}

func TestReaddirOfManyEntries(t *testing.T) {
	files, want := map[string]string{}, []string{".", ".."}
	for i := range 1500 {
		want = append(want, fmt.Sprintf("file%04d", i))
		files[want[i+2]] = ""
	}
	root := makeTree(t, files)
	for backend, open := range allBackends {
		g := newGuest(t, Grants{})
		g.mount(open, root, true)
		var all, tail []string
		g.list(3, 0, func(name string) { all = append(all, name) })
		g.list(3, 5, func(name string) { tail = append(tail, name) })
		g.list(3, 1<<63, func(name string) { t.Errorf("%s: %q lies past the end", backend, name) })
		if !slices.Equal(slices.Sorted(slices.Values(all)), want) || !slices.Equal(tail, all[5:]) {
			t.Errorf("%s: listed %d entries, and %d from the fifth on", backend, len(all), len(tail))
		}
	}

	g := newGuest(t, Grants{})
	g.mount(vfs.OpenHost, root, false)
	g.list(3, 2, func(name string) { g.do("path_unlink_file", 3, name) })
	if left, _ := os.ReadDir(root); len(left) > 0 {
		t.Errorf("removing while listing missed %d entries", len(left))
	}
}

func TestDescriptorsAreBounded(t *testing.T) {
	root := t.TempDir()
	g := newGuest(t, Grants{MaxDescriptors: 6})
	g.mount(vfs.OpenHost, root, false)
	g.want(abi.ENOENT, "path_open", 3, 0, "missing", 0, read, 0, 0, result)
	g.open(3, ".", 0, read)
	g.open(3, ".", 0, read)
	g.want(abi.EMFILE, "path_open", 3, 0, "new", abi.OpenCreate, read, 0, 0, result)
	if _, err := os.Stat(filepath.Join(root, "new")); err == nil {
		t.Error("a refused open created its file")
	}
	g.want(abi.EBADF, "fd_renumber", 4, 1<<30)
	g.do("fd_renumber", 4, 5)
	if fd := g.open(3, ".", 0, read); fd != 4 {
		t.Errorf("got descriptor %d, want the lowest free one, 4", fd)
	}
}

func TestDroppedRightsStayDropped(t *testing.T) {
	g := newGuest(t, Grants{})
	g.mount(vfs.OpenHost, makeTree(t, map[string]string{"sub/file": "content"}), false)
	g.do("fd_fdstat_set_rights", 3, abi.RightOpen, abi.RightOpen|read)
	sub := g.open(3, "sub", 0, read)
	g.want(abi.ENOTCAPABLE, "path_unlink_file", sub, "file")
	g.want(abi.ENOTCAPABLE, "path_open", sub, 0, "file", 0, write, ^abi.Rights(0), 0, result)
	g.wantRead("content", g.open(sub, "file", 0, read), 64)
}

// Threads that close and renumber each other's descriptors get errors, and
// never another file's bytes.
func TestThreadsShareDescriptors(t *testing.T) {
	root := makeTree(t, map[string]string{"a": "aaaa", "b": "bbbb"})
	main := newGuest(t, Grants{})
	main.mount(vfs.OpenHost, root, false)
	var threads sync.WaitGroup
	for i := range uint32(4) {
		g := main.thread(t.Context())
		threads.Go(func() {
			for j := range uint32(500) {
				_, _ = g.tryOpen(3, "ab"[i%2:][:1], 0, read)
				if got, errno := g.tryRead(4+j%4, 4, 0); errno != abi.EBADF && got != "aaaa" && got != "bbbb" {
					t.Errorf("read %q with %v", got, errno)
				}
				g.list(3, 0, func(string) {})
				_ = g.try("fd_renumber", 4+j%3, 4+j%5)
				_ = g.try("fd_close", 4+(i+j)%4)
			}
		})
	}
	threads.Wait()
}

func BenchmarkStatOfDeepPath(b *testing.B) {
	const path = "usr/local/lib/python/encodings/file"
	g := newGuest(b, Grants{})
	g.mount(vfs.OpenHost, makeTree(b, map[string]string{path: ""}), true)
	f, args := lookup("path_filestat_get"), g.slots(3, follow, path, result)
	for b.Loop() {
		if errno, err := f.Call(g, g.Process, g.mem, args); errno != abi.Success || err != nil {
			b.Fatal(errno, err)
		}
	}
}

// Windows has other rules, and other codes for them.
func TestFileOperationsGivePOSIXResults(t *testing.T) {
	var dir dirArg
	for name, c := range map[string]struct {
		run  func(*guest, uint32) abi.Errno
		want abi.Errno
	}{
		"sync a reader":                {withFile(read, "fd_sync"), 0},
		"datasync a reader":            {withFile(read, "fd_datasync"), 0},
		"sync a writer":                {withFile(write, "fd_sync"), 0},
		"sync a directory":             {withDir("fd_sync", dir), 0},
		"seek before the start":        {withFile(read, "fd_seek", -1, io.SeekCurrent, result), abi.EINVAL},
		"rename onto itself":           {withDir("path_rename", dir, "file", dir, "file"), 0},
		"rename onto a file":           {withDir("path_rename", dir, "file", dir, "full/file"), 0},
		"rename a file onto a folder":  {withDir("path_rename", dir, "file", dir, "empty"), abi.EISDIR},
		"rename a folder onto a file":  {withDir("path_rename", dir, "empty", dir, "file"), abi.ENOTDIR},
		"rename a folder onto itself":  {withDir("path_rename", dir, "empty", dir, "empty"), 0},
		"rename onto an empty folder":  {withDir("path_rename", dir, "full", dir, "empty"), 0},
		"rename onto a full folder":    {withDir("path_rename", dir, "empty", dir, "full"), abi.ENOTEMPTY},
		"rename a folder into itself":  {withDir("path_rename", dir, "full", dir, "full/new"), abi.EINVAL},
		"rename what is missing":       {withDir("path_rename", dir, "missing", dir, "empty"), abi.ENOENT},
		"link a folder":                {withDir("path_link", dir, 0, "empty", dir, "new"), abi.EPERM},
		"link onto a file":             {withDir("path_link", dir, 0, "file", dir, "full/file"), abi.EEXIST},
		"link onto a folder":           {withDir("path_link", dir, 0, "file", dir, "empty"), abi.EEXIST},
		"mkdir onto a file":            {withDir("path_create_directory", dir, "file"), abi.EEXIST},
		"mkdir beneath a file":         {withDir("path_create_directory", dir, "file/new"), abi.ENOTDIR},
		"mkdir beneath nothing":        {withDir("path_create_directory", dir, "missing/new"), abi.ENOENT},
		"rmdir a full folder":          {withDir("path_remove_directory", dir, "full"), abi.ENOTEMPTY},
		"rmdir a file":                 {withDir("path_remove_directory", dir, "file"), abi.ENOTDIR},
		"readlink a file":              {withDir("path_readlink", dir, "file", "....", result), abi.EINVAL},
		"readlink a folder":            {withDir("path_readlink", dir, "empty", "....", result), abi.EINVAL},
		"readlink nothing":             {withDir("path_readlink", dir, "missing", "....", result), abi.ENOENT},
		"open a folder to write":       {withDir("path_open", dir, 0, "empty", 0, write, 0, 0, result), abi.EISDIR},
		"open a file as a folder":      {withDir("path_open", dir, 0, "file", abi.OpenDirectory, read, 0, 0, result), abi.ENOTDIR},
		"create exclusively, too late": {withDir("path_open", dir, 0, "file", abi.OpenCreate|abi.OpenExclusive, write, 0, 0, result), abi.EEXIST},
	} {
		for backend, open := range hostBackends {
			t.Run(backend+"/"+name, func(t *testing.T) {
				g := newGuest(t, Grants{})
				g.mount(open, makeTree(t, map[string]string{"file": "content", "empty/": "", "full/file": ""}), false)
				if got := c.run(g, 3); got != c.want {
					t.Errorf("got %v, want %v", got, c.want)
				}
			})
		}
	}
}
