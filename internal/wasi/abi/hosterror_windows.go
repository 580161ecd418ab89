package abi

import "golang.org/x/sys/windows"

var systemErrors = []hostError{
	{windows.ERROR_BROKEN_PIPE, EPIPE},
	{windows.ERROR_CANT_RESOLVE_FILENAME, ELOOP},
	{windows.ERROR_DIRECTORY, ENOTDIR},
	{windows.ERROR_DIR_NOT_EMPTY, ENOTEMPTY},
	{windows.ERROR_DISK_FULL, ENOSPC},
	{windows.ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
	{windows.ERROR_INVALID_HANDLE, EBADF},
	{windows.ERROR_INVALID_NAME, ENOENT},
	{windows.ERROR_NEGATIVE_SEEK, EINVAL},
	{windows.ERROR_NOT_A_REPARSE_POINT, EINVAL},
	{windows.ERROR_NOT_SAME_DEVICE, EXDEV},
	{windows.ERROR_NO_DATA, EPIPE},
	{windows.ERROR_PATH_NOT_FOUND, ENOENT}, // package syscall calls it ENOTDIR
	{windows.ERROR_PRIVILEGE_NOT_HELD, EPERM},
	{windows.ERROR_SHARING_VIOLATION, EBUSY},
}
