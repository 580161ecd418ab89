//go:build unix

package vmem

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const canReserve = true

func reserve(size int) ([]byte, error) {
	p, err := unix.MmapPtr(-1, 0, nil, uintptr(size), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON|noReserve)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(p), size), nil
}

func commit(pages []byte) error { return unix.Mprotect(pages, unix.PROT_READ|unix.PROT_WRITE) }

func uncommit(pages []byte) error { return unix.Mprotect(pages, unix.PROT_NONE) }

func release(pages []byte) {
	// Unmapping a whole mapping fails only if the kernel cannot split an area
	// that it had merged, and then nothing better than a leak is left.
	_ = unix.MunmapPtr(unsafe.Pointer(&pages[0]), uintptr(len(pages)))
}

func makeExecutable(pages []byte) error { return unix.Mprotect(pages, unix.PROT_READ|unix.PROT_EXEC) }
