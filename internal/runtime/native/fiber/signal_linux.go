//go:build amd64 || arm64

package fiber

import (
	"fmt"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack/internal/runtime/native/code"
	"github.com/tamarack/tamarack/internal/runtime/native/preempt"
)

// HasSignalHandler says that guarded code can run on this system.
const HasSignalHandler = true

// The handler takes the code between these for a guest's. They are set before it is installed.
var arenaStart, arenaEnd uintptr

// sigaction is the kernel's structure, which differs from the C library's.
type sigaction struct {
	handler, flags, restorer uintptr
	mask                     uint64
}

// previousHandlers holds, by signal number, the handlers that ours forwards to, or 0.
var previousHandlers [32]uintptr

// signalHandler returns the address of our handler.
func signalHandler() uintptr

// handleSignals puts our handler in front of Go's. It copies Go's flags for SIGSEGV,
// which ask for the alternate stack, and its mask and restorer.
var handleSignals = sync.OnceValue(func() error {
	var err error
	arenaStart, arenaEnd, _, err = code.Arena()
	if err != nil {
		return err
	}
	var ours sigaction
	if err := setAction(unix.SIGSEGV, nil, &ours); err != nil {
		return err
	}
	ours.handler = signalHandler()
	ours.flags |= saOnStack | saSigInfo | saRestart
	for _, signal := range [...]unix.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGURG, preempt.Signal} {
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

// HandlesSignals asks the kernel whether our handler is installed.
func HandlesSignals() bool {
	var current sigaction
	err := setAction(unix.SIGSEGV, nil, &current)
	return err == nil && current.handler == signalHandler()
}

// sigIgnore is SIG_IGN, which like SIG_DFL is no address.
const sigIgnore = 1

const saSigInfo, saOnStack, saRestart = 0x4, 0x8000000, 0x10000000

func setAction(signal unix.Signal, set, old *sigaction) error {
	const maskSize = 8
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION,
		uintptr(signal), uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)), maskSize, 0, 0)
	if errno != 0 {
		return fmt.Errorf("handling %v: %w", signal, errno)
	}
	return nil
}

// Only the assembly reads them.
var _, _ = arenaStart, arenaEnd
