package compile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/compile"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

// The objects for arm64 are linked with Debian's cross C library, and run under qemu.

const arm64Root = "/usr/aarch64-linux-gnu"

func linkARM64(t *testing.T, args ...string) string {
	t.Helper()
	testenv.Tool(t, "ld.lld-19")
	if _, err := os.Stat(arm64Root + "/lib/libc.so"); err != nil {
		testenv.Missing(t, testenv.ARM64Libc, err.Error())
	}
	return produce(t, "clang-19", append(args, "--target=aarch64-linux-gnu", "-fuse-ld=lld-19")...)
}

func runARM64(t *testing.T, program string, args ...string) string {
	t.Helper()
	return runNative(t, testenv.Tool(t, "qemu-aarch64"), append([]string{"-L", arm64Root, program}, args...)...)
}

func objectARM64(t *testing.T, src string) string { return object(t, parse(t, src), compile.ARM64) }

func TestProgramsOnARM64(t *testing.T) {
	for i, path := range must(filepath.Glob("testdata/programs/*.tir")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			src, checks, mode := string(must(os.ReadFile(path))), 0, []string{"-pie", "-no-pie", "-shared"}[i%3]
			must(fmt.Sscanf(src, "; checks %d", &checks))
			program := linkARM64(t, mode, "-fPIC", "testdata/programs/expect.c", objectARM64(t, src))
			if mode == "-shared" {
				program = linkARM64(t, program)
			}
			if got, want := runARM64(t, program, "one", "two"), strings.Repeat(".", checks); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestCLibraryOnARM64(t *testing.T) {
	program := linkARM64(t, objectARM64(t, string(must(os.ReadFile("testdata/libc.tir")))))
	if got, want := runARM64(t, program), "10 -5000000000 2.5 \n 7\nplain\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFramesOnARM64(t *testing.T) {
	eachFrame(t, func(t *testing.T, src string) {
		runARM64(t, linkARM64(t, "-O1", "testdata/frames/driver.c", objectARM64(t, src)))
	})
}

func TestCollectorOnARM64(t *testing.T) {
	program := linkARM64(t, "-O2", "../examples/ir/collector.c", objectARM64(t, string(must(os.ReadFile("../examples/ir/stackmaps.tir")))))
	const want = "call 7: 255 nodes live; extra values: 0x123456789 247 (1 2 3 4)\nsum 247 after 511 collections"
	if got := runARM64(t, program); !strings.Contains(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
