// Package vfs confines a guest's paths to a directory.
//
// A [Dir] acts only on single names in itself, and never follows a symbolic
// link. Paths are resolved here, one name at a time, from the directory they
// start in; neither the host's kernel nor an fs.FS is ever given ".." or
// a link to follow. So a name that changes meanwhile can make a call
// fail, but cannot lead it outside.
//
// Read vfs.go for the interfaces, resolve.go for the algorithm, and path.go for the
// POSIX rules of each operation. listing.go numbers the entries of a directory. The
// other files are the implementations of Dir and [File]:
//
//   - host*.go use descriptors and the "at" system calls of Linux, macOS and FreeBSD.
//   - root*.go use an os.Root, which works on every system, and serve on Windows.
//   - fs*.go show an fs.FS, read-only.
//   - tree*.go show a [Tree], a writable file system that the host has implemented.
//   - lazy.go puts off opening one of those.
//
// A mount is one granted directory with all that lies beneath it.
package vfs

import (
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/estate"
)

// A Node is an open [File], [Dir] or [Device]. Its methods are safe for
// concurrent use, except for Close.
type Node interface {
	Stat() (abi.Stat, error)
	SetTimes(Times) error
	Sync() error
	Close() error
}

// Leftover returns what an [estate.Estate] must close for the node if the host never
// closes its guest. holds is false if the node has nothing open.
func Leftover(node Node) (closer io.Closer, holds bool) {
	switch node := node.(type) {
	case fsDir, treeDir:
		return nil, false
	case *fsFile:
		return estate.CloserOf(node.file), true
	case *treeFile:
		return estate.CloserOf(node.file), true
	}
	return node, true
}

// A File is a node whose reads and writes do not wait for another party.
// Offsets may be iovec.Current.
type File interface {
	Node
	// Read returns 0 at the end of the file.
	Read(bufs [][]byte, offset int64) (int, error)
	Write(bufs [][]byte, offset int64) (int, error)
	Seek(offset int64, whence int) (int64, error)
	Truncate(size int64) error
	Allocate(offset, size int64) error
	SetAppend(on bool) error
}

// A LockedFile is a File whose methods take a lock. Its two further ones are Read and Write
// for a caller that has the file to itself.
type LockedFile interface {
	File
	sync.Locker
	ReadLocked(bufs [][]byte, offset int64) (int, error)
	WriteLocked(bufs [][]byte, offset int64) (int, error)
}

// A Blocker is a File whose reads and writes may wait after all, unless they are told not to.
type Blocker interface {
	SetNonblock(on bool) error
}

// A Device is a pipe or character device, which may block.
type Device interface {
	Node
	Stream() *os.File
}

// A Dir is a directory. Each name is one of its entries, or ".". The second
// Dir of Rename and Link belongs to the same mount.
type Dir interface {
	Node
	// Enter opens a subdirectory for the duration of one call.
	Enter(name string) (Dir, error)
	Open(name string, how OpenMode) (Node, error)
	List() (Lister, error)
	Lstat(name string) (abi.Stat, error)
	Readlink(name string) (string, error)
	SetTimesOf(name string, times Times) error
	Mkdir(name string, perm fs.FileMode) error
	Rmdir(name string) error
	Unlink(name string) error
	Symlink(target, name string) error
	Rename(name string, to Dir, newName string) error
	Link(name string, to Dir, newName string) error
}

// A Lister gives the entries of a directory, as [fs.ReadDirFile] does.
type Lister interface {
	ReadDir(n int) ([]fs.DirEntry, error)
	Close() error
}

// OpenMode says how to open a file.
type OpenMode struct {
	Read, Write, Append bool
	Nonblock            bool // matters only to a [Blocker]
	Flags               abi.OpenFlags
	perm                fs.FileMode // of a file that is created
}

// Times are new times for a file. A zero time is left as it is.
type Times struct{ Accessed, Modified time.Time }

// The permissions of what a guest creates, before the host's umask.
const (
	filePermissions = 0o666
	dirPermissions  = 0o777
	// ownerPermissions are those that remain if a Path is private.
	ownerPermissions = 0o700
)

// osFlags returns the flags of os.OpenFile for all but Append and OpenDirectory.
func (how OpenMode) osFlags() int {
	flags := os.O_RDONLY
	if how.Write || how.Flags&abi.OpenTruncate != 0 {
		flags = os.O_WRONLY
		if how.Read {
			flags = os.O_RDWR
		}
	}
	if how.Flags&abi.OpenCreate != 0 {
		flags |= os.O_CREATE
	}
	if how.exclusive() {
		flags |= os.O_EXCL
	}
	if how.Flags&abi.OpenTruncate != 0 {
		flags |= os.O_TRUNC
	}
	return flags
}

func (how OpenMode) exclusive() bool {
	const both = abi.OpenCreate | abi.OpenExclusive
	return how.Flags&both == both
}

// check returns the error for opening an existing file of the given type in this mode.
func (how OpenMode) check(typ abi.FileType) error {
	switch {
	case how.exclusive():
		return abi.EEXIST
	case typ == abi.TypeSymlink:
		return abi.ELOOP
	case typ == abi.TypeDirectory && how.osFlags() != os.O_RDONLY:
		return abi.EISDIR
	case typ != abi.TypeDirectory && how.Flags&abi.OpenDirectory != 0:
		return abi.ENOTDIR
	case typ != abi.TypeDirectory && typ != abi.TypeRegular:
		return abi.ENOTSUP
	}
	return nil
}

// statOf converts what every FileInfo knows.
func statOf(info fs.FileInfo) abi.Stat {
	modified := abi.Timestamp(info.ModTime())
	return abi.Stat{
		Type: abi.TypeOf(info.Mode()), Links: 1, Size: uint64(max(info.Size(), 0)),
		Accessed: modified, Modified: modified, Changed: modified,
	}
}
