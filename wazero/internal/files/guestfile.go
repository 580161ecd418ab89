package files

import (
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/tetratelabs/wazero/experimental/sys"
)

// A guestFile is a sys.File with the methods that a wasi.WritableFS may give its files.
type guestFile struct {
	file sys.File
	path string
}

// Stat makes do with IsDir if the file cannot say more.
func (f *guestFile) Stat() (fs.FileInfo, error) {
	stat, errno := f.file.Stat()
	if errno != sys.ENOSYS {
		return infoOf(f.path, stat, errno)
	}
	isDir, errno := f.file.IsDir()
	if isDir {
		stat.Mode = fs.ModeDir
	}
	return infoOf(f.path, stat, errno)
}

// transferred converts the result of a read or a write. A file that lacks the method counts
// as one that is not open for it.
func transferred(n int, errno sys.Errno) (int, error) {
	if errno == sys.ENOSYS {
		return n, sys.EBADF
	}
	return n, asError(errno)
}

// received is transferred for a read, which tells the end of the file by giving nothing.
func received(n int, errno sys.Errno) (int, error) {
	if n == 0 && errno == 0 {
		return 0, io.EOF
	}
	return transferred(n, errno)
}

func (f *guestFile) Read(buf []byte) (int, error)  { return received(f.file.Read(buf)) }
func (f *guestFile) Write(buf []byte) (int, error) { return transferred(f.file.Write(buf)) }

func (f *guestFile) ReadAt(buf []byte, offset int64) (int, error) {
	return received(f.file.Pread(buf, offset))
}

func (f *guestFile) WriteAt(buf []byte, offset int64) (int, error) {
	return transferred(f.file.Pwrite(buf, offset))
}

func (f *guestFile) Seek(offset int64, whence int) (int64, error) {
	position, errno := f.file.Seek(offset, whence)
	return position, asError(errno)
}

func (f *guestFile) ReadDir(n int) ([]fs.DirEntry, error) {
	dirents, errno := f.file.Readdir(n)
	infos := make([]statInfo, len(dirents))
	entries := make([]fs.DirEntry, len(dirents))
	for i, dirent := range dirents {
		infos[i].path = dirent.Name
		infos[i].stat.Ino = dirent.Ino
		infos[i].stat.Mode = dirent.Type
		entries[i] = &infos[i]
	}
	if errno == 0 && len(dirents) < n {
		return entries, io.EOF
	}
	return entries, asError(errno)
}

func (f *guestFile) SetNonblock(on bool) error {
	if file, ok := f.file.(nonblocker); ok {
		return asError(file.SetNonblock(on))
	}
	if on {
		return sys.ENOSYS
	}
	return nil
}

// Chtimes leaves it to the file system if the file cannot. Windows says EPERM for that.
func (f *guestFile) Chtimes(accessed, modified time.Time) error {
	errno := f.file.Utimens(nanosecondsOf(accessed), nanosecondsOf(modified))
	if errno == sys.ENOSYS || errno == sys.EPERM {
		return errors.ErrUnsupported
	}
	return asError(errno)
}

func (f *guestFile) SetAppend(on bool) error   { return asError(f.file.SetAppend(on)) }
func (f *guestFile) Truncate(size int64) error { return asError(f.file.Truncate(size)) }
func (f *guestFile) Sync() error               { return asError(f.file.Sync()) }
func (f *guestFile) Close() error              { return asError(f.file.Close()) }
