package vfs

import (
	"math"
	"os"
	"time"

	"golang.org/x/sys/windows"

	"github.com/tamarack/tamarack/internal/system/abi"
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

// appendToFile finds the end and writes there in one step, which an offset of all ones asks for.
func appendToFile(file *os.File, buf []byte) (int, error) {
	var written uint32
	atEnd := windows.Overlapped{Offset: math.MaxUint32, OffsetHigh: math.MaxUint32}
	err := windows.WriteFile(windows.Handle(file.Fd()), buf, &written, &atEnd)
	return int(written), err
}

// setFileTimes works on a file that is open for reading too, as futimens does.
func setFileTimes(file *os.File, times Times) error {
	return withAccess(file, windows.FILE_WRITE_ATTRIBUTES, func(handle windows.Handle) error {
		return windows.SetFileTime(handle, nil, filetime(times.Accessed), filetime(times.Modified))
	})
}

// syncFile works on a file that is open for reading too, as fsync does. If we may not
// write the file at all, nothing of ours is waiting to reach the disk.
func syncFile(file *os.File) error {
	err := withAccess(file, windows.GENERIC_WRITE, windows.FlushFileBuffers)
	switch err {
	case windows.ERROR_ACCESS_DENIED, windows.ERROR_SHARING_VIOLATION, windows.ERROR_WRITE_PROTECT:
		return nil
	}
	return err
}

var reOpenFile = windows.NewLazySystemDLL("kernel32.dll").NewProc("ReOpenFile")

// withAccess calls act on the file's handle or, if that lacks the access, on another.
func withAccess(file *os.File, access uintptr, act func(windows.Handle) error) error {
	err := act(windows.Handle(file.Fd()))
	if err != windows.ERROR_ACCESS_DENIED {
		return err
	}
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	result, _, err := reOpenFile.Call(file.Fd(), access, shareAll, 0)
	reopened := windows.Handle(result)
	if reopened == windows.InvalidHandle {
		return err
	}
	defer func() { _ = windows.CloseHandle(reopened) }() // no data goes through it
	return act(reopened)
}

func filetime(t time.Time) *windows.Filetime {
	if t.IsZero() {
		return nil
	}
	return new(windows.NsecToFiletime(t.UnixNano()))
}
