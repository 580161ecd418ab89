package vmem

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

const canReserve = true

func reserve(size int) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE, windows.PAGE_NOACCESS)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size), nil
}

func commit(pages []byte) error {
	_, err := windows.VirtualAlloc(start(pages), uintptr(len(pages)), windows.MEM_COMMIT, windows.PAGE_READWRITE)
	return err
}

func uncommit(pages []byte) error {
	return windows.VirtualFree(start(pages), uintptr(len(pages)), windows.MEM_DECOMMIT)
}

// Decommitting would zero the pages, but committing them again can fail. They
// are cleared instead, and then marked as not worth keeping in memory.
func discard(pages []byte) error {
	clear(pages)
	// Unlocking pages that are not locked removes them from the working set,
	// and always reports an error.
	_ = windows.VirtualUnlock(start(pages), uintptr(len(pages)))
	return nil
}

// Releasing a whole reservation by its start cannot fail.
func release(pages []byte) { _ = windows.VirtualFree(start(pages), 0, windows.MEM_RELEASE) }

func start(pages []byte) uintptr { return uintptr(unsafe.Pointer(&pages[0])) }

var flushInstructionCache = windows.NewLazySystemDLL("kernel32.dll").NewProc("FlushInstructionCache")

func makeExecutable(pages []byte) error {
	var old uint32
	if err := windows.VirtualProtect(start(pages), uintptr(len(pages)), windows.PAGE_EXECUTE_READ, &old); err != nil {
		return err
	}
	if ok, _, err := flushInstructionCache.Call(uintptr(windows.CurrentProcess()), start(pages), uintptr(len(pages))); ok == 0 {
		return err
	}
	return nil
}
