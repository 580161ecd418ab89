package preview1

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/vfs"
)

func TestCancelledReadLeavesInputToTheHost(t *testing.T) {
	r, w := pipes["os.Pipe"](t)
	g := newGuest(t, Grants{Stdin: r})
	g.soon().want(abi.ECANCELED, "fd_read", 0, []string{"...."}, result)
	send(w, "untouched")
	if got, err := io.ReadAll(r); string(got) != "untouched" {
		t.Errorf("read %q, and %v", got, err)
	}
}

func TestNamedPipeInAMount(t *testing.T) {
	root := t.TempDir()
	must(t, unix.Mkfifo(filepath.Join(root, "fifo"), 0o666))
	g := newGuest(t, Grants{})
	g.mount(vfs.OpenHost, root, false)
	g.want(abi.ENXIO, "path_open", 3, 0, "fifo", 0, write, 0, 0, result)
	r := g.open(3, "fifo", 0, read)
	g.soon().want(abi.ECANCELED, "fd_read", r, []string{"...."}, result)
	g.want(abi.ESPIPE, "fd_tell", r, result)
	w := g.open(3, "fifo", 0, write)
	g.do("fd_write", w, []string{"through"}, result)
	g.do("fd_close", w)
	g.wantRead("through", r, 64)
	g.wantRead("", r, 64)
}

func TestCloseReleasesHostDescriptors(t *testing.T) {
	count := func() int {
		open, err := os.ReadDir("/proc/self/fd")
		must(t, err)
		return len(open)
	}
	root := filepath.Join(makeTree(t, linkedTree), "mount")
	r, _ := pipes["os.Pipe"](t)
	for backend, open := range allBackends {
		before := count()
		g := newGuest(t, Grants{Stdin: r})
		g.mount(open, root, true)
		g.open(3, "deep/../b/file", 0, read)
		g.do("fd_readdir", g.open(3, "deep", 0, read), "....", 0, result)
		g.want(abi.EPERM, "path_filestat_get", 3, follow, "chain", result)
		g.soon().want(abi.ECANCELED, "fd_read", 0, []string{"...."}, result)
		must(t, g.Close())
		if after := count(); after > before {
			t.Errorf("%s: %d descriptors are left open", backend, after-before)
		}
	}
}
