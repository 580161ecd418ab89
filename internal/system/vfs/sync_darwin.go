package vfs

import "golang.org/x/sys/unix"

// syncToDisk is as os.File.Sync. Here fsync leaves the data in the drive's cache, so it
// serves only for file systems that lack the full request, such as SMB.
func syncToDisk(fd int) error {
	_, err := unix.FcntlInt(uintptr(fd), unix.F_FULLFSYNC, 0)
	if err == unix.ENOTSUP {
		return unix.Fsync(fd)
	}
	return err
}
