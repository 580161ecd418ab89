package native

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// sigaction is the kernel's structure, which differs from the C library's.
type sigaction struct {
	handler, flags, restorer uintptr
	mask                     uint64
}

// previousHandlers holds, by signal number, the handlers that ours forwards to.
var previousHandlers [32]uintptr

// signalHandler returns the address of our handler.
func signalHandler() uintptr

// installHandler changes only the handlers. Go's flags, which ask for the
// alternate stack, and its mask and restorer stay.
func installHandler() error {
	for _, signal := range [...]unix.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGURG} {
		var action sigaction
		if err := setAction(signal, nil, &action); err != nil {
			return err
		}
		if action.handler == signalHandler() {
			continue
		}
		previousHandlers[signal], action.handler = action.handler, signalHandler()
		action.flags |= saOnStack | saSigInfo
		if err := setAction(signal, &action, nil); err != nil {
			return err
		}
	}
	return nil
}

const saSigInfo, saOnStack = 0x4, 0x8000000

func setAction(signal unix.Signal, set, old *sigaction) error {
	const maskSize = 8
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)), maskSize, 0, 0)
	if errno != 0 {
		return fmt.Errorf("handling %v: %w", signal, errno)
	}
	return nil
}
