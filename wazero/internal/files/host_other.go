//go:build !unix

package files

import (
	"io/fs"
	"os"
	"syscall"

	"github.com/tetratelabs/wazero/experimental/sys"
)

const canSyncDirs = false

// openOnHost checks for itself what the system has no flags for.
func openOnHost(path string, oflag sys.Oflag, perm fs.FileMode) (*os.File, error) {
	if oflag&sys.O_NOFOLLOW != 0 {
		if stat, _ := statOf(os.Lstat(path)); stat.Mode&fs.ModeSymlink != 0 {
			return nil, sys.ELOOP
		}
	}
	if oflag&sys.O_DIRECTORY != 0 {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return nil, sys.ENOTDIR
		}
	}
	file, err := os.OpenFile(path, osFlagOf(oflag)&^syscall.O_NONBLOCK, perm)
	if os.IsNotExist(err) { // package syscall calls a missing parent ENOTDIR
		return nil, sys.ENOENT
	}
	return file, err
}

// awaitInput returns at once: a folder holds no pipes on such a system.
func awaitInput(*os.File, int32) (bool, error) { return true, nil }
