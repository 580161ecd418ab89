package testenv

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"testing"
)

var isEmulated = sync.OnceValue(func() bool {
	return errors.Is(exec.Command(os.Args[0], "-test.list=^$").Run(), syscall.ENOEXEC)
})

// Self returns a command that runs this test binary again, under qemu if that is
// what runs it now.
func Self(ctx context.Context, t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	if !isEmulated() {
		return exec.CommandContext(ctx, os.Args[0], args...)
	}
	machine, renamed := map[string]string{"arm64": "aarch64", "amd64": "x86_64", "386": "i386"}[runtime.GOARCH]
	if !renamed {
		machine = runtime.GOARCH
	}
	return exec.CommandContext(ctx, Tool(t, "qemu-"+machine), append([]string{os.Args[0]}, args...)...)
}
