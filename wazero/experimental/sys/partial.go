package sys

import (
	"io/fs"

	"github.com/tetratelabs/wazero/sys"
)

// UnimplementedFS is an [FS] that can do nothing, to be embedded.
type UnimplementedFS struct{}

// OpenFile returns ENOSYS.
func (UnimplementedFS) OpenFile(path string, flag Oflag, perm fs.FileMode) (File, Errno) {
	return nil, ENOSYS
}

// Lstat returns ENOSYS.
func (UnimplementedFS) Lstat(path string) (sys.Stat_t, Errno) { return sys.Stat_t{}, ENOSYS }

// Stat returns ENOSYS.
func (UnimplementedFS) Stat(path string) (sys.Stat_t, Errno) { return sys.Stat_t{}, ENOSYS }

// Mkdir returns ENOSYS.
func (UnimplementedFS) Mkdir(path string, perm fs.FileMode) Errno { return ENOSYS }

// Chmod returns ENOSYS.
func (UnimplementedFS) Chmod(path string, perm fs.FileMode) Errno { return ENOSYS }

// Rename returns ENOSYS.
func (UnimplementedFS) Rename(from, to string) Errno { return ENOSYS }

// Rmdir returns ENOSYS.
func (UnimplementedFS) Rmdir(path string) Errno { return ENOSYS }

// Unlink returns ENOSYS.
func (UnimplementedFS) Unlink(path string) Errno { return ENOSYS }

// Link returns ENOSYS.
func (UnimplementedFS) Link(oldPath, newPath string) Errno { return ENOSYS }

// Symlink returns ENOSYS.
func (UnimplementedFS) Symlink(oldPath, linkName string) Errno { return ENOSYS }

// Readlink returns ENOSYS.
func (UnimplementedFS) Readlink(path string) (string, Errno) { return "", ENOSYS }

// Utimens returns ENOSYS.
func (UnimplementedFS) Utimens(path string, atim, mtim int64) Errno { return ENOSYS }

// UnimplementedFile is a [File] that can do nothing, to be embedded.
type UnimplementedFile struct{}

// Dev returns zero.
func (UnimplementedFile) Dev() (uint64, Errno) { return 0, 0 }

// Ino returns zero.
func (UnimplementedFile) Ino() (sys.Inode, Errno) { return 0, 0 }

// IsDir returns false.
func (UnimplementedFile) IsDir() (bool, Errno) { return false, 0 }

// IsAppend returns false.
func (UnimplementedFile) IsAppend() bool { return false }

// SetAppend returns ENOSYS.
func (UnimplementedFile) SetAppend(bool) Errno { return ENOSYS }

// Stat returns ENOSYS.
func (UnimplementedFile) Stat() (sys.Stat_t, Errno) { return sys.Stat_t{}, ENOSYS }

// Read returns ENOSYS.
func (UnimplementedFile) Read([]byte) (int, Errno) { return 0, ENOSYS }

// Pread returns ENOSYS.
func (UnimplementedFile) Pread([]byte, int64) (int, Errno) { return 0, ENOSYS }

// Seek returns ENOSYS.
func (UnimplementedFile) Seek(int64, int) (int64, Errno) { return 0, ENOSYS } //nolint:govet // the signature is wazero's

// Readdir returns ENOSYS.
func (UnimplementedFile) Readdir(int) ([]Dirent, Errno) { return nil, ENOSYS }

// Write returns ENOSYS.
func (UnimplementedFile) Write([]byte) (int, Errno) { return 0, ENOSYS }

// Pwrite returns ENOSYS.
func (UnimplementedFile) Pwrite([]byte, int64) (int, Errno) { return 0, ENOSYS }

// Truncate returns ENOSYS.
func (UnimplementedFile) Truncate(int64) Errno { return ENOSYS }

// Sync succeeds, as there is nothing to store.
func (UnimplementedFile) Sync() Errno { return 0 }

// Datasync succeeds, as there is nothing to store.
func (UnimplementedFile) Datasync() Errno { return 0 }

// Utimens returns ENOSYS.
func (UnimplementedFile) Utimens(int64, int64) Errno { return ENOSYS }

// Close succeeds.
func (UnimplementedFile) Close() Errno { return 0 }

// DirFile has the methods of a [File] that are the same for every directory, to be embedded.
type DirFile struct{}

// IsDir returns true.
func (DirFile) IsDir() (bool, Errno) { return true, 0 }

// IsAppend returns false.
func (DirFile) IsAppend() bool { return false }

// SetAppend returns EISDIR.
func (DirFile) SetAppend(bool) Errno { return EISDIR }

// Read returns EISDIR.
func (DirFile) Read([]byte) (int, Errno) { return 0, EISDIR }

// Pread returns EISDIR.
func (DirFile) Pread([]byte, int64) (int, Errno) { return 0, EISDIR }

// Write returns EISDIR.
func (DirFile) Write([]byte) (int, Errno) { return 0, EISDIR }

// Pwrite returns EISDIR.
func (DirFile) Pwrite([]byte, int64) (int, Errno) { return 0, EISDIR }

// Truncate returns EISDIR.
func (DirFile) Truncate(int64) Errno { return EISDIR }
