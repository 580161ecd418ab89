//go:build linux || darwin || freebsd

package vfs

import (
	"cmp"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/iovec"
)

// A hostNode owns a descriptor of the host.
type hostNode struct{ fd int }

func (n hostNode) Stat() (abi.Stat, error) {
	var stat unix.Stat_t
	err := retry(func() error { return unix.Fstat(n.fd, &stat) })
	return hostStat(&stat), err
}

func (n hostNode) Sync() error  { return retry(func() error { return syncToDisk(n.fd) }) }
func (n hostNode) Close() error { return unix.Close(n.fd) }

func (n hostNode) SetTimes(times Times) error {
	if setExactTimes(n.fd, times) {
		return nil
	}
	// What remains is a call that sets both times, in microseconds.
	stat, err := n.Stat()
	if err != nil {
		return err
	}
	return unix.Futimes(n.fd, []unix.Timeval{
		unix.NsecToTimeval(cmp.Or(times.Accessed, abi.Time(stat.Accessed)).UnixNano()),
		unix.NsecToTimeval(cmp.Or(times.Modified, abi.Time(stat.Modified)).UnixNano()),
	})
}

type hostFile struct{ hostNode }

func (f hostFile) Read(bufs [][]byte, offset int64) (int, error) {
	for {
		if n, err := iovec.Read(f.fd, bufs, offset); err != unix.EINTR {
			return max(n, 0), err
		}
	}
}

func (f hostFile) Write(bufs [][]byte, offset int64) (int, error) {
	for {
		if n, err := iovec.Write(f.fd, bufs, offset); err != unix.EINTR {
			return max(n, 0), err
		}
	}
}

func (f hostFile) Seek(offset int64, whence int) (int64, error) {
	return unix.Seek(f.fd, offset, whence)
}

func (f hostFile) Truncate(size int64) error {
	return retry(func() error { return unix.Ftruncate(f.fd, size) })
}

func (f hostFile) Allocate(offset, size int64) error {
	return retry(func() error { return allocate(f.fd, offset, size) })
}

func (f hostFile) SetAppend(on bool) error {
	flags, err := unix.FcntlInt(uintptr(f.fd), unix.F_GETFL, 0)
	if err != nil {
		return err
	}
	flags &^= unix.O_APPEND
	if on {
		flags |= unix.O_APPEND
	}
	_, err = unix.FcntlInt(uintptr(f.fd), unix.F_SETFL, flags)
	return err
}

// A hostDevice leaves its descriptor to an os.File.
type hostDevice struct {
	hostNode
	file *os.File
}

func (d hostDevice) Stream() *os.File { return d.file }
func (d hostDevice) Close() error     { return d.file.Close() }

// retry repeats a system call that a signal interrupted.
func retry(call func() error) error {
	for {
		if err := call(); err != unix.EINTR {
			return err
		}
	}
}

func setTimesAt(dir int, name string, times Times, flags int) error {
	var specs [2]unix.Timespec
	for i, t := range [...]time.Time{times.Accessed, times.Modified} {
		if t.IsZero() {
			specs[i].Nsec = omitTime
			continue
		}
		spec, err := unix.TimeToTimespec(t)
		if err != nil {
			return abi.EOVERFLOW
		}
		specs[i] = spec
	}
	return retry(func() error { return unix.UtimesNanoAt(dir, name, specs[:], flags) })
}

func hostStat(stat *unix.Stat_t) abi.Stat {
	return abi.Stat{
		Device:   uint64(stat.Dev),
		Inode:    stat.Ino,
		Type:     hostType(uint32(stat.Mode)),
		Links:    uint64(stat.Nlink),
		Size:     uint64(stat.Size),
		Accessed: abi.Timestamp(time.Unix(stat.Atim.Unix())),
		Modified: abi.Timestamp(time.Unix(stat.Mtim.Unix())),
		Changed:  abi.Timestamp(time.Unix(stat.Ctim.Unix())),
	}
}

func hostType(mode uint32) abi.FileType {
	switch mode & unix.S_IFMT {
	case unix.S_IFREG:
		return abi.TypeRegular
	case unix.S_IFDIR:
		return abi.TypeDirectory
	case unix.S_IFLNK:
		return abi.TypeSymlink
	case unix.S_IFBLK:
		return abi.TypeBlockDevice
	case unix.S_IFCHR:
		return abi.TypeCharacterDevice
	case unix.S_IFSOCK:
		return abi.TypeStreamSocket
	}
	return abi.TypeUnknown
}
