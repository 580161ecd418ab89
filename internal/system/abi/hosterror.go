package abi

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// hostErrors is searched in order, so exact codes precede the broad classes
// of io/fs that they also belong to.
var hostErrors = append(systemErrors, []hostError{
	{syscall.EACCES, EACCES},
	{syscall.EADDRINUSE, EADDRINUSE},
	{syscall.EADDRNOTAVAIL, EADDRNOTAVAIL},
	{syscall.EAFNOSUPPORT, EAFNOSUPPORT},
	{syscall.EAGAIN, EAGAIN},
	{syscall.EALREADY, EALREADY},
	{syscall.EBADF, EBADF},
	{syscall.EBUSY, EBUSY},
	{syscall.ECONNABORTED, ECONNABORTED},
	{syscall.ECONNREFUSED, ECONNREFUSED},
	{syscall.ECONNRESET, ECONNRESET},
	{syscall.EDESTADDRREQ, EDESTADDRREQ},
	{syscall.EDQUOT, EDQUOT},
	{syscall.EEXIST, EEXIST},
	{syscall.EFAULT, EFAULT},
	{syscall.EFBIG, EFBIG},
	{syscall.EHOSTUNREACH, EHOSTUNREACH},
	{syscall.EILSEQ, EILSEQ},
	{syscall.EINPROGRESS, EINPROGRESS},
	{syscall.EINTR, EINTR},
	{syscall.EINVAL, EINVAL},
	{syscall.EIO, EIO},
	{syscall.EISCONN, EISCONN},
	{syscall.EISDIR, EISDIR},
	{syscall.ELOOP, ELOOP},
	{syscall.EMFILE, EMFILE},
	{syscall.EMLINK, EMLINK},
	{syscall.EMSGSIZE, EMSGSIZE},
	{syscall.ENAMETOOLONG, ENAMETOOLONG},
	{syscall.ENETDOWN, ENETDOWN},
	{syscall.ENETRESET, ENETRESET},
	{syscall.ENETUNREACH, ENETUNREACH},
	{syscall.ENFILE, ENFILE},
	{syscall.ENOBUFS, ENOBUFS},
	{syscall.ENODEV, ENODEV},
	{syscall.ENOENT, ENOENT},
	{syscall.ENOMEM, ENOMEM},
	{syscall.ENOPROTOOPT, ENOPROTOOPT},
	{syscall.ENOSPC, ENOSPC},
	{syscall.ENOSYS, ENOSYS},
	{syscall.ENOTCONN, ENOTCONN},
	{syscall.ENOTDIR, ENOTDIR},
	{syscall.ENOTEMPTY, ENOTEMPTY},
	{syscall.ENOTSOCK, ENOTSOCK},
	{syscall.ENOTSUP, ENOTSUP},
	{syscall.ENXIO, ENXIO},
	{syscall.EOVERFLOW, EOVERFLOW},
	{syscall.EPERM, EPERM},
	{syscall.EPIPE, EPIPE},
	{syscall.EPROTONOSUPPORT, EPROTONOSUPPORT},
	{syscall.EPROTOTYPE, EPROTOTYPE},
	{syscall.EROFS, EROFS},
	{syscall.ESPIPE, ESPIPE},
	{syscall.ESTALE, ESTALE},
	{syscall.ETIMEDOUT, ETIMEDOUT},
	{syscall.EXDEV, EXDEV},
	{fs.ErrNotExist, ENOENT},
	{fs.ErrExist, EEXIST},
	{fs.ErrPermission, EACCES},
	{fs.ErrInvalid, EINVAL},
	{fs.ErrClosed, EBADF},
	{io.ErrClosedPipe, EPIPE},
	{os.ErrDeadlineExceeded, ETIMEDOUT},
	{errors.ErrUnsupported, ENOTSUP},
}...)

type hostError struct {
	err   error
	errno Errno
}

// ErrnoOf returns what a guest is told about err.
func ErrnoOf(err error) Errno {
	if err == nil {
		return Success
	}
	if errno, ok := err.(Errno); ok {
		return errno
	}
	if number, ok := errors.AsType[syscall.Errno](err); ok { // the usual case, without errors.Is
		for _, known := range hostErrors {
			if listed, ok := known.err.(syscall.Errno); ok && listed == number {
				return known.errno
			}
		}
	}
	for _, known := range hostErrors {
		if errors.Is(err, known.err) {
			return known.errno
		}
	}
	return EIO
}
