// Package cache keeps files by key in a folder of bounded size.
//
// Any number of processes may share the folder, without locks: an entry appears
// by a rename and we never write it again, so a reader gets a whole entry or
// none. But a crash may leave an entry damaged, and other programs may write to
// one at any time, so its content must carry a checksum.
//
// cache.go reads and writes entries, key.go derives their keys, and trim.go evicts them.
package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tamarack/tamarack/internal/base/atomicfile"
)

// A Cache is a folder and the most bytes that its entries may take.
type Cache struct {
	Dir   string
	Limit int64
}

const (
	suffix = ".entry"
	// An entry's modification time is its last use, to within useResolution.
	useResolution = time.Minute
)

func (c Cache) path(key Key) string {
	return filepath.Join(c.Dir, hex.EncodeToString(key[:])+suffix)
}

// isEntry tells our files from others that the folder may hold.
func isEntry(name string) bool {
	return len(name) == hex.EncodedLen(sha256.Size)+len(suffix) && strings.HasSuffix(name, suffix)
}

var errNoEntry = errors.New("what is in the entry's place is not one")

// mayBeEntry reports whether Put could have made a file. A link, a folder, a pipe or a
// device is none of ours.
func (c Cache) mayBeEntry(info fs.FileInfo) bool {
	return info.Mode().IsRegular() && info.Size() <= c.Limit
}

// Get calls read with an entry, and returns its error. Others may write to the file meanwhile.
func (c Cache) Get(key Key, read func(entry io.ReaderAt, size int64) error) error {
	path := c.path(key)
	// Merely opening a device may do something, so look first.
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if !c.mayBeEntry(info) {
		return errNoEntry
	}
	file, err := os.OpenFile(path, os.O_RDONLY|openNoFollowNoWait, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	// Something else may have taken its place since.
	info, err = file.Stat()
	if err != nil {
		return err
	}
	if !c.mayBeEntry(info) {
		return errNoEntry
	}
	if time.Since(info.ModTime()) > useResolution {
		_ = os.Chtimes(path, time.Time{}, time.Now()) // a read-only cache still serves
	}
	return read(file, info.Size())
}

// Put adds or replaces an entry, and removes those used least recently to stay
// within the limit. An entry that alone exceeds it is not kept.
func (c Cache) Put(key Key, content io.WriterTo, size int64) error {
	if size > c.Limit {
		return nil
	}
	// Entries become running code, so no other user may write them.
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return err
	}
	path := c.path(key)
	if old, err := os.Lstat(path); err == nil && old.IsDir() {
		_ = os.Remove(path) // a rename replaces anything else; a folder with content is not ours to delete
	}
	err := atomicfile.Replace(path, func(file *os.File) error {
		_, err := content.WriteTo(file)
		return err
	})
	c.trim()
	return err
}
