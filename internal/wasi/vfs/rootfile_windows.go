package vfs

import (
	"os"
	"time"

	"golang.org/x/sys/windows"

	"github.com/tamarack/tamarack/internal/wasi/abi"
)

// identify adds to stat what a FileInfo does not tell.
func identify(file *os.File, stat *abi.Stat) {
	var info windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info) != nil {
		return
	}
	stat.Device = uint64(info.VolumeSerialNumber)
	stat.Inode = uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow)
	stat.Links = uint64(info.NumberOfLinks)
	stat.Accessed = abi.Timestamp(time.Unix(0, info.LastAccessTime.Nanoseconds()))
}

func setFileTimes(file *os.File, times Times) error {
	return windows.SetFileTime(windows.Handle(file.Fd()), nil, filetime(times.Accessed), filetime(times.Modified))
}

func filetime(t time.Time) *windows.Filetime {
	if t.IsZero() {
		return nil
	}
	return new(windows.NsecToFiletime(t.UnixNano()))
}
