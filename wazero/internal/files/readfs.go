package files

import (
	"io/fs"

	"github.com/tetratelabs/wazero/experimental/sys"
)

// A ReadFS refuses every change to the file system that it wraps.
type ReadFS struct {
	sys.FS
}

// OpenFile opens a file for reading. It returns ENOSYS for a flag that could change one.
func (r *ReadFS) OpenFile(name string, flag sys.Oflag, perm fs.FileMode) (sys.File, sys.Errno) {
	if flag&sys.O_DIRECTORY != 0 && writes(flag) {
		return nil, sys.EISDIR
	}
	if writes(flag) || flag&sys.O_TRUNC != 0 {
		return nil, sys.ENOSYS
	}
	opened, errno := r.FS.OpenFile(name, flag&^sys.O_CREAT, perm)
	if errno != 0 {
		return nil, errno
	}
	return readOnlyFile{opened}, 0
}

// Mkdir returns EROFS.
func (*ReadFS) Mkdir(string, fs.FileMode) sys.Errno { return sys.EROFS }

// Chmod returns EROFS.
func (*ReadFS) Chmod(string, fs.FileMode) sys.Errno { return sys.EROFS }

// Rename returns EROFS.
func (*ReadFS) Rename(string, string) sys.Errno { return sys.EROFS }

// Rmdir returns EROFS.
func (*ReadFS) Rmdir(string) sys.Errno { return sys.EROFS }

// Unlink returns EROFS.
func (*ReadFS) Unlink(string) sys.Errno { return sys.EROFS }

// Link returns EROFS.
func (*ReadFS) Link(string, string) sys.Errno { return sys.EROFS }

// Symlink returns EROFS.
func (*ReadFS) Symlink(string, string) sys.Errno { return sys.EROFS }

// Utimens returns EROFS.
func (*ReadFS) Utimens(string, int64, int64) sys.Errno { return sys.EROFS }

// A readOnlyFile refuses changes even if the file that it wraps would allow them.
type readOnlyFile struct{ sys.File }

func (f readOnlyFile) refusal() sys.Errno {
	if isDir, _ := f.IsDir(); isDir {
		return sys.EISDIR
	}
	return sys.EBADF
}

func (f readOnlyFile) Write([]byte) (int, sys.Errno)         { return 0, f.refusal() }
func (f readOnlyFile) Pwrite([]byte, int64) (int, sys.Errno) { return 0, f.refusal() }
func (f readOnlyFile) Truncate(int64) sys.Errno              { return f.refusal() }
func (readOnlyFile) Sync() sys.Errno                         { return sys.EBADF }
func (readOnlyFile) Datasync() sys.Errno                     { return sys.EBADF }
func (readOnlyFile) Utimens(int64, int64) sys.Errno          { return sys.EBADF }
