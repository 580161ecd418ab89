package preview1

import (
	"io"

	"github.com/tamarack/tamarack/internal/system/abi"
)

const direntSize = 24

// fdReaddir fills the buffer to its end, cutting the last entry if need be: a
// buffer with room to spare means the end of the directory.
func (c call) fdReaddir(fd uint32, bufAt address, size uint32, cookie uint64, resultAt address) error {
	buf, err := c.mem.bytes(bufAt, size)
	if err != nil {
		return err
	}
	err = c.withResult(fd, abi.RightReaddir, resultAt, 4, func(d *descriptor, result []byte) error {
		d.mu.Lock()
		defer d.mu.Unlock()
		if err := d.listing.Seek(d.dir, cookie); err != nil {
			return err
		}
		used := 0
		for ; used < len(buf); cookie++ {
			entry, err := d.listing.At(d.dir, cookie, c.stop.Err)
			if err == io.EOF {
				break
			}
			if err != nil {
				return err
			}
			var header [direntSize]byte
			le.PutUint64(header[0:], cookie+1)
			le.PutUint64(header[8:], entry.Inode)
			le.PutUint32(header[16:], uint32(len(entry.Name)))
			header[20] = byte(entry.Type)
			used += copy(buf[used:], header[:])
			used += copy(buf[used:], entry.Name)
		}
		le.PutUint32(result, uint32(used))
		return nil
	})
	if err == abi.ENOTDIR && c.lenient {
		return abi.EBADF // as readdir gives in POSIX
	}
	return err
}
