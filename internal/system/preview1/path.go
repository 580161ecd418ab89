package preview1

import (
	"cmp"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/vfs"
)

// A pathArg is a path as a guest passes it.
type pathArg struct {
	fd     uint32
	lookup abi.LookupFlags
	at     address
	size   uint32
}

// withPath runs act on a path, if its directory has the needed rights.
func (c call) withPath(arg pathArg, needed abi.Rights, act func(*descriptor, vfs.Path) error) error {
	return c.with(arg.fd, needed, func(d *descriptor) error {
		path, err := c.pathIn(d, arg)
		if err != nil {
			return err
		}
		return act(d, path)
	})
}

// pathIn reads a path that starts in the directory d, whose mount the call has entered.
func (c call) pathIn(d *descriptor, arg pathArg) (vfs.Path, error) {
	if arg.lookup&^abi.LookupFollow != 0 {
		return vfs.Path{}, abi.EINVAL
	}
	name, err := c.mem.path(arg.at, arg.size)
	if err != nil {
		return vfs.Path{}, err
	}
	base, err := vfs.Opened(d.dir)
	path := vfs.Path{Base: base, Name: name, Follow: arg.lookup != 0, Private: d.mount.Private}
	if d.preopen != "" {
		path.HostPath = d.mount.HostPath
	}
	return path, err
}

func (c call) onPath(arg pathArg, needed abi.Rights, act func(vfs.Path) error) error {
	return c.withPath(arg, needed, func(_ *descriptor, path vfs.Path) error { return act(path) })
}

// onPaths runs act on two paths, which must lie in one mount.
func (c call) onPaths(from, to pathArg, fromNeeds, toNeeds abi.Rights, act func(from, to vfs.Path) error) error {
	return c.withPath(from, fromNeeds, func(source *descriptor, from vfs.Path) error {
		target, err := c.descriptors.use(to.fd, toNeeds)
		if err != nil {
			return err
		}
		defer target.release()
		newPath, err := c.pathIn(target, to)
		if err != nil {
			return err
		}
		if source.mount != target.mount {
			return abi.EXDEV
		}
		return act(from, newPath)
	})
}

func (c call) pathCreateDirectory(fd uint32, at address, size uint32) error {
	return c.onPath(pathArg{fd, 0, at, size}, abi.RightCreateDirectory, vfs.Path.Mkdir)
}

func (c call) pathRemoveDirectory(fd uint32, at address, size uint32) error {
	return c.onPath(pathArg{fd, 0, at, size}, abi.RightRemoveDirectory, vfs.Path.Rmdir)
}

func (c call) pathUnlinkFile(fd uint32, at address, size uint32) error {
	return c.onPath(pathArg{fd, 0, at, size}, abi.RightUnlink, vfs.Path.Unlink)
}

func (c call) pathRename(fd uint32, at address, size, newFD uint32, newAt address, newSize uint32) error {
	return c.onPaths(pathArg{fd, 0, at, size}, pathArg{newFD, 0, newAt, newSize},
		abi.RightRenameSource, abi.RightRenameTarget, vfs.Path.Rename)
}

func (c call) pathLink(fd uint32, lookup abi.LookupFlags, at address, size, newFD uint32, newAt address, newSize uint32) error {
	return c.onPaths(pathArg{fd, lookup, at, size}, pathArg{newFD, 0, newAt, newSize},
		abi.RightLinkSource, abi.RightLinkTarget, vfs.Path.Link)
}

func (c call) pathSymlink(targetAt address, targetSize, fd uint32, at address, size uint32) error {
	target, err := c.mem.path(targetAt, targetSize)
	if err != nil {
		return err
	}
	return c.onPath(pathArg{fd, 0, at, size}, abi.RightSymlink, func(path vfs.Path) error { return path.Symlink(target) })
}

func (c call) pathReadlink(fd uint32, at address, size uint32, bufAt address, bufSize uint32, resultAt address) error {
	buf, bufErr := c.mem.bytes(bufAt, bufSize)
	result, resultErr := c.mem.bytes(resultAt, 4)
	if err := cmp.Or(bufErr, resultErr); err != nil {
		return err
	}
	return c.onPath(pathArg{fd, 0, at, size}, abi.RightReadlink, func(path vfs.Path) error {
		target, err := path.Readlink()
		if err == nil {
			le.PutUint32(result, uint32(copy(buf, target)))
		}
		return err
	})
}

func (c call) pathOpen(fd uint32, lookup abi.LookupFlags, at address, size uint32, open abi.OpenFlags,
	rights, _ abi.Rights, flags abi.FDFlags, resultAt address) error {
	result, err := c.mem.bytes(resultAt, 4)
	if err != nil {
		return err
	}
	if open&^abi.AllOpenFlags != 0 || flags&^abi.AllFDFlags != 0 {
		return abi.EINVAL
	}
	how := vfs.OpenMode{
		Read:     rights&abi.RightRead != 0,
		Write:    rights&abi.RightWrite != 0,
		Append:   flags&abi.FDAppend != 0,
		Nonblock: flags&abi.FDNonblock != 0,
		Flags:    open,
	}
	if c.lenient && !how.Read && !how.Write {
		how.Read = true
		how.Write = how.Append || open&(abi.OpenCreate|abi.OpenTruncate) != 0
	}
	needed := abi.RightOpen
	if open&abi.OpenCreate != 0 {
		needed |= abi.RightCreateFile
	}
	if open&abi.OpenTruncate != 0 {
		needed |= abi.RightPathSetSize
	}
	return c.withPath(pathArg{fd, lookup, at, size}, needed, func(parent *descriptor, path vfs.Path) error {
		if how.Write && parent.mount.RefusesLate {
			how.Read = true
			how.Write = false
		}
		if how.Write && parent.mount.ReadOnly {
			return abi.EROFS
		}
		access := rights & (abi.RightRead | abi.RightWrite)
		if access&^abi.Rights(parent.inheriting.Load()) != 0 {
			return abi.ENOTCAPABLE
		}
		opened, err := c.descriptors.add(func() (*descriptor, error) {
			node, err := path.Open(how)
			if err != nil {
				return nil, err
			}
			return c.newDescriptor(parent, node, how, flags), nil
		})
		if err == nil {
			le.PutUint32(result, opened)
		}
		return err
	})
}
