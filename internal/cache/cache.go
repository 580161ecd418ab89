// Package cache keeps files by key in a folder of bounded size.
//
// Any number of processes may share the folder, without locks: an entry appears
// by a rename and is never written again, so a reader gets a whole entry or
// none. Nothing waits for the disk, so a crash may leave an entry damaged, and
// its content must carry a checksum.
package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tamarack/tamarack/internal/atomicfile"
	"github.com/tamarack/tamarack/internal/mapfile"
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

// View calls use with an entry's content, as [mapfile.View] does.
func (c Cache) View(key Key, use func(content []byte) error) error {
	path := c.path(key)
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > useResolution {
		_ = os.Chtimes(path, time.Time{}, time.Now()) // a read-only cache still serves
	}
	return mapfile.View(path, use)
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
	err := atomicfile.Replace(c.path(key), func(file *os.File) error {
		_, err := content.WriteTo(file)
		return err
	})
	c.trim()
	return err
}
