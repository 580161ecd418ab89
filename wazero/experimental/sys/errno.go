package sys

import (
	"io"
	"io/fs"
	"os"
	"strconv"
	"syscall"
)

// An Errno is the outcome of an operation on a file. Zero is success. The numbers are the
// same on every system, and are not WASI's.
type Errno uint16

// The failures, as POSIX names them.
const (
	EACCES Errno = iota + 1
	EAGAIN
	EBADF
	EEXIST
	EFAULT
	EINTR
	EINVAL
	EIO
	EISDIR
	ELOOP
	ENAMETOOLONG
	ENOENT
	ENOSYS
	ENOTDIR
	ERANGE
	ENOTEMPTY
	ENOTSOCK
	ENOTSUP
	EPERM
	EROFS
)

// errnos has the text of each Errno, and the host's number for it.
var errnos = [...]struct {
	text string
	host syscall.Errno
}{
	0:            {"success", 0},
	EACCES:       {"permission denied", syscall.EACCES},
	EAGAIN:       {"resource unavailable, try again", syscall.EAGAIN},
	EBADF:        {"bad file descriptor", syscall.EBADF},
	EEXIST:       {"file exists", syscall.EEXIST},
	EFAULT:       {"bad address", syscall.EFAULT},
	EINTR:        {"interrupted function", syscall.EINTR},
	EINVAL:       {"invalid argument", syscall.EINVAL},
	EIO:          {"input/output error", syscall.EIO},
	EISDIR:       {"is a directory", syscall.EISDIR},
	ELOOP:        {"too many levels of symbolic links", syscall.ELOOP},
	ENAMETOOLONG: {"filename too long", syscall.ENAMETOOLONG},
	ENOENT:       {"no such file or directory", syscall.ENOENT},
	ENOSYS:       {"functionality not supported", syscall.ENOSYS},
	ENOTDIR:      {"not a directory or a symbolic link to a directory", syscall.ENOTDIR},
	ERANGE:       {"result too large", syscall.ERANGE},
	ENOTEMPTY:    {"directory not empty", syscall.ENOTEMPTY},
	ENOTSOCK:     {"not a socket", syscall.ENOTSOCK},
	ENOTSUP:      {"not supported (may be the same value as [EOPNOTSUPP])", syscall.ENOTSUP},
	EPERM:        {"operation not permitted", syscall.EPERM},
	EROFS:        {"read-only file system", syscall.EROFS},
}

// Error describes the failure.
func (e Errno) Error() string {
	if int(e) >= len(errnos) {
		return "Errno(" + strconv.Itoa(int(e)) + ")"
	}
	return errnos[e].text
}

// Unwrap returns the [syscall.Errno] of the same name, or nil for success.
func (e Errno) Unwrap() error {
	switch {
	case e == 0:
		return nil
	case int(e) >= len(errnos):
		return syscall.EIO
	}
	return errnos[e].host
}

// UnwrapOSError converts an error of package os or io/fs. The result is zero for nil and
// [io.EOF], and EIO for an error that has no Errno.
func UnwrapOSError(err error) Errno {
	switch wrapper := err.(type) {
	case *fs.PathError:
		err = wrapper.Err
	case *os.LinkError:
		err = wrapper.Err
	case *os.SyscallError:
		err = wrapper.Err
	}
	switch cause := err.(type) {
	case nil:
		return 0
	case Errno:
		return cause
	case syscall.Errno:
		return ofHost(cause)
	}
	return ofSentinel(err)
}

func ofSentinel(err error) Errno {
	switch err {
	case io.EOF:
		return 0
	case fs.ErrClosed:
		return EBADF
	case fs.ErrExist:
		return EEXIST
	case fs.ErrInvalid:
		return EINVAL
	case fs.ErrNotExist:
		return ENOENT
	case fs.ErrPermission:
		return EPERM
	}
	return EIO
}

func ofHost(host syscall.Errno) Errno {
	if errno, ok := systemErrnos[host]; ok {
		return errno
	}
	for errno := range errnos {
		if errnos[errno].host == host {
			return Errno(errno)
		}
	}
	return EIO
}
