package wasi_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/testing/testenv"
	"github.com/tamarack/tamarack/wasi"
)

func buildC(t *testing.T, source string, flags ...string) string {
	clang := testenv.Tool(t, "clang-19")
	out := filepath.Join(t.TempDir(), "guest.wasm")
	probe := exec.Command(clang, "--target=wasm32-wasi", "-x", "c", "-o", out, "-")
	probe.Stdin = strings.NewReader("int main(void) { return 0; }")
	if probe.Run() != nil {
		testenv.Missing(t, testenv.WASILibraries, "clang-19 cannot link for WASI")
	}
	if log, err := exec.Command(clang, append(flags, "-O2", "-o", out, source)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	return out
}

// A simulatedClock advances only by sleeping. It serves one thread.
type simulatedClock struct{ elapsed time.Duration }

func (c *simulatedClock) Now() time.Time         { return time.Unix(1e9, 0).Add(c.elapsed) }
func (c *simulatedClock) Elapsed() time.Duration { return c.elapsed }

func (c *simulatedClock) After(d time.Duration) <-chan time.Time {
	c.elapsed += d
	return time.After(0)
}

func TestCProgram(t *testing.T) {
	path := buildC(t, "testdata/libc.c", "--target=wasm32-wasi")
	eachBackend(t, func(t *testing.T, engine *tamarack.Engine) {
		locked := t.TempDir()
		must(t, os.WriteFile(filepath.Join(locked, "file"), []byte("locked"), 0o666))
		var stdout, stderr strings.Builder
		err := wasi.Run(t.Context(), compileFile(t, engine, path), wasi.Config{
			Args:  []string{"libc", "two words"},
			Env:   []string{"GREETING=a=b"},
			Stdin: strings.NewReader("input\n"), Stdout: &stdout, Stderr: &stderr,
			Mounts: []wasi.Mount{
				{Path: "/work", Dir: t.TempDir()},
				{Path: "/locked", Dir: locked, ReadOnly: true},
				{Path: "/assets", FS: fstest.MapFS{
					"dir/file": {Data: []byte("asset")},
					"link":     {Data: []byte("dir/file"), Mode: fs.ModeSymlink},
					"out":      {Data: []byte("../locked/file"), Mode: fs.ModeSymlink},
				}},
			},
			Clock:  new(simulatedClock),
			Random: strings.NewReader("xy"),
		})
		const want = `arg libc
arg two words
GREETING a=b, PATH unset
input
terminal 0
append /locked/file: errno 69
append /assets/dir/file: errno 69
/work/final: ++
/locked/file: locked
/assets/link: asset
/assets/out: errno 63
/work/../locked/file: errno 63
. .. dir link out 
time 1000000000 + 3600, random xy
`
		if code := exitCode(t, err); code != 3 || stdout.String() != want || stderr.String() != "goodbye\n" {
			t.Errorf("status %d, stderr %q, stdout:\n%s", code, stderr.String(), stdout.String())
		}
	})
}

func TestCThreads(t *testing.T) {
	path := buildC(t, "testdata/workers.c", "--target=wasm32", "-nostdlib", "-matomics", "-mbulk-memory",
		"-Wl,--shared-memory,--import-memory,--max-memory=1048576,--no-entry")
	eachBackend(t, func(t *testing.T, engine *tamarack.Engine) {
		var stdout strings.Builder
		must(t, wasi.Run(t.Context(), compileFile(t, engine, path), wasi.Config{Stdout: &stdout}))
		if stdout.String() != strings.Repeat("worked\n", 8) {
			t.Errorf("printed %q", stdout.String())
		}
	})
}
