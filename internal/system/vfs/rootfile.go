package vfs

import (
	"os"
	"sync"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/iovec"
)

// maxAppend bounds the copy that appending several buffers takes. The rest is left to
// the guest's next write.
const maxAppend = 16 << 20

// A rootFile is a regular file opened through a rootDir. It appends by a
// special write, as Windows fixes that mode when a file is opened.
type rootFile struct {
	file    *os.File
	appends *sync.Mutex // of the mount

	mu        sync.Mutex // keeps the buffers of one call together
	appending bool
	gathered  []byte
}

// Borrow returns a regular file that the host has opened, and will close itself.
func Borrow(file *os.File) File {
	return borrowedFile{&rootFile{file: file, appends: new(sync.Mutex)}}
}

type borrowedFile struct{ *rootFile }

func (borrowedFile) Close() error { return nil }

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
func (f *rootFile) Sync() error                 { return syncFile(f.file) }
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
		f.appends.Lock()
		defer f.appends.Unlock()
		return appendToFile(f.file, f.gather(bufs))
	}
	return iovec.Each(bufs, func(buf []byte, done int64) (int, error) {
		if offset == iovec.Current {
			return f.file.Write(buf)
		}
		return f.file.WriteAt(buf, offset+done)
	})
}

// gather returns the start of bufs as one buffer, so that nobody appends between its parts.
func (f *rootFile) gather(bufs [][]byte) []byte {
	const kept = 64 << 10 // a larger copy is left to the collector
	if len(bufs) == 1 {
		return bufs[0]
	}
	if iovec.Len(bufs) > kept {
		return iovec.Gather(nil, bufs, maxAppend)
	}
	f.gathered = iovec.Gather(f.gathered[:0], bufs, kept)
	return f.gathered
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
