package preview1

import (
	"io"
	"math"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/iovec"
	"github.com/tamarack/tamarack/internal/system/stream"
)

// maxOffset keeps the end of a transfer within an int64.
const maxOffset = math.MaxInt64 - maxTransfer

func (c call) fdRead(fd uint32, iovecs address, count uint32, resultAt address) error {
	return c.transfer(fd, abi.RightRead, iovecs, count, iovec.Current, resultAt)
}

func (c call) fdWrite(fd uint32, iovecs address, count uint32, resultAt address) error {
	return c.transfer(fd, abi.RightWrite, iovecs, count, iovec.Current, resultAt)
}

func (c call) fdPread(fd uint32, iovecs address, count uint32, offset uint64, resultAt address) error {
	if offset > maxOffset {
		return abi.EINVAL
	}
	return c.transfer(fd, abi.RightRead|abi.RightSeek, iovecs, count, int64(offset), resultAt)
}

func (c call) fdPwrite(fd uint32, iovecs address, count uint32, offset uint64, resultAt address) error {
	if offset > maxOffset {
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
	return c.withBuffers(iovecs, count, resultAt, func(bufs [][]byte) (int, error) {
		return d.move(c.stop, needed, bufs, offset)
	})
}

func (d *descriptor) move(stop stream.Interrupt, needed abi.Rights, bufs [][]byte, offset int64) (int, error) {
	if needed&abi.RightRead != 0 {
		return d.read(stop, bufs, offset)
	}
	return d.write(stop, bufs, offset)
}

// withBuffers runs act on the buffers of an iovec array, unless all are empty, and
// stores the count that it returns.
func (c call) withBuffers(iovecs address, count uint32, resultAt address, act func([][]byte) (int, error)) error {
	result, err := c.mem.bytes(resultAt, 4)
	if err != nil {
		return err
	}
	v := vectors.Get().(*vector)
	defer v.release()
	if err := v.fill(c.mem, iovecs, count); err != nil {
		return err
	}

	var n int
	if len(v.bufs) > 0 {
		n, err = act(v.bufs)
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
	case d.conn != nil:
		return d.conn.Read(stop, bufs, d.mode())
	case d.listener != nil:
		return 0, abi.ENOTCONN
	case d.waitsForInput():
		return d.input.Read(stop, bufs)
	}
	return d.input.TryRead(bufs)
}

func (d *descriptor) waitsForInput() bool { return d.steady || !d.has(abi.FDNonblock) }

func (d *descriptor) write(stop stream.Interrupt, bufs [][]byte, offset int64) (int, error) {
	switch {
	case d.conn != nil:
		return progress(d.conn.Write(stop, bufs, d.mode()))
	case d.file == nil:
		return progress(d.output.Write(stop, bufs))
	}
	n, err := d.file.Write(bufs, offset)
	if err == nil && d.has(abi.FDSync|abi.FDDataSync) {
		err = d.file.Sync()
	}
	return n, err
}

// progress reports a transfer that moved some bytes as a success, as POSIX does. If the
// failure lasts, the next transfer reports it.
func progress(n int, err error) (int, error) {
	if n > 0 && err != abi.ECANCELED {
		return n, nil
	}
	return 0, err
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
