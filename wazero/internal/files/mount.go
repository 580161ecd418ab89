package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"reflect"
	"time"

	"github.com/tamarack/tamarack/wasi"

	"github.com/tetratelabs/wazero/experimental/sys"
	wasys "github.com/tetratelabs/wazero/sys"
)

// Mount returns the mount, without a path, that shows fsys to a guest. A folder of the host
// goes to Tamarack as that, which is faster, and stays confined whoever else changes it.
func Mount(fsys sys.FS) wasi.Mount {
	switch fsys := fsys.(type) {
	case *ReadFS:
		mount := Mount(fsys.FS)
		mount.ReadOnly = true
		return mount
	case *dirFS:
		if fsys.dir != "" {
			return wasi.Mount{Dir: fsys.dir, Lazy: true, Private: true}
		}
	case *AdaptFS:
		if isOSDirFS(fsys.FS) {
			return wasi.Mount{FS: fsys.FS, Lazy: true}
		}
		return wasi.Mount{Writable: mountedAdaptFS{mountedFS{fsys}, fsys, linksMayLeave(fsys.FS)}, Private: true}
	}
	return wasi.Mount{Writable: mountedFS{fsys}, Private: true}
}

func isOSDirFS(fsys fs.FS) bool {
	return reflect.TypeOf(fsys) == reflect.TypeOf(os.DirFS("")) && fsys != os.DirFS("")
}

// linksMayLeave reports whether fsys has links that Tamarack must resolve. Those of an
// fstest.MapFS cannot lead out of it, and asking about each name is slow there.
func linksMayLeave(fsys fs.FS) bool {
	_, reportsLinks := fsys.(fs.ReadLinkFS)
	return reportsLinks && reflect.TypeOf(fsys).PkgPath() != "testing/fstest"
}

// A mountedFS is a sys.FS as a wasi.DetailedFS.
type mountedFS struct{ fsys sys.FS }

// asError turns success into nil.
func asError(errno sys.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}

func (m mountedFS) OpenFile(name string, flag int, perm fs.FileMode) (fs.File, error) {
	opened, errno := m.fsys.OpenFile(name, oflagOf(flag), perm)
	if errno != 0 {
		return nil, errno
	}
	return &guestFile{opened, name}, nil
}

// Lstat makes do with the methods that the file system has.
func (m mountedFS) Lstat(name string) (fs.FileInfo, error) {
	stat, errno := m.fsys.Lstat(name)
	if errno != sys.ENOSYS {
		return infoOf(name, stat, errno)
	}
	if target, err := m.ReadLink(name); err == nil {
		return linkInfo(name, target), nil
	}
	stat, errno = m.fsys.Stat(name)
	if errno == sys.ENOSYS {
		stat, errno = statByOpening(m.fsys, name)
	}
	return infoOf(name, stat, errno)
}

func (m mountedFS) ReadLink(name string) (string, error) {
	target, errno := m.fsys.Readlink(name)
	if errno == sys.ENOSYS {
		return "", errors.ErrUnsupported
	}
	return target, asError(errno)
}

func (m mountedFS) Chtimes(name string, accessed, modified time.Time) error {
	return asError(m.fsys.Utimens(name, nanosecondsOf(accessed), nanosecondsOf(modified)))
}

func (m mountedFS) Mkdir(name string, perm fs.FileMode) error {
	return asError(m.fsys.Mkdir(name, perm))
}
func (m mountedFS) Rmdir(name string) error           { return asError(m.fsys.Rmdir(name)) }
func (m mountedFS) Unlink(name string) error          { return asError(m.fsys.Unlink(name)) }
func (m mountedFS) Symlink(target, name string) error { return asError(m.fsys.Symlink(target, name)) }
func (m mountedFS) Link(name, newName string) error   { return asError(m.fsys.Link(name, newName)) }
func (m mountedFS) Rename(name, newName string) error { return asError(m.fsys.Rename(name, newName)) }

func (mountedFS) Details(info fs.FileInfo) wasi.FileDetails {
	stat := wasys.NewStat_t(info)
	return wasi.FileDetails{
		Device:   stat.Dev,
		Inode:    stat.Ino,
		Links:    stat.Nlink,
		Type:     stat.Mode.Type(),
		Size:     stat.Size,
		Accessed: time.Unix(0, stat.Atim),
		Modified: time.Unix(0, stat.Mtim),
		Changed:  time.Unix(0, stat.Ctim),
	}
}

// A mountedAdaptFS goes behind an AdaptFS, which hides the links of its fs.FS. If
// Tamarack did not see them, it could not keep them from leading out of the mount.
type mountedAdaptFS struct {
	mountedFS
	adapted    *AdaptFS
	showsLinks bool
}

func (m mountedAdaptFS) ReadLink(name string) (string, error) {
	if m.showsLinks {
		return fs.ReadLink(m.adapted.FS, name)
	}
	return "", errors.ErrUnsupported
}

// Lstat opens the file, even if the fs.FS has a Stat or Lstat: one that embeds another
// may have overridden nothing but Open.
func (m mountedAdaptFS) Lstat(name string) (fs.FileInfo, error) {
	if target, err := m.ReadLink(name); err == nil {
		return linkInfo(name, target), nil
	}
	opened, err := m.adapted.FS.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = opened.Close() }() // it was not written
	return opened.Stat()
}

// OpenFile wraps only a file that needs it. Tamarack reads those of the standard
// library straight into guest memory, if it can see their type.
func (m mountedAdaptFS) OpenFile(name string, _ int, _ fs.FileMode) (fs.File, error) {
	opened, err := m.adapted.FS.Open(name)
	if err != nil || servesAsItIs(opened) {
		return opened, err
	}
	return &guestFile{&file{inner: opened}, name}, nil
}

// servesAsItIs reports whether Tamarack would get all out of opened that a file does.
func servesAsItIs(opened fs.File) bool {
	switch opened.(type) {
	case *os.File:
		return true
	case nonblocker, infoLister:
		return false
	case io.ReaderAt:
		return true
	}
	return false
}

// A statInfo is a Stat_t as an fs.FileInfo, and as an fs.DirEntry.
type statInfo struct {
	path string
	stat wasys.Stat_t
}

func infoOf(path string, stat wasys.Stat_t, errno sys.Errno) (fs.FileInfo, error) {
	if errno != 0 {
		return nil, errno
	}
	return &statInfo{path, stat}, nil
}

func linkInfo(path, target string) fs.FileInfo {
	return &statInfo{path, wasys.Stat_t{Mode: fs.ModeSymlink, Nlink: 1, Size: int64(len(target))}}
}

func (i *statInfo) Name() string               { return path.Base(i.path) }
func (i *statInfo) Size() int64                { return i.stat.Size }
func (i *statInfo) Mode() fs.FileMode          { return i.stat.Mode }
func (i *statInfo) Type() fs.FileMode          { return i.stat.Mode.Type() }
func (i *statInfo) IsDir() bool                { return i.stat.Mode.IsDir() }
func (i *statInfo) ModTime() time.Time         { return time.Unix(0, i.stat.Mtim) }
func (i *statInfo) Sys() any                   { return &i.stat }
func (i *statInfo) Info() (fs.FileInfo, error) { return i, nil }
