package vfs

import (
	"bytes"
	"encoding/binary"

	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack/internal/system/abi"
)

// The offsets of the fields of linux_dirent64.
const (
	direntInode  = 0
	direntLength = 16
	direntType   = 18
	direntName   = 19
)

const (
	// typicalDirentSize is the size of a record with a short name.
	typicalDirentSize = 32
	// direntTypeShift turns the type of a record into the type bits of a file mode, as DTTOIF does.
	direntTypeShift = 12
)

func (l hostLister) appendEntries(to []Entry, dir Dir) ([]Entry, error) {
	var buffer [typicalDirentSize * listBatch]byte
	before := len(to)
	for len(to) == before { // a batch may hold nothing but "." and ".."
		var n int
		err := retry(func() (err error) {
			n, err = unix.Getdents(int(l.Fd()), buffer[:])
			return err
		})
		if err != nil || n == 0 {
			return to, err
		}
		to = appendDirents(to, buffer[:n], dir)
	}
	return to, nil
}

// appendDirents decodes what getdents returned for dir, leaving out "." and "..".
func appendDirents(to []Entry, records []byte, dir Dir) []Entry {
	for len(records) > 0 {
		length := binary.NativeEndian.Uint16(records[direntLength:])
		record := records[:length]
		records = records[length:]

		name, _, _ := bytes.Cut(record[direntName:], []byte{0})
		entry := Entry{Name: string(name), Inode: binary.NativeEndian.Uint64(record[direntInode:]), Type: abi.TypeRegular}
		if entry.Name == "." || entry.Name == ".." {
			continue
		}
		// Only the record of a regular file is trusted. A directory may be a mount
		// point, which has another inode, and some file systems report no types.
		if record[direntType] != unix.DT_REG {
			entry.Type = hostType(uint32(record[direntType]) << direntTypeShift)
			if stat, err := dir.Lstat(entry.Name); err == nil {
				entry.Inode = stat.Inode
				entry.Type = stat.Type
			}
		}
		to = append(to, entry)
	}
	return to
}
