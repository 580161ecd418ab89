//go:build unix

package mapfile

import (
	"os"

	"golang.org/x/sys/unix"
)

func mapFile(file *os.File, size int) (content []byte, unmap func(), err error) {
	content, err = unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
	return content, func() { _ = unix.Munmap(content) }, err
}
