package wasi_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/tamarack/tamarack/wasi"
)

// zeros is a reader and a writer of no known kind.
type zeros struct{}

func (zeros) Read(p []byte) (int, error)  { clear(p); return len(p), nil }
func (zeros) Write(p []byte) (int, error) { return len(p), nil }

// A timely writer has deadlines.
type timely struct{ zeros }

func (timely) SetWriteDeadline(time.Time) error { return nil }

// hotCalls returns functions that each enter a guest and make one call.
func hotCalls(t testing.TB) map[string]func() {
	module := compileFile(t, defaultEngine(t), "testdata/echo.wat")
	dir := t.TempDir()
	file, err := os.Create(filepath.Join(dir, "file"))
	must(t, err)
	r, w, err := os.Pipe()
	must(t, err)
	t.Cleanup(func() { must(t, errors.Join(file.Close(), r.Close(), w.Close())) })

	guest := func(ctx context.Context, stdin io.Reader, stdout io.Writer) func(string, uint64) func() {
		_, instance := instantiate(t, module, wasi.Config{Stdin: stdin, Stdout: stdout, Mounts: []wasi.Mount{{Dir: dir}}})
		return func(name string, arg uint64) func() {
			f, slots := export(t, instance, name), make([]uint64, 1)
			return func() {
				slots[0] = arg
				if err := f.CallRaw(ctx, slots); err != nil || slots[0] != 0 {
					t.Fatalf("%s gave errno %d and %v", name, slots[0], err)
				}
			}
		}
	}
	files, pipe := guest(t.Context(), file, file), guest(t.Context(), r, w)
	streams, uncancellable := guest(t.Context(), zeros{}, zeros{}), guest(context.Background(), nil, zeros{})
	var memory bytes.Buffer
	toMemory := guest(t.Context(), nil, &memory)("write", 1)
	const readRight, writeRight = 1 << 1, 1 << 6
	files("open", readRight)()
	files("open", writeRight)()
	fill, drain := pipe("write", 1), pipe("read", 0)
	return map[string]func(){
		"clock":                      files("time", 1),
		"read file":                  files("read", 4),
		"write file":                 files("write", 5),
		"read stdin file":            files("read", 0),
		"write stdout file":          files("write", 1),
		"write and read pipe":        func() { fill(); drain() },
		"read any reader":            streams("read", 0),
		"write any writer":           streams("write", 1),
		"write with deadlines":       guest(t.Context(), nil, timely{})("write", 1),
		"write bytes.Buffer":         func() { memory.Reset(); toMemory() },
		"write without cancellation": uncancellable("write", 1),
	}
}

func TestHotCallsAllocateNothing(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("skipped: the race detector empties pools at random; run without -race")
	}
	for name, call := range hotCalls(t) {
		if allocations := testing.AllocsPerRun(200, call); allocations > 0 {
			t.Errorf("%s: %v allocations", name, allocations)
		}
	}
}

func BenchmarkCall(b *testing.B) {
	calls := hotCalls(b)
	for _, name := range slices.Sorted(maps.Keys(calls)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				calls[name]()
			}
		})
	}
}

func BenchmarkNewAndClose(b *testing.B) {
	config := wasi.Config{Args: []string{"guest"}, Stdin: zeros{}, Stdout: zeros{}, Stderr: zeros{}}
	b.ReportAllocs()
	for b.Loop() {
		system, err := wasi.New(config)
		must(b, errors.Join(err, system.Close()))
	}
}
