package wasi_snapshot_preview1_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

// zeros is a reader and a writer of no known kind.
type zeros struct{}

func (zeros) Read(p []byte) (int, error)  { clear(p); return len(p), nil }
func (zeros) Write(p []byte) (int, error) { return len(p), nil }

// BenchmarkCall times calls that a guest makes in a loop.
func BenchmarkCall(b *testing.B) {
	dir := b.TempDir()
	must(b, os.MkdirAll(filepath.Join(dir, "a", "b"), 0o777))
	must(b, os.WriteFile(filepath.Join(dir, "a", "b", "f"), make([]byte, 64), 0o666))
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	must(b, err)
	defer null.Close()
	mounts := wazero.NewFSConfig().WithDirMount(dir, "/").WithFSMount(fstest.MapFS{"a/b/f": {Data: make([]byte, 64)}}, "/fs")
	config := wazero.NewModuleConfig().WithStdin(zeros{}).WithStdout(zeros{}).WithStderr(null).WithSysNanotime()
	g := newGuest(b, config.WithFSConfig(mounts))
	file := g.open(0, 3, "a/b/f", 0, mayRead|mayWrite)
	fsFile := g.open(0, 4, "a/b/f", 0, mayRead)
	small := buffer("0123456789abcdef")
	// The C library passes its own buffer, and then the program's.
	iovec := g.text(g.stack(small)[0], 8)
	twice := g.put([]byte(iovec + iovec))
	for _, c := range []struct {
		name, function string
		args           []any
	}{
		{"fake clock", "clock_time_get", []any{realtime, 0, resultAt}},
		{"host clock", "clock_time_get", []any{monotonic, 0, resultAt}},
		{"random", "random_get", []any{resultAt, 16}},
		{"read any reader", "fd_read", []any{0, small, resultAt}},
		{"write any writer", "fd_write", []any{1, small, resultAt}},
		{"write os.File", "fd_write", []any{2, small, resultAt}},
		{"write os.File twice", "fd_write", []any{2, twice, 2, resultAt}},
		{"read file", "fd_pread", []any{file, small, 0, resultAt}},
		{"write file", "fd_pwrite", []any{file, small, 0, resultAt}},
		{"seek file", "fd_seek", []any{file, 0, io.SeekEnd, resultAt}},
		{"stat path", "path_filestat_get", []any{3, followLinks, "a/b/f", resultAt}},
		{"read fs.File", "fd_pread", []any{fsFile, small, 0, resultAt}},
		{"stat fs.FS path", "path_filestat_get", []any{4, followLinks, "a/b/f", resultAt}},
	} {
		stack := g.stack(c.args...)
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			g.module.ExportedGlobal("left").(api.MutableGlobal).Set(uint64(b.N))
			results, err := g.module.ExportedFunction("repeat "+c.function).Call(b.Context(), stack...)
			if err != nil || uint32(results[0]) != 0 {
				b.Fatalf("got errno %v and %v", results, err)
			}
		})
	}
}
