package files

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"
	"time"

	"github.com/tetratelabs/wazero/experimental/sys"
	wasys "github.com/tetratelabs/wazero/sys"
)

// A dirFS is a folder of the host. Its methods serve the host's own code, and file systems
// that wrap it. When it is mounted as it is, Tamarack opens the folder instead.
type dirFS struct{ dir string }

// DirFS returns the file system beneath a folder of the host, which need not exist yet.
func DirFS(dir string) sys.FS { return &dirFS{dir} }

func (d *dirFS) String() string { return d.dir }

// hostPath does not clean the name: a final slash, or a ".." after a link, has a meaning.
func (d *dirFS) hostPath(name string) string {
	if d.dir == "" || name == "" || name == "." || name == "/" {
		return d.dir
	}
	if os.IsPathSeparator(d.dir[len(d.dir)-1]) {
		return d.dir + name
	}
	return d.dir + string(filepath.Separator) + name
}

func (d *dirFS) OpenFile(name string, flag sys.Oflag, perm fs.FileMode) (sys.File, sys.Errno) {
	return openHostFile(d.hostPath(name), flag, perm)
}

func (d *dirFS) Lstat(name string) (wasys.Stat_t, sys.Errno) {
	return statOf(os.Lstat(d.hostPath(name)))
}
func (d *dirFS) Stat(name string) (wasys.Stat_t, sys.Errno) { return statOf(os.Stat(d.hostPath(name))) }

func (d *dirFS) Mkdir(name string, perm fs.FileMode) sys.Errno {
	errno := sys.UnwrapOSError(os.Mkdir(d.hostPath(name), perm))
	if errno == sys.ENOTDIR { // which is how Windows reports a missing parent
		return sys.ENOENT
	}
	return errno
}

func (d *dirFS) Chmod(name string, perm fs.FileMode) sys.Errno {
	return sys.UnwrapOSError(os.Chmod(d.hostPath(name), perm))
}

// Rename avoids os.Rename, which does not let a directory replace an empty one.
func (d *dirFS) Rename(from, to string) sys.Errno {
	return sys.UnwrapOSError(syscall.Rename(d.hostPath(from), d.hostPath(to)))
}

func (d *dirFS) Rmdir(name string) sys.Errno {
	return sys.UnwrapOSError(syscall.Rmdir(d.hostPath(name)))
}

// Unlink looks first, as systems differ in how they refuse a directory.
func (d *dirFS) Unlink(name string) sys.Errno {
	if stat, _ := d.Lstat(name); stat.Mode.IsDir() {
		return sys.EISDIR
	}
	return sys.UnwrapOSError(os.Remove(d.hostPath(name)))
}

func (d *dirFS) Link(oldName, newName string) sys.Errno {
	return sys.UnwrapOSError(os.Link(d.hostPath(oldName), d.hostPath(newName)))
}

func (d *dirFS) Symlink(target, name string) sys.Errno {
	if path.IsAbs(target) {
		return sys.EPERM
	}
	return sys.UnwrapOSError(os.Symlink(target, d.hostPath(name)))
}

func (d *dirFS) Readlink(name string) (string, sys.Errno) {
	target, err := os.Readlink(d.hostPath(name))
	return filepath.ToSlash(target), sys.UnwrapOSError(err)
}

func (d *dirFS) Utimens(name string, accessed, modified int64) sys.Errno {
	return sys.UnwrapOSError(os.Chtimes(d.hostPath(name), timeOf(accessed), timeOf(modified)))
}

// timeOf converts a time for os.Chtimes, where the zero time means no change.
func timeOf(nanoseconds int64) time.Time {
	if nanoseconds == sys.UTIME_OMIT {
		return time.Time{}
	}
	return time.Unix(0, nanoseconds)
}

// nanosecondsOf is the inverse of timeOf.
func nanosecondsOf(t time.Time) int64 {
	if t.IsZero() {
		return sys.UTIME_OMIT
	}
	return t.UnixNano()
}
