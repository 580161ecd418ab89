package wasi

import (
	"io/fs"
	"time"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/vfs"
)

// A WritableFS is a file system of your own that a guest may change; see [Mount]. Its methods
// are like the functions of package os. One that you do not support may return
// [errors.ErrUnsupported]. The guest gets the errno of any [syscall.Errno] or error of
// package fs that an error wraps, and otherwise EIO.
//
// Names are as [fs.ValidPath] defines them, and lead through no link that ReadLink reports.
// So a guest cannot leave the file system, unless someone else makes a link during its call.
// One mount makes one call at a time.
type WritableFS interface {
	// OpenFile opens a file or directory. The flags are those of [os.OpenFile], and
	// [syscall.O_NONBLOCK]. A directory must be an [fs.ReadDirFile] to be listed. What the guest
	// can do with a file depends on which of these it has, and each gets one call at a time:
	//
	//   - [io.Writer], [io.Seeker], [io.ReaderAt] and [io.WriterAt]
	//   - Truncate(size int64) error
	//   - Sync() error
	//   - SetAppend(on bool) error and SetNonblock(on bool) error
	//   - Chtimes(accessed, modified time.Time) error, without which the file's name is used
	OpenFile(name string, flag int, perm fs.FileMode) (fs.File, error)
	// Lstat describes a file, or a link itself.
	Lstat(name string) (fs.FileInfo, error)
	// ReadLink returns the target of a link. For any other file the error must wrap
	// [fs.ErrInvalid] or [syscall.EINVAL], unless links are unsupported.
	ReadLink(name string) (string, error)
	// Chtimes sets a file's times. A zero time is to be left as it is.
	Chtimes(name string, accessed, modified time.Time) error
	// Mkdir makes a directory.
	Mkdir(name string, perm fs.FileMode) error
	// Rmdir removes an empty directory.
	Rmdir(name string) error
	// Unlink removes anything but a directory.
	Unlink(name string) error
	// Symlink makes name a link to target, which is a relative path and may contain "..".
	Symlink(target, name string) error
	// Link gives a file a further name.
	Link(name, newName string) error
	// Rename moves a file or directory, replacing a file or an empty directory.
	Rename(name, newName string) error
}

// A DetailedFS is a [WritableFS] that knows more about its files than an [fs.FileInfo] can say.
type DetailedFS interface {
	WritableFS
	// Details is given a FileInfo that the file system, or one of its files, has returned. It
	// may be called at the same time as any other method.
	Details(info fs.FileInfo) FileDetails
}

// FileDetails are all that a guest learns about a file. Without them, it learns what the
// FileInfo says, that the file has one link, and that its three times are the same.
type FileDetails struct {
	// Device and Inode identify the file. If Inode is zero, a hash of the file's name is used.
	Device, Inode uint64
	// Links counts its names.
	Links uint64
	// Type is the part of its mode that [fs.ModeType] selects.
	Type fs.FileMode
	// Size is its length in bytes.
	Size int64
	// These are when it was last read, when its content last changed, and when its status did.
	Accessed, Modified, Changed time.Time
}

func openWritable(fsys WritableFS, device uint64) vfs.Dir {
	detailed, ok := fsys.(DetailedFS)
	if !ok {
		return vfs.OpenTree(fsys, device, nil)
	}
	return vfs.OpenTree(fsys, device, func(info fs.FileInfo) abi.Stat { return detailed.Details(info).stat() })
}

func (d FileDetails) stat() abi.Stat {
	return abi.Stat{
		Device:   d.Device,
		Inode:    d.Inode,
		Type:     abi.TypeOf(d.Type),
		Links:    d.Links,
		Size:     uint64(max(d.Size, 0)),
		Accessed: abi.Timestamp(d.Accessed),
		Modified: abi.Timestamp(d.Modified),
		Changed:  abi.Timestamp(d.Changed),
	}
}
