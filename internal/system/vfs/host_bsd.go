//go:build darwin || freebsd

package vfs

import "golang.org/x/sys/unix"

const (
	lookupOnly = unix.O_RDONLY
	omitTime   = -2 // UTIME_OMIT, which x/sys lacks for macOS
)

func allocate(int, int64, int64) error { return unix.ENOTSUP }
func setExactTimes(int, Times) bool    { return false }
