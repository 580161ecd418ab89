package preview1

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/vfs"
)

// A guest makes calls as a module would, on memory of its own.
type guest struct {
	testing.TB
	*Process
	ctx  context.Context
	mem  []byte
	free uint32
}

// result is where the helpers have results written.
const result = 0

const (
	read      = abi.RightRead
	write     = abi.RightWrite
	readWrite = read | write
	follow    = abi.LookupFollow
)

// A fakeClock advances by what is slept.
type fakeClock struct {
	mu      sync.Mutex
	elapsed time.Duration
	stopped bool // sleeps never end
}

func (c *fakeClock) Now() time.Time { return time.Unix(1e9, 0).Add(c.Elapsed()) }

func (c *fakeClock) Elapsed() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.elapsed
}

func (c *fakeClock) After(d time.Duration) <-chan time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped {
		return make(chan time.Time)
	}
	c.elapsed = max(c.elapsed, c.elapsed+d)
	return time.After(0)
}

func newGuest(t testing.TB, g Grants) *guest {
	if g.Clock == nil {
		g.Clock = new(fakeClock)
	}
	if g.MaxDescriptors == 0 {
		g.MaxDescriptors = 64
	}
	g.Random = rand.Reader
	p := NewProcess(g)
	t.Cleanup(func() { must(t, p.Close()) })
	return (&guest{TB: t, Process: p}).thread(t.Context())
}

func (g *guest) Done() <-chan struct{}   { return g.ctx.Done() }
func (g *guest) Closed() <-chan struct{} { return nil }
func (g *guest) Err() error              { return g.ctx.Err() }

// thread returns another user of the same process.
func (g *guest) thread(ctx context.Context) *guest {
	return &guest{g.TB, g.Process, ctx, make([]byte, 1<<16), 256}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// hostBackends are the ways to open a host folder. The second is what Windows uses.
var hostBackends = map[string]func(string) (vfs.Dir, error){"native": vfs.OpenHost, "portable": vfs.OpenRoot}

func (g *guest) mount(open func(string) (vfs.Dir, error), path string, readOnly bool) {
	dir, err := open(path)
	must(g, err)
	onlyPaths := reflect.TypeOf(dir) == reflect.TypeOf(vfs.OpenTree(nil, 0, nil))
	must(g, g.Mount("/", dir, &Mount{ReadOnly: readOnly, TakesTurns: onlyPaths}))
	// Windows removes no folder that is open, so this must come before the test's own cleanup of path.
	g.Cleanup(func() { must(g, g.Close()) })
}

// makesLinks does not trust success: Wine reports that, and makes nothing.
func makesLinks(t testing.TB) bool {
	link := filepath.Join(t.TempDir(), "link")
	_ = os.Symlink("target", link)
	_, err := os.Readlink(link)
	return err == nil
}

func needLinks(t testing.TB) {
	if !makesLinks(t) {
		t.Skip("skipped: this user cannot make symbolic links")
	}
}

// makeTree fills a new folder: "d/" is a directory, "-> x" a link, the rest files.
func makeTree(t testing.TB, files map[string]string) string {
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		if target, link := strings.CutPrefix(content, "-> "); link {
			needLinks(t)
			must(t, os.Symlink(strings.ReplaceAll(target, "ROOT", root), path))
		} else if strings.HasSuffix(name, "/") {
			must(t, os.MkdirAll(path, 0o777))
		} else {
			must(t, os.WriteFile(path, []byte(content), 0o666))
		}
	}
	return root
}

func lookup(name string) *Function {
	return &Functions[slices.IndexFunc(Functions, func(f Function) bool { return f.Name == name })]
}

// put stores bytes, reusing memory once it has run out.
func (g *guest) put(data []byte) uint32 {
	if int(g.free)+len(data) > len(g.mem) {
		g.free = 256
	}
	at := g.free
	g.free += uint32(copy(g.mem[at:], data))
	return at
}

// slots passes a string as its address and size, and a []string as iovecs.
func (g *guest) slots(args ...any) (slots []uint64) {
	for _, arg := range args {
		switch arg := arg.(type) {
		case string:
			slots = append(slots, uint64(g.put([]byte(arg))), uint64(len(arg)))
		case []string:
			var iovecs []byte
			for _, s := range arg {
				iovecs = le.AppendUint32(le.AppendUint32(iovecs, g.put([]byte(s))), uint32(len(s)))
			}
			slots = append(slots, uint64(g.put(iovecs)), uint64(len(arg)))
		default:
			if v := reflect.ValueOf(arg); v.CanInt() {
				slots = append(slots, uint64(v.Int()))
			} else {
				slots = append(slots, v.Uint())
			}
		}
	}
	return slots
}

// try makes a call. One that was cancelled gives ECANCELED.
func (g *guest) try(name string, args ...any) abi.Errno {
	f, slots := lookup(name), g.slots(args...)
	if len(slots) != len(f.Params) {
		panic("wrong number of arguments for " + name)
	}
	errno, err := f.Call(g, g.Process, g.mem, slots)
	if err != nil && err != ErrTableFull {
		return abi.ECANCELED
	}
	return errno
}

func (g *guest) want(want abi.Errno, name string, args ...any) {
	g.Helper()
	if got := g.try(name, args...); got != want {
		g.Errorf("%s%v: got %v, want %v", name, args, got, want)
	}
}

// do makes a call that must succeed, and returns its 32-bit result.
func (g *guest) do(name string, args ...any) uint32 {
	g.Helper()
	g.want(abi.Success, name, args...)
	return le.Uint32(g.mem[result:])
}

func (g *guest) tryOpen(dir uint32, path string, flags abi.OpenFlags, rights abi.Rights) (uint32, abi.Errno) {
	errno := g.try("path_open", dir, follow, path, flags, rights, 0, 0, result)
	return le.Uint32(g.mem[result:]), errno
}

func (g *guest) open(dir uint32, path string, flags abi.OpenFlags, rights abi.Rights) uint32 {
	g.Helper()
	return g.do("path_open", dir, follow, path, flags, rights, 0, 0, result)
}

// tryRead reads up to size bytes into two buffers, at an offset if one is given.
func (g *guest) tryRead(fd uint32, size int, offset ...any) (string, abi.Errno) {
	at, half := g.put(make([]byte, size)), uint32(size/2)
	iovecs := le.AppendUint32(le.AppendUint32(nil, at), half)
	iovecs = le.AppendUint32(le.AppendUint32(iovecs, at+half), uint32(size)-half)
	name := []string{"fd_read", "fd_pread"}[len(offset)]
	if errno := g.try(name, slices.Concat([]any{fd, g.put(iovecs), 2}, offset, []any{result})...); errno != abi.Success {
		return "", errno
	}
	return string(g.mem[at:][:le.Uint32(g.mem[result:])]), abi.Success
}

func (g *guest) wantRead(want string, fd uint32, size int, offset ...any) {
	g.Helper()
	if got, errno := g.tryRead(fd, size, offset...); got != want || errno != abi.Success {
		g.Errorf("read %q with %v, want %q", got, errno, want)
	}
}

// readFile returns the start of a file.
func (g *guest) readFile(dir uint32, path string) (string, abi.Errno) {
	fd, errno := g.tryOpen(dir, path, 0, read)
	if errno != abi.Success {
		return "", errno
	}
	defer g.do("fd_close", fd)
	return g.tryRead(fd, 64)
}
