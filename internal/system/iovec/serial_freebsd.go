package iovec

import "golang.org/x/sys/unix"

// Read fills bufs from a host descriptor, one at a time: x/sys has no readv here.
func Read(fd int, bufs [][]byte, offset int64) (int, error) {
	return Each(bufs, func(buf []byte, done int64) (int, error) {
		if offset == Current {
			return unix.Read(fd, buf)
		}
		return unix.Pread(fd, buf, offset+done)
	})
}

// Write writes bufs to a host descriptor, one at a time.
func Write(fd int, bufs [][]byte, offset int64) (int, error) {
	return Each(bufs, func(buf []byte, done int64) (int, error) {
		if offset == Current {
			return unix.Write(fd, buf)
		}
		return unix.Pwrite(fd, buf, offset+done)
	})
}
