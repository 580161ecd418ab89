//go:build amd64 || arm64

package native

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// share maps the pages of the file that code is mapped from again, in the arena and
// executable. It returns nil if code is not so mapped, or the file system forbids it.
func share(code []byte) (shared []byte, free func([]byte)) {
	skipped := int(addressOf(code)) % os.Getpagesize()
	pages, err := allocatePages(skipped + len(code))
	if err != nil {
		return nil, nil
	}
	free = func([]byte) { unshare(pages) }
	first := unsafe.Add(unsafe.Pointer(unsafe.SliceData(code)), -skipped)
	// An old size of zero asks for a second mapping.
	_, err = unix.MremapPtr(first, 0, unsafe.Pointer(unsafe.SliceData(pages)), uintptr(len(pages)), unix.MREMAP_MAYMOVE|unix.MREMAP_FIXED)
	if err != nil || unix.Mprotect(pages, unix.PROT_READ|unix.PROT_EXEC) != nil {
		free(nil)
		return nil, nil
	}
	return pages[skipped:][:len(code)], free
}

// unshare frees pages of the arena that may map a file. While they do, they must
// never be handed out again.
func unshare(pages []byte) {
	if mapOver(pages, -1, unix.PROT_READ|unix.PROT_EXEC, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE) == nil {
		uninstall(pages)
	}
}
