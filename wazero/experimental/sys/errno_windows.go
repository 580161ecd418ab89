package sys

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// systemErrnos has the errors that the system gives in place of POSIX's.
var systemErrnos = map[syscall.Errno]Errno{
	windows.ERROR_ACCESS_DENIED:       EBADF, // as for a write to a file that is open for reading
	windows.ERROR_ALREADY_EXISTS:      EEXIST,
	windows.ERROR_DIRECTORY:           ENOTDIR,
	windows.ERROR_DIR_NOT_EMPTY:       ENOTEMPTY,
	windows.ERROR_FILE_EXISTS:         EEXIST,
	windows.ERROR_INVALID_HANDLE:      EBADF,
	windows.ERROR_INVALID_NAME:        EINVAL,
	windows.ERROR_NEGATIVE_SEEK:       EINVAL,
	windows.ERROR_NOT_A_REPARSE_POINT: EINVAL,
	windows.ERROR_PRIVILEGE_NOT_HELD:  EPERM,
	windows.WSAENOTSOCK:               EBADF,
}
