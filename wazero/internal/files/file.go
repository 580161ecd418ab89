// Package files holds the file systems that package sysfs offers, and turns any file system
// into a mount of Tamarack's WASI.
//
// dirfs.go, adaptfs.go and readfs.go make a sys.FS of something else, and file.go and
// hostfile.go a sys.File. mount.go and guestfile.go go the other way, to Tamarack's interfaces.
package files

import (
	"io"
	"io/fs"

	"github.com/tetratelabs/wazero/experimental/sys"
	wasys "github.com/tetratelabs/wazero/sys"
)

// A file is an fs.File as a sys.File. It can do what the fs.File has methods for.
type file struct {
	sys.UnimplementedFile
	inner  fs.File
	reopen func() (fs.File, error)
	closed bool
	// rewound is set when a directory has sought to its start, and is not yet opened again.
	rewound bool
}

func (f *file) Stat() (wasys.Stat_t, sys.Errno) {
	if f.closed {
		return wasys.Stat_t{}, sys.EBADF
	}
	return statOf(f.inner.Stat())
}

func statOf(info fs.FileInfo, err error) (wasys.Stat_t, sys.Errno) {
	if err != nil {
		return wasys.Stat_t{}, sys.UnwrapOSError(err)
	}
	return wasys.NewStat_t(info), 0
}

func (f *file) Dev() (uint64, sys.Errno) {
	stat, errno := f.Stat()
	return stat.Dev, errno
}

func (f *file) Ino() (wasys.Inode, sys.Errno) {
	stat, errno := f.Stat()
	return stat.Ino, errno
}

func (f *file) IsDir() (bool, sys.Errno) {
	stat, errno := f.Stat()
	return stat.Mode.IsDir(), errno
}

// explain converts the error of an operation that needs an open file which is no
// directory. Each file system has its own errors for those two mistakes.
func (f *file) explain(err error) sys.Errno {
	errno := sys.UnwrapOSError(err)
	if errno == 0 {
		return 0
	}
	if f.closed {
		return sys.EBADF
	}
	if isDir, _ := f.IsDir(); isDir {
		return sys.EISDIR
	}
	return errno
}

func (f *file) Read(buf []byte) (int, sys.Errno) {
	if len(buf) == 0 {
		return 0, 0
	}
	n, err := f.inner.Read(buf)
	return n, f.explain(err)
}

func (f *file) Pread(buf []byte, offset int64) (int, sys.Errno) {
	if len(buf) == 0 {
		return 0, 0
	}
	switch inner := f.inner.(type) {
	case io.ReaderAt:
		n, err := inner.ReadAt(buf, offset)
		return n, f.explain(err)
	case io.ReadSeeker:
		n, err := readBySeeking(inner, buf, offset)
		return n, f.explain(err)
	}
	return 0, sys.ENOSYS
}

// readBySeeking reads at an offset, and then returns to the position.
func readBySeeking(r io.ReadSeeker, buf []byte, offset int64) (int, error) {
	position, err := r.Seek(0, io.SeekCurrent)
	if err != nil {
		return 0, err
	}
	if _, err := r.Seek(offset, io.SeekStart); err != nil {
		return 0, err
	}
	n, readErr := r.Read(buf)
	if _, err := r.Seek(position, io.SeekStart); err != nil {
		return n, err
	}
	return n, readErr
}

func (f *file) Write(buf []byte) (int, sys.Errno) {
	writer, ok := f.inner.(io.Writer)
	if !ok {
		return 0, sys.ENOSYS
	}
	if len(buf) == 0 {
		return 0, 0
	}
	n, err := writer.Write(buf)
	return n, f.explain(err)
}

func (f *file) Pwrite(buf []byte, offset int64) (int, sys.Errno) {
	writer, ok := f.inner.(io.WriterAt)
	if !ok {
		return 0, sys.ENOSYS
	}
	if len(buf) == 0 {
		return 0, 0
	}
	n, err := writer.WriteAt(buf, offset)
	return n, f.explain(err)
}

func (f *file) SetAppend(bool) sys.Errno { return f.explain(sys.ENOSYS) }

//nolint:govet // the signature is sys.File's
func (f *file) Seek(offset int64, whence int) (int64, sys.Errno) {
	if whence < io.SeekStart || whence > io.SeekEnd {
		return 0, sys.EINVAL
	}
	if offset == 0 && whence == io.SeekStart {
		f.rewound, _ = f.IsDir()
		if f.rewound {
			return 0, 0
		}
	}
	seeker, ok := f.inner.(io.Seeker)
	if !ok {
		return 0, sys.ENOSYS
	}
	position, err := seeker.Seek(offset, whence)
	return position, f.explain(err)
}

func (f *file) Readdir(n int) ([]sys.Dirent, sys.Errno) {
	if isDir, _ := f.IsDir(); !isDir {
		return nil, sys.EBADF
	}
	if f.rewound {
		fresh, err := f.reopen()
		if err != nil {
			return nil, sys.UnwrapOSError(err)
		}
		f.replace(fresh)
		f.rewound = false
	}
	entries, err := readDir(f.inner, n)
	dirents := make([]sys.Dirent, len(entries))
	for i, entry := range entries {
		stat, _ := statOf(entry.Info()) // an entry that cannot be examined has no inode
		dirents[i] = sys.Dirent{Ino: stat.Ino, Name: entry.Name(), Type: entry.Type()}
	}
	return dirents, sys.UnwrapOSError(err)
}

// An infoLister lists a directory as os.File.Readdir does.
type infoLister interface {
	Readdir(n int) ([]fs.FileInfo, error)
}

// readDir prefers Readdir, which is the method that wazero tells a file system to
// override in order to choose its inodes.
func readDir(dir fs.File, n int) ([]fs.DirEntry, error) {
	switch dir := dir.(type) {
	case infoLister:
		infos, err := dir.Readdir(n)
		entries := make([]fs.DirEntry, len(infos))
		for i, info := range infos {
			entries[i] = fs.FileInfoToDirEntry(info)
		}
		return entries, err
	case fs.ReadDirFile:
		return dir.ReadDir(n)
	}
	return nil, sys.EBADF
}

// replace goes on with another handle of the same file.
func (f *file) replace(fresh fs.File) {
	_ = f.inner.Close() // the file itself stays open
	f.inner = fresh
}

// A nonblocker is a file that can give EAGAIN rather than wait.
type nonblocker interface {
	IsNonblock() bool
	SetNonblock(enable bool) sys.Errno
}

func (f *file) IsNonblock() bool {
	inner, ok := f.inner.(nonblocker)
	return ok && inner.IsNonblock()
}

func (f *file) SetNonblock(enable bool) sys.Errno {
	if inner, ok := f.inner.(nonblocker); ok {
		return inner.SetNonblock(enable)
	}
	if enable {
		return sys.ENOSYS
	}
	return 0
}

func (f *file) Poll(flag sys.Pflag, timeoutMillis int32) (bool, sys.Errno) {
	if inner, ok := f.inner.(sys.Pollable); ok {
		return inner.Poll(flag, timeoutMillis)
	}
	return false, sys.ENOSYS
}

func (f *file) Close() sys.Errno {
	if f.closed {
		return 0
	}
	f.closed = true
	return sys.UnwrapOSError(f.inner.Close())
}
