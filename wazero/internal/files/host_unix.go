//go:build unix

package files

import (
	"cmp"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"github.com/tetratelabs/wazero/experimental/sys"
)

const canSyncDirs = true

func openOnHost(path string, oflag sys.Oflag, perm fs.FileMode) (*os.File, error) {
	flag := osFlagOf(oflag)
	if oflag&sys.O_DIRECTORY != 0 {
		flag |= unix.O_DIRECTORY
	}
	if oflag&sys.O_NOFOLLOW != 0 {
		flag |= unix.O_NOFOLLOW
	}
	return os.OpenFile(path, flag, perm)
}

// awaitInput reports whether a read would not wait, once that is so or the time is up.
func awaitInput(file *os.File, timeoutMillis int32) (bool, error) {
	conn, err := file.SyscallConn()
	if err != nil {
		return false, err
	}
	var ready int
	var pollErr error
	err = conn.Control(func(fd uintptr) {
		ready, pollErr = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(timeoutMillis))
	})
	return ready > 0, cmp.Or(err, pollErr)
}
