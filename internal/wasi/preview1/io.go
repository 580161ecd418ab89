package preview1

import (
	"io"
	"math"

	"github.com/tamarack/tamarack/internal/wasi/abi"
	"github.com/tamarack/tamarack/internal/wasi/iovec"
	"github.com/tamarack/tamarack/internal/wasi/stream"
)

func (c call) fdRead(fd uint32, iovecs address, count uint32, resultAt address) error {
	return c.transfer(fd, abi.RightRead, iovecs, count, iovec.Current, resultAt)
}

func (c call) fdWrite(fd uint32, iovecs address, count uint32, resultAt address) error {
	return c.transfer(fd, abi.RightWrite, iovecs, count, iovec.Current, resultAt)
}

func (c call) fdPread(fd uint32, iovecs address, count uint32, offset uint64, resultAt address) error {
	if offset > math.MaxInt64-maxTransfer {
		return abi.EINVAL
	}
	return c.transfer(fd, abi.RightRead|abi.RightSeek, iovecs, count, int64(offset), resultAt)
}

func (c call) fdPwrite(fd uint32, iovecs address, count uint32, offset uint64, resultAt address) error {
	if offset > math.MaxInt64-maxTransfer {
		return abi.EINVAL
	}
	return c.transfer(fd, abi.RightWrite|abi.RightSeek, iovecs, count, int64(offset), resultAt)
}

// transfer reads or writes, as the needed rights say.
func (c call) transfer(fd uint32, needed abi.Rights, iovecs address, count uint32, offset int64, resultAt address) error {
	d, err := c.descriptors.use(fd, needed)
	if err != nil {
		return err
	}
	defer d.release()
	result, err := c.mem.bytes(resultAt, 4)
	if err != nil {
		return err
	}
	v, err := c.mem.vector(iovecs, count)
	if err != nil {
		return err
	}
	defer v.release()

	var n int
	switch {
	case len(v.bufs) == 0:
	case needed&abi.RightRead != 0:
		n, err = d.read(c.stop, v.bufs, offset)
	default:
		n, err = d.write(c.stop, v.bufs, offset)
	}
	if err != nil {
		return err
	}
	le.PutUint32(result, uint32(n))
	return nil
}

func (d *descriptor) read(stop stream.Interrupt, bufs [][]byte, offset int64) (int, error) {
	switch {
	case d.file != nil:
		return d.file.Read(bufs, offset)
	case d.has(abi.FDNonblock):
		return d.input.TryRead(bufs)
	}
	return d.input.Read(stop, bufs)
}

func (d *descriptor) write(stop stream.Interrupt, bufs [][]byte, offset int64) (int, error) {
	if d.file == nil {
		n, err := d.output.Write(stop, bufs)
		if n > 0 && err != abi.ECANCELED {
			return n, nil // a lasting failure meets the next write
		}
		return 0, err
	}
	n, err := d.file.Write(bufs, offset)
	if err == nil && d.has(abi.FDSync|abi.FDDataSync) {
		err = d.file.Sync()
	}
	return n, err
}

func (c call) fdSeek(fd uint32, offset uint64, whence uint32, resultAt address) error {
	needed := abi.RightSeek
	if offset == 0 && whence == io.SeekCurrent {
		needed = abi.RightTell
	}
	return c.withResult(fd, needed, resultAt, 8, func(d *descriptor, result []byte) error {
		if whence > io.SeekEnd {
			return abi.EINVAL
		}
		position, err := d.file.Seek(int64(offset), int(whence))
		if err == nil {
			le.PutUint64(result, uint64(position))
		}
		return err
	})
}

func (c call) fdTell(fd uint32, resultAt address) error {
	return c.fdSeek(fd, 0, io.SeekCurrent, resultAt)
}
