package vfs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/system/abi"
)

// A rootDir is a host directory on any system: a path in an os.Root. The
// checks here only choose the error; it is the Root that keeps every access
// inside the mount, whatever changes meanwhile.
type rootDir struct {
	root *sharedRoot
	path string
}

// A sharedRoot is closed with the last of its directories.
type sharedRoot struct {
	*os.Root
	dirs atomic.Int64
	// appends keeps descriptors apart where appending is a seek and then a write.
	appends sync.Mutex
}

// OpenRoot opens a folder of the host through package os alone.
func OpenRoot(path string) (Dir, error) {
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	return (&sharedRoot{Root: root}).dir("."), nil
}

func (r *sharedRoot) dir(path string) Dir {
	r.dirs.Add(1)
	return rootDir{r, path}
}

func (d rootDir) Close() error {
	if d.root.dirs.Add(-1) > 0 {
		return nil
	}
	return d.root.Close()
}

// at calls act with the path of name. It refuses names that the system would
// read as more than a name: on Windows, backslashes, drives, streams and devices.
func (d rootDir) at(name string, act func(path string) error) error {
	local, err := filepath.Localize(name)
	if err != nil {
		return errEscape
	}
	return act(filepath.Join(d.path, local))
}

// typeOf returns the path and type of an entry.
func (d rootDir) typeOf(name string) (path string, typ abi.FileType, err error) {
	err = d.at(name, func(found string) error {
		path = found
		info, err := d.root.Lstat(path)
		if err == nil {
			typ = abi.TypeOf(info.Mode())
		}
		return err
	})
	return path, typ, err
}

func (d rootDir) Enter(name string) (Dir, error) {
	path, typ, err := d.typeOf(name)
	if err != nil {
		return nil, err
	}
	if typ != abi.TypeDirectory {
		return nil, abi.ENOTDIR
	}
	return d.root.dir(path), nil
}

func (d rootDir) Open(name string, how OpenMode) (Node, error) {
	path, typ, err := d.typeOf(name)
	if err == nil {
		err = how.check(typ)
	} else if errors.Is(err, fs.ErrNotExist) && how.Flags&abi.OpenCreate != 0 {
		err = nil
	}
	if err != nil {
		return nil, err
	}
	if typ == abi.TypeDirectory {
		return d.root.dir(path), nil
	}
	file, err := d.root.OpenFile(path, how.osFlags(), how.perm)
	if err != nil {
		return nil, err
	}
	return &rootFile{file: file, appends: &d.root.appends, appending: how.Append}, nil
}

func (d rootDir) List() (Lister, error) {
	file, err := d.root.Open(d.path)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (d rootDir) Stat() (abi.Stat, error)    { return d.Lstat(".") }
func (d rootDir) SetTimes(times Times) error { return d.SetTimesOf(".", times) }

// Sync does nothing: Windows cannot flush a directory, and journals its changes.
func (d rootDir) Sync() error { return nil }

func (d rootDir) Lstat(name string) (stat abi.Stat, err error) {
	err = d.at(name, func(path string) error {
		info, err := d.root.Lstat(path)
		if err != nil {
			return err
		}
		stat = statOf(info)
		if stat.Type != abi.TypeRegular && stat.Type != abi.TypeDirectory {
			return nil
		}
		// Only an open file tells its identity.
		if file, err := d.root.Open(path); err == nil {
			identify(file, &stat)
			return file.Close()
		}
		return nil
	})
	return stat, err
}

func (d rootDir) Readlink(name string) (target string, err error) {
	err = d.at(name, func(path string) error {
		target, err = d.root.Readlink(path)
		return err
	})
	return filepath.ToSlash(target), err
}

func (d rootDir) SetTimesOf(name string, times Times) error {
	path, typ, err := d.typeOf(name)
	if err != nil {
		return err
	}
	if typ == abi.TypeSymlink {
		return abi.ENOTSUP // os.Root would follow it
	}
	return d.root.Chtimes(path, times.Accessed, times.Modified)
}

func (d rootDir) Mkdir(name string, perm fs.FileMode) error {
	return d.at(name, func(path string) error { return d.root.Mkdir(path, perm) })
}

func (d rootDir) Rmdir(name string) error {
	if err := requireDir(d, name); err != nil {
		return err
	}
	return d.at(name, d.root.Remove)
}

func (d rootDir) Unlink(name string) error {
	if requireDir(d, name) == nil {
		return abi.EISDIR
	}
	return d.at(name, d.root.Remove)
}

func (d rootDir) Symlink(target, name string) error {
	target = filepath.FromSlash(target)
	if filepath.VolumeName(target) != "" || strings.HasPrefix(target, string(filepath.Separator)) {
		return errEscape
	}
	return d.at(name, func(path string) error { return d.root.Symlink(target, path) })
}

func (d rootDir) Rename(name string, to Dir, newName string) error {
	return d.between(name, to, newName, d.root.rename)
}

// rename gives the results of POSIX. Left to itself, Windows lets a directory take a
// file's place, and os.Root lets nothing take a directory's.
func (r *sharedRoot) rename(path, newPath string) error {
	moved, err := r.Lstat(path)
	if err != nil || path == newPath {
		return err
	}
	if moved.IsDir() && strings.HasPrefix(newPath, path+string(filepath.Separator)) {
		return abi.EINVAL
	}
	replaced, err := r.Lstat(newPath)
	switch {
	case err != nil, os.SameFile(moved, replaced): // the same, if only the case changes
	case moved.IsDir() && replaced.IsDir():
		return r.replaceDir(path, newPath)
	case moved.IsDir():
		return abi.ENOTDIR
	case replaced.IsDir():
		return abi.EISDIR
	}
	return r.Rename(path, newPath)
}

// replaceDir moves a directory onto another, which must be empty.
func (r *sharedRoot) replaceDir(path, newPath string) error {
	if err := r.Remove(newPath); err != nil {
		return err
	}
	err := r.Rename(path, newPath)
	if err != nil {
		_ = r.Mkdir(newPath, dirPermissions) // the first failure is the one to tell
	}
	return err
}

func (d rootDir) Link(name string, to Dir, newName string) error {
	if requireDir(d, name) == nil {
		return abi.EPERM
	}
	return d.between(name, to, newName, d.root.Link)
}

func (d rootDir) between(name string, to Dir, newName string, act func(path, newPath string) error) error {
	return d.at(name, func(path string) error {
		return to.(rootDir).at(newName, func(newPath string) error { return act(path, newPath) })
	})
}
