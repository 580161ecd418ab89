//go:build amd64 || arm64

package native

import (
	"fmt"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

const hasHandler = true

// sigaction is the kernel's structure, which differs from the C library's.
type sigaction struct {
	handler, flags, restorer uintptr
	mask                     uint64
}

// previousHandlers holds, by signal number, the handlers that ours forwards to, or 0.
var previousHandlers [32]uintptr

// signalHandler returns the address of our handler.
func signalHandler() uintptr

// interruptSignal makes a guest yield. Linux never sends it, Go keeps it unblocked on
// every thread, and os/signal can neither ignore it nor displace its handler.
const interruptSignal = unix.SIGSTKFLT

// handleSignals puts our handler in front of Go's. It copies Go's flags for SIGSEGV,
// which ask for the alternate stack, and its mask and restorer.
var handleSignals = sync.OnceValue(func() error {
	var ours sigaction
	if err := setAction(unix.SIGSEGV, nil, &ours); err != nil {
		return err
	}
	ours.handler = signalHandler()
	ours.flags |= saOnStack | saSigInfo | saRestart
	for _, signal := range [...]unix.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGURG, interruptSignal} {
		var previous sigaction
		if err := setAction(signal, nil, &previous); err != nil {
			return err
		}
		if previous.handler > sigIgnore {
			previousHandlers[signal] = previous.handler
		}
		if err := setAction(signal, &ours, nil); err != nil {
			return err
		}
	}
	return nil
})

const sigIgnore = 1

const saSigInfo, saOnStack, saRestart = 0x4, 0x8000000, 0x10000000

func setAction(signal unix.Signal, set, old *sigaction) error {
	const maskSize = 8
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)), maskSize, 0, 0)
	if errno != 0 {
		return fmt.Errorf("handling %v: %w", signal, errno)
	}
	return nil
}

// Only the assembly reads it.
var _ = arenaEnd
