package vfs

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"
	"time"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/estate"
)

// A Tree is a writable file system that the host has implemented. The public WritableFS
// documents its methods.
//
// It has only paths, so a check that one is free of links holds only until the next change.
// The caller must therefore make one call at a time on the directories of a Tree, counting
// a whole method of [Path] as one, and the SetTimes of a file too.
//
// A walk asks only whether each name is a link. So a Tree need not have directories for the
// names that lead to a file, and one without links is asked nothing that takes time.
type Tree interface {
	OpenFile(name string, flag int, perm fs.FileMode) (fs.File, error)
	Lstat(name string) (fs.FileInfo, error)
	ReadLink(name string) (string, error)
	Chtimes(name string, accessed, modified time.Time) error
	Mkdir(name string, perm fs.FileMode) error
	Rmdir(name string) error
	Unlink(name string) error
	Symlink(target, name string) error
	Link(name, newName string) error
	Rename(name, newName string) error
}

// A mountedTree is what the nodes of one Tree share.
type mountedTree struct {
	Tree
	device  uint64
	convert func(fs.FileInfo) abi.Stat
}

// OpenTree returns the top of tree, whose files report the given device number. If
// convert is not nil, it knows more about a FileInfo of the tree than the methods tell.
func OpenTree(tree Tree, device uint64, convert func(fs.FileInfo) abi.Stat) Dir {
	if convert == nil {
		convert = statOf
	}
	return treeDir{tree: &mountedTree{tree, device, convert}, path: "."}
}

// describe converts the result of a Stat.
func (t *mountedTree) describe(path string, info fs.FileInfo, err error) (abi.Stat, error) {
	if err != nil {
		return abi.Stat{}, err
	}
	stat := t.convert(info)
	if stat.Inode == 0 {
		stat.Device = cmp.Or(stat.Device, t.device)
		stat.Inode = inodeOf(path)
	}
	return stat, nil
}

// refuseLink returns ELOOP for a link, and an error too if there is no telling.
func (t *mountedTree) refuseLink(path string) error {
	_, err := t.ReadLink(path)
	if err == errors.ErrUnsupported { // the quick answer of a tree without links
		return nil
	}
	switch abi.ErrnoOf(err) {
	case abi.Success:
		return abi.ELOOP
	case abi.EINVAL, abi.ENOENT, abi.ENOSYS, abi.ENOTSUP:
		return nil
	}
	return err
}

// refuseLinks is refuseLink for every name of a path, from the top down.
func (t *mountedTree) refuseLinks(name string) error {
	if name == "." {
		return nil
	}
	if err := t.refuseLinks(path.Dir(name)); err != nil {
		return err
	}
	return t.refuseLink(name)
}

func (t *mountedTree) open(path string, flag int, perm fs.FileMode) (file fs.File, err error) {
	err = estate.Open(func() error {
		file, err = t.OpenFile(path, flag, perm)
		return err
	})
	return file, err
}

// A treeDir is a path in a Tree that was free of links when it was resolved.
type treeDir struct {
	tree *mountedTree
	path string
	held bool // as for an fsDir
}

// child returns the path of an entry.
func (d treeDir) child(name string) (string, error) {
	if !isPlainName(name) {
		return "", abi.ENOENT
	}
	if d.held && d.tree.refuseLinks(d.path) != nil {
		return "", abi.ENOENT
	}
	return d.join(name), nil
}

// join is path.Join, without the cost of cleaning.
func (d treeDir) join(name string) string {
	switch {
	case name == ".":
		return d.path
	case d.path == ".":
		return name
	}
	return d.path + "/" + name
}

// plainChild is child for an entry that must not be a link.
func (d treeDir) plainChild(name string) (string, error) {
	path, err := d.child(name)
	if err != nil || name == "." {
		return path, err
	}
	return path, d.tree.refuseLink(path)
}

// at calls act with the path of an entry.
func (d treeDir) at(name string, act func(path string) error) error {
	path, err := d.child(name)
	if err != nil {
		return err
	}
	return act(path)
}

func (d treeDir) Enter(name string) (Dir, error) {
	path, err := d.plainChild(name)
	if err != nil {
		return nil, err
	}
	return treeDir{tree: d.tree, path: path}, nil
}

