package vfs

import (
	"io"
	"os"
	"sync"

	"github.com/tamarack/tamarack/internal/wasi/abi"
	"github.com/tamarack/tamarack/internal/wasi/iovec"
)

// A rootFile is a regular file opened through a rootDir. It appends by
// seeking, as Windows fixes that mode when a file is opened.
type rootFile struct {
	file *os.File

	mu        sync.Mutex // keeps the buffers of one call together
	appending bool
}

func (f *rootFile) Stat() (abi.Stat, error) {
	info, err := f.file.Stat()
	if err != nil {
		return abi.Stat{}, err
	}
	stat := statOf(info)
	identify(f.file, &stat)
	return stat, nil
}

func (f *rootFile) SetTimes(times Times) error  { return setFileTimes(f.file, times) }
func (f *rootFile) Sync() error                 { return f.file.Sync() }
func (f *rootFile) Close() error                { return f.file.Close() }
func (f *rootFile) Truncate(size int64) error   { return f.file.Truncate(size) }
func (f *rootFile) Allocate(int64, int64) error { return abi.ENOTSUP }

func (f *rootFile) Read(bufs [][]byte, offset int64) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return iovec.Each(bufs, func(buf []byte, done int64) (int, error) {
		if offset == iovec.Current {
			return f.file.Read(buf)
		}
		return f.file.ReadAt(buf, offset+done)
	})
}

func (f *rootFile) Write(bufs [][]byte, offset int64) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.appending && offset == iovec.Current {
		if _, err := f.file.Seek(0, io.SeekEnd); err != nil {
			return 0, err
		}
	}
	return iovec.Each(bufs, func(buf []byte, done int64) (int, error) {
		if offset == iovec.Current {
			return f.file.Write(buf)
		}
		return f.file.WriteAt(buf, offset+done)
	})
}

func (f *rootFile) Seek(offset int64, whence int) (int64, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.file.Seek(offset, whence)
}

func (f *rootFile) SetAppend(on bool) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.appending = on
	return nil
}
