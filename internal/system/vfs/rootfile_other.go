//go:build !windows

package vfs

import (
	"io"
	"os"
	"syscall"

	"github.com/tamarack/tamarack/internal/system/abi"
)

// identify adds to stat what a FileInfo does not tell.
func identify(file *os.File, stat *abi.Stat) {
	info, err := file.Stat()
	if err != nil {
		return
	}
	if sys, ok := info.Sys().(*syscall.Stat_t); ok {
		stat.Device = uint64(sys.Dev)
		stat.Inode = uint64(sys.Ino)
		stat.Links = uint64(sys.Nlink)
	}
}

func appendToFile(file *os.File, buf []byte) (int, error) {
	if _, err := file.Seek(0, io.SeekEnd); err != nil {
		return 0, err
	}
	return file.Write(buf)
}

func syncFile(file *os.File) error { return file.Sync() }

func setFileTimes(*os.File, Times) error { return abi.ENOTSUP }
