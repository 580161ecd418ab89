//go:build !race

package raw

import (
	"sync"

	"golang.org/x/sys/unix"
)

// MEMBARRIER_CMD_PRIVATE_EXPEDITED, and the command that must precede it.
const fenceThreads, registerFenceThreads = 1 << 3, 1 << 4

var canFenceThreads = sync.OnceValue(func() bool { return membarrier(registerFenceThreads) })

func systemFence() (done bool) { return canFenceThreads() && membarrier(fenceThreads) }

func membarrier(command uintptr) (ok bool) {
	_, _, errno := unix.Syscall(unix.SYS_MEMBARRIER, command, 0, 0)
	return errno == 0
}
