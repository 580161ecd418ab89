package vfs

import (
	"runtime"

	"golang.org/x/sys/unix"
)

const (
	lookupOnly = unix.O_PATH
	omitTime   = unix.UTIME_OMIT
)

// enterPath needs openat2, of Linux 5.6. Android kills a process that calls it.
func (d hostDir) enterPath(path string) (Dir, bool) {
	if runtime.GOOS == "android" {
		return nil, false
	}
	fd, err := unix.Openat2(d.fd, path, &unix.OpenHow{
		Flags:   lookupOnly | unix.O_DIRECTORY | unix.O_CLOEXEC,
		Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS,
	})
	return hostDir{hostNode{fd}}, err == nil
}

func allocate(fd int, offset, size int64) error { return unix.Fallocate(fd, 0, offset, size) }

// setExactTimes sets the times in nanoseconds and reports whether it could, which needs Linux 5.8.
func setExactTimes(fd int, times Times) bool {
	return setTimesAt(fd, "", times, unix.AT_EMPTY_PATH) == nil
}
