package vfs

import "golang.org/x/sys/unix"

// syncToDisk does what os.File.Sync does. On macOS fsync leaves the data in the drive's
// cache, so it is only the fallback for file systems without F_FULLFSYNC, such as SMB.
func syncToDisk(fd int) error {
	_, err := unix.FcntlInt(uintptr(fd), unix.F_FULLFSYNC, 0)
	if err == unix.ENOTSUP {
		return unix.Fsync(fd)
	}
	return err
}
