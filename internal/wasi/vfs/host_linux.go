package vfs

import "golang.org/x/sys/unix"

const (
	lookupOnly = unix.O_PATH
	omitTime   = unix.UTIME_OMIT
)

func allocate(fd int, offset, size int64) error { return unix.Fallocate(fd, 0, offset, size) }

// setExactTimes reports whether it set the times, which takes Linux 5.8.
func setExactTimes(fd int, times Times) bool {
	return setTimesAt(fd, "", times, unix.AT_EMPTY_PATH) == nil
}
