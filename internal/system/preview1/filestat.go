package preview1

import (
	"cmp"
	"math"
	"time"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/vfs"
)

const filestatSize = 64

func putFilestat(result []byte, s abi.Stat) {
	for i, field := range [...]uint64{s.Device, s.Inode, uint64(s.Type), s.Links, s.Size, s.Accessed, s.Modified, s.Changed} {
		le.PutUint64(result[8*i:], field)
	}
}

func (c call) fdFilestatGet(fd uint32, resultAt address) error {
	return c.withResult(fd, abi.RightStat, resultAt, filestatSize, func(d *descriptor, result []byte) error {
		stat, err := d.stat()
		if err == nil {
			putFilestat(result, stat)
		}
		return err
	})
}

func (c call) pathFilestatGet(fd uint32, lookup abi.LookupFlags, at address, size uint32, resultAt address) error {
	result, err := c.mem.bytes(resultAt, filestatSize)
	if err != nil {
		return err
	}
	return c.withPath(pathArg{fd, lookup, at, size}, abi.RightPathStat, func(_ *descriptor, path vfs.Path) error {
		stat, err := path.Stat()
		if err == nil {
			putFilestat(result, stat)
		}
		return err
	})
}

func (c call) fdFilestatSetSize(fd uint32, size uint64) error {
	return c.with(fd, abi.RightSetSize, func(d *descriptor) error {
		if size > math.MaxInt64 {
			return abi.EINVAL
		}
		return d.file.Truncate(int64(size))
	})
}

func (c call) fdFilestatSetTimes(fd uint32, accessed, modified uint64, flags abi.TimeFlags) error {
	times, err := c.newTimes(accessed, modified, flags)
	if err != nil {
		return err
	}
	return c.with(fd, abi.RightSetTimes, func(d *descriptor) error { return d.node.SetTimes(times) })
}

func (c call) pathFilestatSetTimes(fd uint32, lookup abi.LookupFlags, at address, size uint32,
	accessed, modified uint64, flags abi.TimeFlags) error {
	times, err := c.newTimes(accessed, modified, flags)
	if err != nil {
		return err
	}
	return c.withPath(pathArg{fd, lookup, at, size}, abi.RightPathSetTimes, func(_ *descriptor, path vfs.Path) error {
		return path.SetTimes(times)
	})
}

func (c call) newTimes(accessed, modified uint64, flags abi.TimeFlags) (times vfs.Times, err error) {
	if flags&^abi.AllTimeFlags != 0 {
		return times, abi.EINVAL
	}
	var accessedErr, modifiedErr error
	times.Accessed, accessedErr = c.newTime(accessed, flags&abi.SetAccessed != 0, flags&abi.SetAccessedNow != 0)
	times.Modified, modifiedErr = c.newTime(modified, flags&abi.SetModified != 0, flags&abi.SetModifiedNow != 0)
	return times, cmp.Or(accessedErr, modifiedErr)
}

func (c call) newTime(timestamp uint64, given, now bool) (time.Time, error) {
	switch {
	case given && now:
		return time.Time{}, abi.EINVAL
	case given:
		return abi.Time(timestamp), nil
	case now:
		return c.clock.Now(), nil
	}
	return time.Time{}, nil
}
