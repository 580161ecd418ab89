package vfs

import (
	"bytes"
	"encoding/binary"

	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack/internal/system/abi"
)

// The offsets of the fields of linux_dirent64.
const direntInode, direntLength, direntType, direntName = 0, 16, 18, 19

func (l hostLister) appendEntries(to []Entry, dir Dir) ([]Entry, error) {
	var buffer [32 * listBatch]byte
	for before := len(to); len(to) == before; {
		var n int
		err := retry(func() (err error) {
			n, err = unix.Getdents(int(l.Fd()), buffer[:])
			return err
		})
		if err != nil || n == 0 {
			return to, err
		}
		for rest := buffer[:n]; len(rest) > 0; rest = rest[binary.NativeEndian.Uint16(rest[direntLength:]):] {
			name, _, _ := bytes.Cut(rest[direntName:], []byte{0})
			entry := Entry{string(name), binary.NativeEndian.Uint64(rest[direntInode:]), abi.TypeRegular}
			if entry.Name == "." || entry.Name == ".." {
				continue
			}
			// A folder may be a mount point, and some file systems give no types.
			if rest[direntType] != unix.DT_REG {
				entry.Type = hostType(uint32(rest[direntType]) << 12)
				if stat, err := dir.Lstat(entry.Name); err == nil {
					entry.Inode, entry.Type = stat.Inode, stat.Type
				}
			}
			to = append(to, entry)
		}
	}
	return to, nil
}
