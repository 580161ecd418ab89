package vfs

import (
	"io/fs"
	"strings"
	"syscall"

	"github.com/tamarack/tamarack/internal/system/abi"
)

// A Path is a guest's path and the directory that it starts in and cannot
// leave. Its methods give every kind of Dir the same POSIX rules.
type Path struct {
	Base Dir
	Name string
	// Follow applies a lookup to the target of a link that ends the path.
	Follow bool
	// Private gives what is created no permissions but its owner's.
	Private bool
	// HostPath, if set, is the absolute path of Base on the host, with slashes and ending in one.
	// A link whose target starts with it is followed from Base.
	HostPath string
}

func (p Path) permissions(widest fs.FileMode) fs.FileMode {
	if p.Private {
		return widest & ownerPermissions
	}
	return widest
}

// lookup resolves the path of a file that is to be opened or examined.
func (p Path) lookup() (place, error) {
	if p.Follow {
		return p.resolve(lookupFollow)
	}
	return p.resolve(lookupNoFollow)
}

// entry resolves the path of a directory entry that is to be created, removed or renamed.
func (p Path) entry() (place, error) { return p.resolve(lookupEntry) }

// newEntry resolves the name of a link that is about to be made. A path that can
// only name a directory is refused.
func (p Path) newEntry() (place, error) {
	at, err := p.entry()
	if err != nil || !at.mustBeDir() {
		return at, err
	}
	defer at.release()
	if _, err := at.dir.Lstat(at.name); err != nil {
		return place{}, err
	}
	return place{}, abi.EEXIST
}

// Open opens or creates a file.
func (p Path) Open(how OpenMode) (Node, error) {
	if how.Flags&abi.OpenDirectory != 0 && how.Flags&(abi.OpenCreate|abi.OpenTruncate) != 0 {
		return nil, abi.EINVAL
	}
	if how.Flags&abi.OpenCreate != 0 && strings.HasSuffix(p.Name, "/") {
		return nil, abi.EISDIR
	}
	how.perm = p.permissions(filePermissions)
	// Few paths end in a link, so it is cheaper to try first than to ask.
	node, err := p.open(lookupNoFollow, how)
	if p.Follow && !how.exclusive() && mayBeLink(err) {
		return p.open(lookupFollow, how)
	}
	return node, err
}

// mayBeLink reports whether Dir.Open may have failed because it does not follow links.
func mayBeLink(err error) bool {
	switch err {
	case abi.ELOOP, syscall.ELOOP, abi.ENOTDIR, syscall.ENOTDIR:
		return true
	}
	return false
}

func (p Path) open(mode lookupMode, how OpenMode) (Node, error) {
	at, err := p.resolve(mode)
	if err != nil {
		return nil, err
	}
	defer at.release()
	return at.dir.Open(at.name, how)
}

// Stat describes a file.
func (p Path) Stat() (abi.Stat, error) {
	stat, err := p.stat(lookupNoFollow)
	if p.Follow && err == nil && stat.Type == abi.TypeSymlink {
		return p.stat(lookupFollow)
	}
	return stat, err
}

func (p Path) stat(mode lookupMode) (abi.Stat, error) {
	at, err := p.resolve(mode)
	if err != nil {
		return abi.Stat{}, err
	}
	defer at.release()
	return at.dir.Lstat(at.name)
}

// Readlink returns the target of a symbolic link.
func (p Path) Readlink() (string, error) {
	at, err := p.lookup()
	if err != nil {
		return "", err
	}
	defer at.release()
	return at.dir.Readlink(at.name)
}

// SetTimes sets the times of a file.
func (p Path) SetTimes(times Times) error {
	at, err := p.lookup()
	if err != nil {
		return err
	}
	defer at.release()
	return at.dir.SetTimesOf(at.name, times)
}

// Mkdir makes a directory.
func (p Path) Mkdir() error {
	at, err := p.entry()
	if err != nil {
		return err
	}
	defer at.release()
	if at.name == "." {
		return abi.EEXIST
	}
	return at.dir.Mkdir(at.name, p.permissions(dirPermissions))
}

// Rmdir removes an empty directory.
func (p Path) Rmdir() error {
	at, err := p.entry()
	if err != nil {
		return err
	}
	defer at.release()
	if at.name == "." {
		return abi.EINVAL
	}
	return at.dir.Rmdir(at.name)
}

// Unlink removes anything but a directory.
func (p Path) Unlink() error {
	at, err := p.entry()
	if err != nil {
		return err
	}
	defer at.release()
	if !at.mustBeDir() {
		return at.dir.Unlink(at.name)
	}
	if err := requireDir(at.dir, at.name); err != nil {
		return err
	}
	return abi.EISDIR
}

// Symlink makes p a symbolic link to target, which must be relative.
func (p Path) Symlink(target string) error {
	if err := checkPath(target); err != nil {
		return err
	}
	at, err := p.newEntry()
	if err != nil {
		return err
	}
	defer at.release()
	return at.dir.Symlink(target, at.name)
}

// Link gives the file at p a further name in the same mount.
func (p Path) Link(newPath Path) error {
	from, err := p.lookup()
	if err != nil {
		return err
	}
	defer from.release()
	to, err := newPath.newEntry()
	if err != nil {
		return err
	}
	defer to.release()
	return from.dir.Link(from.name, to.dir, to.name)
}

// Rename moves the file at p within its mount.
func (p Path) Rename(newPath Path) error {
	from, err := p.entry()
	if err != nil {
		return err
	}
	defer from.release()
	to, err := newPath.entry()
	if err != nil {
		return err
	}
	defer to.release()
	if from.name == "." || to.name == "." {
		return abi.EBUSY
	}
	if from.trailingSlash || to.trailingSlash {
		if err := requireDir(from.dir, from.name); err != nil {
			return err
		}
	}
	return from.dir.Rename(from.name, to.dir, to.name)
}

func requireDir(dir Dir, name string) error {
	stat, err := dir.Lstat(name)
	if err == nil && stat.Type != abi.TypeDirectory {
		return abi.ENOTDIR
	}
	return err
}
