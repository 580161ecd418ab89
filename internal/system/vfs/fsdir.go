package vfs

import (
	"hash/fnv"
	"io/fs"
	"os"
	"path"
	"reflect"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/estate"
)

// An fsNode is a path in an fs.FS that was free of links when it was resolved.
type fsNode struct {
	fsys   fs.FS
	device uint64
	path   string
}

// OpenFS returns the top of fsys, whose files report the given device number.
// The caller must keep changes from reaching the result.
//
// An fs.FS has only paths, which a writer could turn into links between a
// check and a use. So the folder of an os.DirFS is opened by descriptor instead.
func OpenFS(fsys fs.FS, device uint64) (Dir, error) {
	if folder, ok := FolderOf(fsys); ok {
		return OpenHost(folder)
	}
	return fsDir{fsNode: fsNode{fsys, device, "."}}, nil
}

// FolderOf returns the folder of an os.DirFS.
func FolderOf(fsys fs.FS) (folder string, ok bool) {
	v := reflect.ValueOf(fsys)
	if reflect.TypeOf(fsys) != reflect.TypeOf(os.DirFS("")) || v.Kind() != reflect.String {
		return "", false
	}
	return v.String(), true
}

// describe converts the result of a Stat.
func (n fsNode) describe(info fs.FileInfo, err error) (abi.Stat, error) {
	if err != nil {
		return abi.Stat{}, err
	}
	stat := statOf(info)
	stat.Device = n.device
	stat.Inode = inodeOf(n.path)
	return stat, nil
}

// inodeOf makes up an inode for a file that nothing but its path identifies.
func inodeOf(path string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(path))
	return hash.Sum64()
}

func (n fsNode) open() (file fs.File, err error) {
	err = estate.Open(func() error {
		file, err = n.fsys.Open(n.path)
		return err
	})
	return file, err
}

// lstat may need a descriptor too: fs.Lstat falls back on opening the file.
func (n fsNode) lstat() (abi.Stat, error) {
	var info fs.FileInfo
	err := estate.Open(func() (err error) {
		info, err = fs.Lstat(n.fsys, n.path)
		return err
	})
	return n.describe(info, err)
}

func (fsNode) SetTimes(Times) error { return abi.EROFS }
func (fsNode) Sync() error          { return nil }

// An fsDir is a directory of an fs.FS.
type fsDir struct {
	fsNode
	// held is set if the guest keeps the directory open between calls. A part of its
	// path may then have become a link, so each use checks the whole path again.
	held bool
}

// child returns the node of an entry.
func (d fsDir) child(name string) (fsNode, error) {
	if !isPlainName(name) {
		return fsNode{}, abi.ENOENT
	}
	if d.held && !d.leadsThroughDirs() {
		return fsNode{}, abi.ENOENT
	}
	return fsNode{d.fsys, d.device, path.Join(d.path, name)}, nil
}

// leadsThroughDirs reports whether every name in n's path is still a directory.
func (n fsNode) leadsThroughDirs() bool {
	for ; n.path != "."; n.path = path.Dir(n.path) {
		if stat, err := n.lstat(); err != nil || stat.Type != abi.TypeDirectory {
			return false
		}
	}
	return true
}

// isPlainName reports whether both io/fs and the host's own paths would take name as one name.
func isPlainName(name string) bool {
	for i := range len(name) {
		if os.IsPathSeparator(name[i]) {
			return false
		}
	}
	return fs.ValidPath(name)
}

func (d fsDir) find(name string) (fsNode, abi.Stat, error) {
	node, err := d.child(name)
	if err != nil {
		return node, abi.Stat{}, err
	}
	stat, err := node.lstat()
	return node, stat, err
}

func (d fsDir) Enter(name string) (Dir, error) {
	node, stat, err := d.find(name)
	if err != nil {
		return nil, err
	}
	if stat.Type != abi.TypeDirectory {
		return nil, abi.ENOTDIR
	}
	return fsDir{fsNode: node}, nil
}

func (d fsDir) Open(name string, how OpenMode) (Node, error) {
	node, stat, err := d.find(name)
	if err != nil {
		return nil, err
	}
	if err := how.check(stat.Type); err != nil {
		return nil, err
	}
	if stat.Type == abi.TypeDirectory {
		return fsDir{fsNode: node, held: true}, nil
	}
	file, err := node.open()
	if err != nil {
		return nil, err
	}
	return newFSFile(node, file), nil
}

func (d fsDir) List() (Lister, error) {
	node, err := d.child(".")
	if err != nil {
		return nil, err
	}
	file, err := node.open()
	if err != nil {
		return nil, err
	}
	lister, ok := file.(fs.ReadDirFile)
	if !ok {
		_ = file.Close()
		return nil, abi.ENOTSUP
	}
	return lister, nil
}

func (d fsDir) Lstat(name string) (abi.Stat, error) {
	_, stat, err := d.find(name)
	return stat, err
}

func (d fsDir) Readlink(name string) (string, error) {
	node, stat, err := d.find(name)
	if err != nil {
		return "", err
	}
	if stat.Type != abi.TypeSymlink {
		return "", abi.EINVAL
	}
	return fs.ReadLink(d.fsys, node.path)
}

func (d fsDir) Stat() (abi.Stat, error)        { return d.Lstat(".") }
func (fsDir) Close() error                     { return nil }
func (fsDir) SetTimesOf(string, Times) error   { return abi.EROFS }
func (fsDir) Mkdir(string, fs.FileMode) error  { return abi.EROFS }
func (fsDir) Rmdir(string) error               { return abi.EROFS }
func (fsDir) Unlink(string) error              { return abi.EROFS }
func (fsDir) Symlink(string, string) error     { return abi.EROFS }
func (fsDir) Rename(string, Dir, string) error { return abi.EROFS }
func (fsDir) Link(string, Dir, string) error   { return abi.EROFS }
