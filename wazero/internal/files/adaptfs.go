package files

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/tetratelabs/wazero/experimental/sys"
	wasys "github.com/tetratelabs/wazero/sys"
)

// An AdaptFS is an [fs.FS] as a [sys.FS]. Its tree cannot be changed, but a file can be
// written if it has the methods for that.
type AdaptFS struct {
	FS fs.FS
}

// String describes the fs.FS.
func (a *AdaptFS) String() string { return fmt.Sprint(a.FS) }

// OpenFile opens an existing file. The fs.FS is told neither flag nor perm.
func (a *AdaptFS) OpenFile(name string, flag sys.Oflag, perm fs.FileMode) (sys.File, sys.Errno) {
	if flag&sys.O_DIRECTORY != 0 && writes(flag) {
		return nil, sys.EISDIR
	}
	if name != "" {
		name = path.Clean(strings.TrimPrefix(name, "/"))
	}
	open := func() (fs.File, error) { return a.FS.Open(name) }
	inner, err := open()
	if err != nil {
		return nil, sys.UnwrapOSError(err)
	}
	return &file{inner: inner, reopen: open}, 0
}

func writes(flag sys.Oflag) bool { return flag&(sys.O_RDWR|sys.O_WRONLY) != 0 }

// Stat describes a file.
func (a *AdaptFS) Stat(name string) (wasys.Stat_t, sys.Errno) { return statByOpening(a, name) }

func statByOpening(fsys sys.FS, name string) (wasys.Stat_t, sys.Errno) {
	opened, errno := fsys.OpenFile(name, sys.O_RDONLY, 0)
	if errno != 0 {
		return wasys.Stat_t{}, errno
	}
	defer func() { _ = opened.Close() }() // it was not written
	return opened.Stat()
}

// Lstat is the same as Stat.
func (a *AdaptFS) Lstat(name string) (wasys.Stat_t, sys.Errno) { return a.Stat(name) }

// Readlink returns ENOSYS.
func (*AdaptFS) Readlink(string) (string, sys.Errno) { return "", sys.ENOSYS }

// Mkdir returns ENOSYS.
func (*AdaptFS) Mkdir(string, fs.FileMode) sys.Errno { return sys.ENOSYS }

// Chmod returns ENOSYS.
func (*AdaptFS) Chmod(string, fs.FileMode) sys.Errno { return sys.ENOSYS }

// Rename returns ENOSYS.
func (*AdaptFS) Rename(string, string) sys.Errno { return sys.ENOSYS }

// Rmdir returns ENOSYS.
func (*AdaptFS) Rmdir(string) sys.Errno { return sys.ENOSYS }

// Unlink returns ENOSYS.
func (*AdaptFS) Unlink(string) sys.Errno { return sys.ENOSYS }

// Link returns ENOSYS.
func (*AdaptFS) Link(string, string) sys.Errno { return sys.ENOSYS }

// Symlink returns ENOSYS.
func (*AdaptFS) Symlink(string, string) sys.Errno { return sys.ENOSYS }

// Utimens returns ENOSYS.
func (*AdaptFS) Utimens(string, int64, int64) sys.Errno { return sys.ENOSYS }
