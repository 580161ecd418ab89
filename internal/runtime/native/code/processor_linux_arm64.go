package code

import (
	"sync"

	"golang.org/x/sys/unix"
)

// flushPipelines makes every thread drop what it has fetched ahead. Code that a running guest
// may reach needs that, so nothing is lazy where the kernel or a sandbox refuses it.
func flushPipelines() error {
	if err := registerForBarriers(); err != nil {
		return err
	}
	return membarrier(syncCores)
}

// MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, and the command that must precede it.
const syncCores, registerSyncCores = 1 << 5, 1 << 6

var registerForBarriers = sync.OnceValue(func() error { return membarrier(registerSyncCores) })

func membarrier(command uintptr) error {
	if _, _, errno := unix.Syscall(unix.SYS_MEMBARRIER, command, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
