package logging

import "fmt"

// An enum names the numbers from 0 up.
type enum struct {
	unknown string // the fmt verb and text for any other number
	names   []string
}

func (e enum) append(line []byte, value uint32) []byte {
	if value >= uint32(len(e.names)) {
		return fmt.Appendf(line, e.unknown, int32(value))
	}
	return append(line, e.names[value]...)
}

// flags names the bits of a number, from the lowest up.
type flags []string

// append writes the names of the bits that are set, with "|" between them.
func (f flags) append(line []byte, bits uint64) []byte {
	separator := ""
	for bit, name := range f {
		if bits>>bit&1 != 0 {
			line = append(line, separator...)
			line = append(line, name...)
			separator = "|"
		}
	}
	return line
}

var (
	fdFlags       = flags{"APPEND", "DSYNC", "NONBLOCK", "RSYNC", "SYNC"}
	lookupFlags   = flags{"SYMLINK_FOLLOW"}
	openFlags     = flags{"CREAT", "DIRECTORY", "EXCL", "TRUNC"}
	timeFlags     = flags{"ATIM", "ATIM_NOW", "MTIM", "MTIM_NOW"}
	shutdownFlags = flags{"RD", "WR"}
	receiveFlags  = flags{"RECV_PEEK", "RECV_WAITALL"}
	receivedFlags = flags{"RECV_DATA_TRUNCATED"}
)

var rights = flags{
	"FD_DATASYNC", "FD_READ", "FD_SEEK", "FDSTAT_SET_FLAGS", "FD_SYNC", "FD_TELL", "FD_WRITE", "FD_ADVISE",
	"FD_ALLOCATE", "PATH_CREATE_DIRECTORY", "PATH_CREATE_FILE", "PATH_LINK_SOURCE", "PATH_LINK_TARGET",
	"PATH_OPEN", "FD_READDIR", "PATH_READLINK", "PATH_RENAME_SOURCE", "PATH_RENAME_TARGET",
	"PATH_FILESTAT_GET", "PATH_FILESTAT_SET_SIZE", "PATH_FILESTAT_SET_TIMES", "FD_FILESTAT_GET",
	"FD_FILESTAT_SET_SIZE", "FD_FILESTAT_SET_TIMES", "PATH_SYMLINK", "PATH_REMOVE_DIRECTORY",
	"PATH_UNLINK_FILE", "POLL_FD_READWRITE", "SOCK_SHUTDOWN",
}

var clocks = enum{"%d", []string{"realtime", "monotonic"}}

var fileTypes = enum{"filetype(%d)", []string{
	"UNKNOWN", "BLOCK_DEVICE", "CHARACTER_DEVICE", "DIRECTORY", "REGULAR_FILE", "SOCKET_DGRAM",
	"SOCKET_STREAM", "SYMBOLIC_LINK",
}}

var errnos = enum{"errno(%d)", []string{
	"ESUCCESS", "E2BIG", "EACCES", "EADDRINUSE", "EADDRNOTAVAIL", "EAFNOSUPPORT", "EAGAIN", "EALREADY",
	"EBADF", "EBADMSG", "EBUSY", "ECANCELED", "ECHILD", "ECONNABORTED", "ECONNREFUSED", "ECONNRESET",
	"EDEADLK", "EDESTADDRREQ", "EDOM", "EDQUOT", "EEXIST", "EFAULT", "EFBIG", "EHOSTUNREACH", "EIDRM",
	"EILSEQ", "EINPROGRESS", "EINTR", "EINVAL", "EIO", "EISCONN", "EISDIR", "ELOOP", "EMFILE", "EMLINK",
	"EMSGSIZE", "EMULTIHOP", "ENAMETOOLONG", "ENETDOWN", "ENETRESET", "ENETUNREACH", "ENFILE", "ENOBUFS",
	"ENODEV", "ENOENT", "ENOEXEC", "ENOLCK", "ENOLINK", "ENOMEM", "ENOMSG", "ENOPROTOOPT", "ENOSPC",
	"ENOSYS", "ENOTCONN", "ENOTDIR", "ENOTEMPTY", "ENOTRECOVERABLE", "ENOTSOCK", "ENOTSUP", "ENOTTY",
	"ENXIO", "EOVERFLOW", "EOWNERDEAD", "EPERM", "EPIPE", "EPROTO", "EPROTONOSUPPORT", "EPROTOTYPE",
	"ERANGE", "EROFS", "ESPIPE", "ESRCH", "ESTALE", "ETIMEDOUT", "ETXTBSY", "EXDEV", "ENOTCAPABLE",
}}
