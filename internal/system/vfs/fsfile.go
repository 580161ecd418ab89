package vfs

import (
	"io"
	"io/fs"
	"reflect"
	"sync"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/iovec"
)

// An fsFile is a regular file of an fs.FS. It can seek even if the file
// cannot, as in a zip archive: by reading on, or by opening it again.
type fsFile struct {
	fsNode

	mu       sync.Mutex
	file     fs.File
	relay    iovec.Relay
	position int64 // the offset that the guest has read or sought to
	cursor   int64 // the offset of the next byte that file will give
}

func newFSFile(node fsNode, file fs.File) *fsFile {
	return &fsFile{fsNode: node, file: file, relay: iovec.Relay{InPlace: keepsNothing(file)}}
}

// keepsNothing reports whether a file is of a type that is known not to retain the
// buffer of a Read, and so may read straight into guest memory. It goes by the
// package, because the types of embed and fstest are not exported.
func keepsNothing(file fs.File) bool {
	t := reflect.TypeOf(file)
	if t.Kind() != reflect.Pointer {
		return false
	}
	switch t.Elem().PkgPath() {
	case "os", "embed", "testing/fstest":
		return true
	}
	return false
}

func (f *fsFile) Stat() (abi.Stat, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.describe(f.file.Stat())
}

func (f *fsFile) Read(bufs [][]byte, offset int64) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	start := offset
	if offset == iovec.Current {
		start = f.position
	}
	if err := f.moveTo(start); err != nil || f.cursor != start {
		return 0, err
	}
	n, err := iovec.Each(bufs, f.fill)
	f.cursor += int64(n)
	if offset == iovec.Current {
		f.position = f.cursor
	}
	return n, err
}

// fill reads a whole buffer: programs take a short read of a file for its end.
func (f *fsFile) fill(buf []byte, _ int64) (int, error) { return f.relay.Fill(buf, f.file) }

// moveTo moves the cursor to offset, unless the file ends before that.
func (f *fsFile) moveTo(offset int64) error {
	if offset == f.cursor {
		return nil
	}
	info, err := f.file.Stat()
	if err != nil || offset > info.Size() {
		return err
	}
	if seeker, ok := f.file.(io.Seeker); ok {
		if _, err := seeker.Seek(offset, io.SeekStart); err != nil {
			return err
		}
		f.cursor = offset
		return nil
	}
	if offset < f.cursor {
		if err := f.reopen(); err != nil {
			return err
		}
	}
	skipped, err := f.relay.Skip(offset-f.cursor, f.file)
	f.cursor += skipped
	return err
}

// reopen resolves the path anew, as it may have come to lead through a link.
func (f *fsFile) reopen() error {
	top := fsDir{fsNode: fsNode{f.fsys, f.device, "."}}
	node, err := Path{Base: top, Name: f.path}.Open(OpenMode{Read: true})
	if err != nil {
		return err
	}
	fresh, ok := node.(*fsFile)
	if !ok {
		return abi.ESTALE
	}
	stale := f.file
	f.file = fresh.file
	f.cursor = 0
	f.relay.InPlace = fresh.relay.InPlace
	_ = stale.Close() // it was only read
	return nil
}

func (f *fsFile) Seek(offset int64, whence int) (int64, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch whence {
	case io.SeekCurrent:
		offset += f.position
	case io.SeekEnd:
		info, err := f.file.Stat()
		if err != nil {
			return 0, err
		}
		offset += info.Size()
	}
	if offset < 0 { // also when the sum overflowed
		return 0, abi.EINVAL
	}
	f.position = offset
	return offset, nil
}

func (f *fsFile) Close() error                     { return f.file.Close() }
func (*fsFile) Write([][]byte, int64) (int, error) { return 0, abi.EROFS }
func (*fsFile) Truncate(int64) error               { return abi.EROFS }
func (*fsFile) Allocate(int64, int64) error        { return abi.EROFS }
func (*fsFile) SetAppend(bool) error               { return nil }