func (d treeDir) Open(name string, how OpenMode) (Node, error) {
	path, err := d.plainChild(name)
	if err == abi.ELOOP {
		return nil, how.check(abi.TypeSymlink)
	}
	if err != nil {
		return nil, err
	}
	file, err := d.tree.open(path, how.treeFlags(), how.perm)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	wantsDir := name == "." || how.Flags&abi.OpenDirectory != 0
	if err == nil && !info.IsDir() && !wantsDir {
		return newTreeFile(d.tree, path, file), nil
	}
	_ = file.Close() // nothing was written through it
	switch {
	case err != nil:
		return nil, err
	case !info.IsDir():
		return nil, abi.ENOTDIR
	}
	return treeDir{tree: d.tree, path: path, held: true}, nil
}

func (how OpenMode) treeFlags() int {
	flags := how.osFlags()
	if how.Append {
		flags |= os.O_APPEND
	}
	if how.Nonblock {
		flags |= syscall.O_NONBLOCK
	}
	return flags
}

func (d treeDir) List() (Lister, error) {
	path, err := d.child(".")
	if err != nil {
		return nil, err
	}
	file, err := d.tree.open(path, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	lister, ok := file.(fs.ReadDirFile)
	if !ok {
		_ = file.Close()
		return nil, abi.ENOTSUP
	}
	return treeLister{lister, d}, nil
}

// A treeLister takes the inodes from the entries themselves.
type treeLister struct {
	Lister
	dir treeDir
}

func (l treeLister) appendEntries(to []Entry, _ Dir) ([]Entry, error) {
	batch, err := l.ReadDir(listBatch)
	for _, found := range batch {
		// An entry that cannot be examined is still listed, with inode 0.
		info, infoErr := found.Info()
		stat, _ := l.dir.tree.describe(l.dir.join(found.Name()), info, infoErr)
		to = append(to, Entry{found.Name(), stat.Inode, abi.TypeOf(found.Type())})
	}
	if err == io.EOF {
		return to, nil
	}
	return to, err
}

func (d treeDir) Lstat(name string) (abi.Stat, error) {
	path, err := d.child(name)
	if err != nil {
		return abi.Stat{}, err
	}
	info, err := d.tree.Lstat(path)
	if err == nil && name == "." && !info.IsDir() {
		return abi.Stat{}, abi.ENOTDIR
	}
	return d.tree.describe(path, info, err)
}

func (d treeDir) Readlink(name string) (string, error) {
	path, err := d.child(name)
	if err != nil {
		return "", err
	}
	return d.tree.ReadLink(path)
}

func (d treeDir) SetTimesOf(name string, times Times) error {
	path, err := d.plainChild(name)
	if err == abi.ELOOP {
		return abi.ENOTSUP // Chtimes would follow it
	}
	if err != nil {
		return err
	}
	return d.tree.Chtimes(path, times.Accessed, times.Modified)
}

func (d treeDir) Mkdir(name string, perm fs.FileMode) error {
	return d.at(name, func(path string) error { return d.tree.Mkdir(path, perm) })
}

func (d treeDir) Symlink(target, name string) error {
	return d.at(name, func(path string) error { return d.tree.Symlink(target, path) })
}

func (d treeDir) Rename(name string, to Dir, newName string) error {
	return d.at(name, func(path string) error {
		return to.(treeDir).at(newName, func(newPath string) error { return d.tree.Rename(path, newPath) })
	})
}

func (d treeDir) Link(name string, to Dir, newName string) error {
	path, err := d.plainChild(name)
	if err == abi.ELOOP {
		return abi.ENOTSUP // on some systems, link follows it
	}
	if err != nil {
		return err
	}
	return to.(treeDir).at(newName, func(newPath string) error { return d.tree.Link(path, newPath) })
}

func (d treeDir) Rmdir(name string) error    { return d.at(name, d.tree.Rmdir) }
func (d treeDir) Unlink(name string) error   { return d.at(name, d.tree.Unlink) }
func (d treeDir) Stat() (abi.Stat, error)    { return d.Lstat(".") }
func (d treeDir) SetTimes(times Times) error { return d.SetTimesOf(".", times) }
func (treeDir) Close() error                 { return nil }

func (d treeDir) Sync() error {
	return d.at(".", func(path string) error {
		file, err := d.tree.open(path, os.O_RDONLY, 0)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		return newTreeFile(d.tree, path, file).Sync()
	})
}
