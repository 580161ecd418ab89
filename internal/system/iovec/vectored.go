//go:build linux || darwin

package iovec

import "golang.org/x/sys/unix"

// Read fills bufs from a host descriptor in one system call.
func Read(fd int, bufs [][]byte, offset int64) (int, error) {
	if offset == Current && len(bufs) == 1 {
		return unix.Read(fd, bufs[0]) // the kernel's shorter path
	}
	if offset == Current {
		return unix.Readv(fd, bufs)
	}
	if len(bufs) == 1 {
		return unix.Pread(fd, bufs[0], offset)
	}
	return unix.Preadv(fd, bufs, offset)
}

// Write writes bufs to a host descriptor in one system call.
func Write(fd int, bufs [][]byte, offset int64) (int, error) {
	if offset == Current && len(bufs) == 1 {
		return unix.Write(fd, bufs[0])
	}
	if offset == Current {
		return unix.Writev(fd, bufs)
	}
	if len(bufs) == 1 {
		return unix.Pwrite(fd, bufs[0], offset)
	}
	return unix.Pwritev(fd, bufs, offset)
}
