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
		if arg.lookup&^abi.LookupFollow != 0 {
			return abi.EINVAL
		}
		name, err := c.mem.path(arg.at, arg.size)
		if err != nil {
			return err
		}
		return act(d, vfs.Path{Base: d.dir, Name: name, Follow: arg.lookup != 0})
	})
}

func (c call) onPath(arg pathArg, needed abi.Rights, act func(vfs.Path) error) error {
	return c.withPath(arg, needed, func(_ *descriptor, path vfs.Path) error { return act(path) })
}

// onPaths runs act on two paths, which must lie in one mount.
func (c call) onPaths(from, to pathArg, fromNeeds, toNeeds abi.Rights, act func(from, to vfs.Path) error) error {
	return c.withPath(from, fromNeeds, func(source *descriptor, from vfs.Path) error {
		return c.withPath(to, toNeeds, func(target *descriptor, to vfs.Path) error {
			if source.mount != target.mount {
				return abi.EXDEV
			}
			return act(from, to)
		})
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
		Read:   rights&abi.RightRead != 0,
		Write:  rights&abi.RightWrite != 0,
		Append: flags&abi.FDAppend != 0,
		Flags:  open,
	}
	needed := abi.RightOpen
	if open&abi.OpenCreate != 0 {
		needed |= abi.RightCreateFile
	}
	if open&abi.OpenTruncate != 0 {
		needed |= abi.RightPathSetSize
	}
	return c.withPath(pathArg{fd, lookup, at, size}, needed, func(parent *descriptor, path vfs.Path) error {
		if how.Write && parent.mount.readOnly {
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
