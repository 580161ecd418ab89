//go:build linux || darwin || freebsd

package vfs

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/estate"
)

// A hostDir is a descriptor of a host directory, possibly for lookups only.
// It stays the same directory wherever that is moved.
type hostDir struct{ hostNode }

// OpenHost opens a folder of the host.
func OpenHost(path string) (Dir, error) {
	fd, err := openAt(unix.AT_FDCWD, path, lookupOnly|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	return hostDir{hostNode{fd}}, nil
}

func openAt(dir int, name string, flags int, perm fs.FileMode) (fd int, err error) {
	open := func() error {
		fd, err = unix.Openat(dir, name, flags|unix.O_CLOEXEC, uint32(perm))
		return err
	}
	err = estate.Open(func() error { return retry(open) })
	if err == unix.EMLINK { // FreeBSD's answer to O_NOFOLLOW
		err = unix.ELOOP
	}
	return fd, err
}

func (d hostDir) Enter(name string) (Dir, error) {
	fd, err := openAt(d.fd, name, lookupOnly|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	return hostDir{hostNode{fd}}, nil
}

func (d hostDir) Open(name string, how OpenMode) (Node, error) {
	// Without O_NONBLOCK, opening a pipe would wait beyond cancellation.
	flags := how.osFlags() | unix.O_NOFOLLOW | unix.O_NONBLOCK | unix.O_NOCTTY
	if how.Append {
		flags |= unix.O_APPEND
	}
	if how.Flags&abi.OpenDirectory != 0 {
		flags |= unix.O_DIRECTORY
	}
	fd, err := openAt(d.fd, name, flags, how.perm)
	if err != nil {
		return nil, err
	}
	node := hostNode{fd}
	stat, err := node.Stat()
	if err != nil {
		_ = node.Close()
		return nil, err
	}
	switch stat.Type {
	case abi.TypeDirectory:
		return hostDir{node}, nil
	case abi.TypeRegular, abi.TypeBlockDevice:
		return hostFile{node}, nil
	}
	return hostDevice{node, os.NewFile(uintptr(fd), name)}, nil
}

// reopen returns a descriptor that can be read and has a position of its own.
func (d hostDir) reopen() (*os.File, error) {
	fd, err := openAt(d.fd, ".", unix.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "."), nil
}

func (d hostDir) List() (Lister, error) {
	file, err := d.reopen()
	if err != nil {
		return nil, err
	}
	return hostLister{file}, nil
}

type hostLister struct{ *os.File }

func (d hostDir) Sync() error {
	file, err := d.reopen()
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return file.Sync()
}

func (d hostDir) Lstat(name string) (abi.Stat, error) {
	var stat unix.Stat_t
	err := retry(func() error { return unix.Fstatat(d.fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW) })
	return hostStat(&stat), err
}

func (d hostDir) Readlink(name string) (string, error) {
	var buf [MaxPath + 1]byte
	var n int
	err := retry(func() (err error) {
		n, err = unix.Readlinkat(d.fd, name, buf[:])
		return err
	})
	if err != nil {
		return "", err
	}
	return string(buf[:n]), nil
}

func (d hostDir) SetTimes(times Times) error { return d.SetTimesOf(".", times) }

func (d hostDir) SetTimesOf(name string, times Times) error {
	return setTimesAt(d.fd, name, times, unix.AT_SYMLINK_NOFOLLOW)
}

func (d hostDir) Mkdir(name string, perm fs.FileMode) error {
	return retry(func() error { return unix.Mkdirat(d.fd, name, uint32(perm)) })
}

func (d hostDir) Rmdir(name string) error {
	return retry(func() error { return unix.Unlinkat(d.fd, name, unix.AT_REMOVEDIR) })
}

func (d hostDir) Unlink(name string) error {
	return retry(func() error { return unix.Unlinkat(d.fd, name, 0) })
}

func (d hostDir) Symlink(target, name string) error {
	return retry(func() error { return unix.Symlinkat(target, d.fd, name) })
}

func (d hostDir) Rename(name string, to Dir, newName string) error {
	return retry(func() error { return unix.Renameat(d.fd, name, to.(hostDir).fd, newName) })
}

func (d hostDir) Link(name string, to Dir, newName string) error {
	return retry(func() error { return unix.Linkat(d.fd, name, to.(hostDir).fd, newName, 0) })
}
