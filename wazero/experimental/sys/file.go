package sys

import (
	"fmt"
	"io/fs"

	"github.com/tetratelabs/wazero/sys"
)

// A File is an open file or directory of an [FS]. Embed [UnimplementedFile] to implement only
// some of the methods.
type File interface {
	// Dev returns the device that holds the file, or zero.
	Dev() (uint64, Errno)
	// Ino returns the file's number on its device, or zero.
	Ino() (sys.Inode, Errno)
	// IsDir reports whether the file is a directory.
	IsDir() (bool, Errno)
	// IsAppend reports whether every write goes to the end.
	IsAppend() bool
	// SetAppend changes that.
	SetAppend(enable bool) Errno
	// Stat describes the file.
	Stat() (sys.Stat_t, Errno)
	// Read reads from the file's position and advances that. At the end it returns 0 and no error.
	Read(buf []byte) (n int, errno Errno)
	// Pread is like Read, but reads at an offset and leaves the position alone.
	Pread(buf []byte, off int64) (n int, errno Errno)
	// Seek sets the position, as io.Seeker does. A directory can seek only to its start.
	Seek(offset int64, whence int) (newOffset int64, errno Errno) //nolint:govet // the signature is wazero's
	// Readdir returns the next n entries of a directory, or all if n is not positive.
	// Fewer than n mean that the end is reached. They do not include "." and "..".
	Readdir(n int) (dirents []Dirent, errno Errno)
	// Write writes at the file's position and advances that.
	Write(buf []byte) (n int, errno Errno)
	// Pwrite is like Write, but writes at an offset and leaves the position alone.
	Pwrite(buf []byte, off int64) (n int, errno Errno)
	// Truncate sets the size of the file.
	Truncate(size int64) Errno
	// Sync waits until the file's data and status are stored.
	Sync() Errno
	// Datasync waits until its data is stored.
	Datasync() Errno
	// Utimens sets the file's times, as [FS.Utimens] does.
	Utimens(atim, mtim int64) Errno
	// Close closes the file.
	Close() Errno
}

// A PollableFile is a File whose reads and writes may have to wait.
type PollableFile interface {
	File
	Pollable
	// IsNonblock reports whether they give EAGAIN instead.
	IsNonblock() bool
	// SetNonblock changes that.
	SetNonblock(enable bool) Errno
}

// A Pollable can tell whether it is ready. An [fs.File] or a module's standard input may be one.
type Pollable interface {
	// Poll waits for the event, and reports whether it came within the timeout. A negative
	// timeout never ends.
	Poll(flag Pflag, timeoutMillis int32) (ready bool, errno Errno)
}

// A Pflag is an event to poll for.
type Pflag uint32

// The events.
const (
	// POLLIN means that a read would not wait.
	POLLIN Pflag = 1 << iota
	// POLLOUT means that a write would not wait.
	POLLOUT
)

// A FileType is the part of a mode that [fs.ModeType] selects.
type FileType = fs.FileMode

// A Dirent is an entry of a directory.
type Dirent struct {
	// Ino is the file's number on its device, or zero.
	Ino sys.Inode
	// Name is the entry's name, without the directory's path.
	Name string
	// Type is the [FileType].
	Type fs.FileMode
}

// String describes the entry.
func (d *Dirent) String() string {
	return fmt.Sprintf("name=%s, type=%v, ino=%d", d.Name, d.Type, d.Ino)
}

// IsDir reports whether the entry is a directory.
func (d *Dirent) IsDir() bool { return d.Type == fs.ModeDir }
