package vfs

import (
	"errors"
	"io"
	"io/fs"
	"sync"
	"time"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/iovec"
)

// A treeFile is an open file of a Tree. It can do what the fs.File has methods for.
type treeFile struct {
	tree *mountedTree
	path string

	mu     sync.Mutex // gives the file one call at a time
	file   fs.File
	reader io.Reader // file
	writer io.Writer // file, or nil
	relay  iovec.Relay
	cursor cursor
}

// A cursor reads or writes a file from an offset on. It is a field, so that it is not allocated.
type cursor struct {
	reader io.ReaderAt // nil if the file is none
	writer io.WriterAt // likewise
	offset int64
}

func (c *cursor) Read(buf []byte) (int, error) {
	n, err := c.reader.ReadAt(buf, c.offset)
	c.offset += int64(n)
	return n, err
}

func (c *cursor) Write(buf []byte) (int, error) {
	n, err := c.writer.WriteAt(buf, c.offset)
	c.offset += int64(n)
	return n, err
}

func newTreeFile(tree *mountedTree, path string, file fs.File) *treeFile {
	f := &treeFile{tree: tree, path: path, file: file, reader: file, relay: iovec.Relay{InPlace: keepsNothing(file)}}
	f.writer, _ = file.(io.Writer)
	f.cursor.reader, _ = file.(io.ReaderAt)
	f.cursor.writer, _ = file.(io.WriterAt)
	return f
}

func (f *treeFile) Lock()   { f.mu.Lock() }
func (f *treeFile) Unlock() { f.mu.Unlock() }

func (f *treeFile) Read(bufs [][]byte, offset int64) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.ReadLocked(bufs, offset)
}

func (f *treeFile) ReadLocked(bufs [][]byte, offset int64) (int, error) {
	reader := f.reader
	if offset != iovec.Current {
		if f.cursor.reader == nil {
			return 0, abi.ESPIPE
		}
		f.cursor.offset = offset
		reader = &f.cursor
	}
	return iovec.Each(bufs, func(buf []byte, _ int64) (int, error) { return f.relay.Read(buf, reader) })
}

func (f *treeFile) Write(bufs [][]byte, offset int64) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.WriteLocked(bufs, offset)
}

func (f *treeFile) WriteLocked(bufs [][]byte, offset int64) (int, error) {
	writer := f.writer
	if offset != iovec.Current && f.cursor.writer != nil {
		f.cursor.offset = offset
		writer = &f.cursor
	}
	switch {
	case writer == nil:
		return 0, abi.EBADF
	case offset != iovec.Current && f.cursor.writer == nil:
		return 0, abi.ESPIPE
	}
	return iovec.Each(bufs, func(buf []byte, _ int64) (int, error) { return f.relay.Write(buf, writer) })
}

func (f *treeFile) Stat() (abi.Stat, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	info, err := f.file.Stat()
	return f.tree.describe(f.path, info, err)
}

// ifAble calls act if f's file has the methods of T, and otherwise returns lacking.
func ifAble[T any](f *treeFile, lacking error, act func(T) error) error {
	able, ok := f.file.(T)
	if !ok {
		return lacking
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return act(able)
}

// The methods that a file may have, besides those of package io.
type (
	truncater  interface{ Truncate(size int64) error }
	syncer     interface{ Sync() error }
	appender   interface{ SetAppend(on bool) error }
	timeSetter interface {
		Chtimes(accessed, modified time.Time) error
	}
)

func (f *treeFile) Seek(offset int64, whence int) (position int64, err error) {
	err = ifAble(f, abi.ESPIPE, func(file io.Seeker) error {
		position, err = file.Seek(offset, whence)
		return err
	})
	return position, err
}

func (f *treeFile) Truncate(size int64) error {
	return ifAble(f, abi.ENOTSUP, func(file truncater) error { return file.Truncate(size) })
}

func (f *treeFile) SetAppend(on bool) error {
	return ifAble(f, abi.ENOTSUP, func(file appender) error { return file.SetAppend(on) })
}

func (f *treeFile) SetNonblock(on bool) error {
	return ifAble(f, nil, func(file Blocker) error { return file.SetNonblock(on) })
}

// SetTimes falls back on the file's path, as long as that has no link in it.
func (f *treeFile) SetTimes(times Times) error {
	err := ifAble(f, errors.ErrUnsupported, func(file timeSetter) error {
		return file.Chtimes(times.Accessed, times.Modified)
	})
	if !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	if f.tree.refuseLinks(f.path) != nil {
		return abi.ENOENT
	}
	return f.tree.Chtimes(f.path, times.Accessed, times.Modified)
}

func (f *treeFile) Sync() error               { return ifAble(f, nil, syncer.Sync) }
func (f *treeFile) Close() error              { return f.file.Close() }
func (*treeFile) Allocate(int64, int64) error { return abi.ENOTSUP }
