// Package sys defines file systems that a guest can write to. To mount one, see package sysfs.
//
// Its methods report failure with an [Errno], which is zero for success, and [ENOSYS] for
// something that is not implemented.
package sys

import (
	"io/fs"
	"math"

	"github.com/tetratelabs/wazero/sys"
)

// An FS is a tree of files. Paths are relative to its top, which is ".", and are separated by
// slashes. Embed [UnimplementedFS] to implement only some of the methods.
//
// A guest's path arrives with no "..", and with the links that Readlink reports resolved.
type FS interface {
	// OpenFile opens a file or directory. If it creates a file, that gets perm.
	OpenFile(path string, flag Oflag, perm fs.FileMode) (File, Errno)
	// Lstat describes a file, or a symbolic link itself.
	Lstat(path string) (sys.Stat_t, Errno)
	// Stat describes a file, or the target of a symbolic link.
	Stat(path string) (sys.Stat_t, Errno)
	// Mkdir makes a directory.
	Mkdir(path string, perm fs.FileMode) Errno
	// Chmod sets the permissions of a file.
	Chmod(path string, perm fs.FileMode) Errno
	// Rename moves a file or directory. It replaces a file, or an empty directory, of the new name.
	Rename(from, to string) Errno
	// Rmdir removes an empty directory.
	Rmdir(path string) Errno
	// Unlink removes anything but a directory.
	Unlink(path string) Errno
	// Link gives the file at oldPath a further name.
	Link(oldPath, newPath string) Errno
	// Symlink makes linkName a symbolic link that holds oldPath as it is.
	Symlink(oldPath, linkName string) Errno
	// Readlink returns the target of a symbolic link, or EINVAL for any other file.
	Readlink(path string) (string, Errno)
	// Utimens sets the times of access and modification, in nanoseconds since 1970. Either
	// may be [UTIME_OMIT]. It follows a symbolic link.
	Utimens(path string, atim, mtim int64) Errno
}

// UTIME_OMIT, given to Utimens, leaves a time as it is.
const UTIME_OMIT int64 = math.MinInt64

// An Oflag says how to open a file: one of the three ways of access, and any other flags.
type Oflag uint32

// The ways of access.
const (
	// O_RDONLY opens for reading.
	O_RDONLY Oflag = 0
	// O_RDWR opens for reading and writing.
	O_RDWR Oflag = 1
	// O_WRONLY opens for writing.
	O_WRONLY Oflag = 2
)

// The other flags.
const (
	// O_APPEND makes every write go to the end.
	O_APPEND Oflag = 8 << iota
	// O_CREAT creates the file if there is none.
	O_CREAT
	// O_DIRECTORY fails unless the file is a directory.
	O_DIRECTORY
	// O_DSYNC makes a write wait until its data is stored.
	O_DSYNC
	// O_EXCL, with O_CREAT, fails if the file exists.
	O_EXCL
	// O_NOFOLLOW fails if the file is a symbolic link.
	O_NOFOLLOW
	// O_NONBLOCK makes reads and writes give EAGAIN rather than wait.
	O_NONBLOCK
	// O_RSYNC makes a read wait until earlier writes are stored.
	O_RSYNC
	// O_SYNC makes a write wait until its data and the file's status are stored.
	O_SYNC
	// O_TRUNC empties the file.
	O_TRUNC
)
