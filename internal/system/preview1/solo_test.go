package preview1

import (
	"io/fs"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/vfs"
)

// A watchedFile is a stream or a file that runs during in each Read and Write, and notices overlaps.
type watchedFile struct {
	fs.File
	during             func()
	inside, transfers  atomic.Int32
	overlapped, closed atomic.Bool
}

func (f *watchedFile) Read(p []byte) (int, error) { return f.Write(p) }

func (f *watchedFile) Write(p []byte) (int, error) {
	if f.inside.Add(1) > 1 {
		f.overlapped.Store(true)
	}
	defer f.inside.Add(-1)
	f.transfers.Add(1)
	f.during()
	return len(p), nil
}

func (f *watchedFile) Close() error {
	f.closed.Store(true)
	return f.File.Close()
}

type watchedTree struct {
	naiveTree
	file *watchedFile
}

func (t watchedTree) OpenFile(name string, flag int, perm fs.FileMode) (_ fs.File, err error) {
	t.file.File, err = t.naiveTree.OpenFile(name, flag, perm)
	return t.file, err
}

// watchedGuest has file as its standard streams, and as the descriptor that it returns.
func watchedGuest(t *testing.T, file *watchedFile) (g *guest, fd uint32) {
	g = newGuest(t, Grants{Stdin: file, DirectStdin: true, Stdout: file, Stderr: file})
	g.mount(func(path string) (vfs.Dir, error) {
		return vfs.OpenTree(watchedTree{naiveTree(path), file}, 1, nil), nil
	}, t.TempDir(), false)
	return g, g.open(3, "file", abi.OpenCreate, readWrite)
}

func TestClosingADescriptorUnderASoloCall(t *testing.T) {
	file := new(watchedFile)
	g, fd := watchedGuest(t, file)
	file.during = func() {
		if g.calls.Load() != soloMark(fd) {
			t.Error("the call is not solo")
		}
		g.thread(t.Context()).do("fd_close", fd)
		if file.closed.Load() {
			t.Error("the file was closed while it was being written")
		}
	}
	g.do("fd_write", fd, []string{"x"}, result)
	if !file.closed.Load() || g.calls.Load() != 0 {
		t.Errorf("afterwards, closed is %v and the calls are %#x", file.closed.Load(), g.calls.Load())
	}
}

func TestSoloCallsAndOthersNeverOverlap(t *testing.T) {
	const threads, rounds = 3, 2000
	for name, fds := range map[string][]uint32{"fd_read": {0}, "fd_write": {1, 2}, "fd_write to a file": {4}} {
		file := new(watchedFile)
		g, _ := watchedGuest(t, file)
		var solos atomic.Int32
		file.during = func() {
			if g.calls.Load()&soloBit != 0 {
				solos.Add(1)
			}
			runtime.Gosched()
		}
		var group sync.WaitGroup
		for range threads {
			group.Go(func() {
				thread := g.thread(t.Context())
				for i := range rounds {
					thread.do(strings.Fields(name)[0], fds[i%len(fds)], []string{"x"}, result)
					for range i % 7 { // so that some calls find no other
						runtime.Gosched()
					}
				}
			})
		}
		group.Wait()
		if file.overlapped.Load() || file.transfers.Load() != threads*rounds || solos.Load() == 0 || g.calls.Load() != 0 {
			t.Errorf("%s: %d transfers, %d solo; overlapped: %v", name, file.transfers.Load(), solos.Load(), file.overlapped.Load())
		}
	}
}
