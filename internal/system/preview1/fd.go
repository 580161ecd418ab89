package preview1

import (
	"math"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/stream"
	"github.com/tamarack/tamarack/internal/system/vfs"
)

const (
	fdstatSize  = 24 // bytes in an fdstat record
	prestatSize = 8  // bytes in a prestat record
	lastAdvice  = 5  // the highest value of fd_advise's advice
)

// with runs act on descriptor fd, if that has the needed rights.
func (c call) with(fd uint32, needed abi.Rights, act func(*descriptor) error) error {
	d, err := c.descriptors.use(fd, needed)
	if err != nil {
		return err
	}
	defer d.release()
	if d.usesPath(needed) {
		return d.mount.enter(d, act)
	}
	return act(d)
}

// withResult is like with, and also finds the memory for the call's result.
func (c call) withResult(fd uint32, needed abi.Rights, at address, size uint32, act func(*descriptor, []byte) error) error {
	return c.with(fd, needed, func(d *descriptor) error {
		result, err := c.mem.bytes(at, size)
		if err != nil {
			return err
		}
		return act(d, result)
	})
}

func (c call) fdClose(fd uint32) error          { return c.descriptors.close(fd) }
func (c call) fdRenumber(from, to uint32) error { return c.descriptors.renumber(from, to) }
func (c call) fdSync(fd uint32) error           { return c.sync(fd, abi.RightSync) }
func (c call) fdDatasync(fd uint32) error       { return c.sync(fd, abi.RightDatasync) }

func (c call) sync(fd uint32, needed abi.Rights) error {
	if c.lenient {
		needed = abi.RightStat // which a stream has too
	}
	return c.with(fd, needed, func(d *descriptor) error {
		if d.file == nil && d.dir == nil {
			return nil // a stream holds nothing back
		}
		return d.node.Sync()
	})
}

// fdAdvise checks its arguments and does nothing: a guest may not steer the host's page cache.
func (c call) fdAdvise(fd uint32, offset, size uint64, advice uint32) error {
	return c.with(fd, abi.RightAdvise, func(*descriptor) error {
		if advice > lastAdvice || offset > math.MaxInt64 || size > math.MaxInt64 {
			return abi.EINVAL
		}
		return nil
	})
}

func (c call) fdAllocate(fd uint32, offset, size uint64) error {
	return c.with(fd, abi.RightAllocate, func(d *descriptor) error {
		if offset > math.MaxInt64 || size > math.MaxInt64-offset {
			return abi.EFBIG
		}
		err := d.file.Allocate(int64(offset), int64(size))
		if c.lenient && (size == 0 || abi.ErrnoOf(err) == abi.ENOTSUP) {
			return extend(d.file, offset+size)
		}
		return err
	})
}

// extend makes a file at least size bytes long, without reserving space for them.
func extend(file vfs.File, size uint64) error {
	stat, err := file.Stat()
	if err != nil || stat.Size >= size {
		return err
	}
	return file.Truncate(int64(size))
}

func (c call) fdFdstatGet(fd uint32, resultAt address) error {
	return c.withResult(fd, 0, resultAt, fdstatSize, func(d *descriptor, result []byte) error {
		typ, err := d.kind()
		if err != nil {
			return err
		}
		// The record has the type at offset 0, the flags at 2, and the rights at 8 and 16.
		le.PutUint64(result, uint64(typ)|uint64(d.flags.Load())<<16)
		le.PutUint64(result[8:], d.rights.Load())
		le.PutUint64(result[16:], d.inheriting.Load())
		return nil
	})
}

// kind is the type in an fdstat. C libraries take any character device that
// cannot seek for a terminal, so other devices stay unknown.
func (d *descriptor) kind() (abi.FileType, error) {
	if d.dir != nil {
		return abi.TypeDirectory, nil
	}
	if device, ok := d.node.(vfs.Device); ok && !stream.IsTerminal(device.Stream()) {
		return abi.TypeUnknown, nil
	}
	stat, err := d.stat()
	return stat.Type, err
}

func (c call) fdFdstatSetFlags(fd uint32, flags abi.FDFlags) error {
	return c.with(fd, abi.RightSetFlags, func(d *descriptor) error {
		if flags&^abi.AllFDFlags != 0 {
			return abi.EINVAL
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		appending := flags&abi.FDAppend != 0
		if d.file != nil && appending != d.has(abi.FDAppend) {
			if err := d.file.SetAppend(appending); err != nil {
				return err
			}
		}
		nonblocking := flags&abi.FDNonblock != 0
		if blocker, ok := d.file.(vfs.Blocker); ok && nonblocking != d.has(abi.FDNonblock) {
			if err := blocker.SetNonblock(nonblocking); err != nil {
				return err
			}
		}
		d.flags.Store(uint32(flags))
		return nil
	})
}

func (c call) fdFdstatSetRights(fd uint32, rights, inheriting uint64) error {
	if c.lenient {
		return abi.ENOSYS
	}
	return c.with(fd, 0, func(d *descriptor) error {
		d.mu.Lock()
		defer d.mu.Unlock()
		if rights&^d.rights.Load() != 0 || inheriting&^d.inheriting.Load() != 0 {
			return abi.ENOTCAPABLE
		}
		d.rights.Store(rights)
		d.inheriting.Store(inheriting)
		return nil
	})
}

func (c call) fdPrestatGet(fd uint32, resultAt address) error {
	return c.withResult(fd, 0, resultAt, prestatSize, func(d *descriptor, result []byte) error {
		if d.preopen == "" {
			return abi.EBADF
		}
		le.PutUint64(result, uint64(len(d.preopen))<<32) // tag 0, a directory
		return nil
	})
}

func (c call) fdPrestatDirName(fd uint32, resultAt address, size uint32) error {
	return c.withResult(fd, 0, resultAt, size, func(d *descriptor, result []byte) error {
		switch {
		case d.preopen == "":
			return abi.EBADF
		case len(result) < len(d.preopen):
			return abi.ENAMETOOLONG
		}
		copy(result, d.preopen)
		return nil
	})
}
