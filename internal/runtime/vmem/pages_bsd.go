//go:build unix && !linux

package vmem

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// These systems set no swap aside for anonymous memory in the first place.
const noReserve = 0

// discard maps new pages over the old, since no advice promises zeros here.
func discard(pages []byte) error {
	_, err := unix.MmapPtr(-1, 0, unsafe.Pointer(&pages[0]), uintptr(len(pages)),
		unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_FIXED)
	return err
}
