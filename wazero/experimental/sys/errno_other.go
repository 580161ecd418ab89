//go:build !windows

package sys

import "syscall"

var systemErrnos map[syscall.Errno]Errno
