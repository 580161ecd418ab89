package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tamarack/tamarack/internal/base/atomicfile"
)

const (
	// maxEntries bounds the time that trim takes.
	maxEntries = 2048
	// abandonedAfter is the age of a temporary file whose writer has died.
	abandonedAfter = 10 * time.Minute
)

// trim removes the oldest entries beyond the limits, and abandoned writes.
// Other processes may be doing the same, so files that vanish are no error.
func (c Cache) trim() {
	files, _ := os.ReadDir(c.Dir)
	remove := func(info fs.FileInfo) { _ = os.Remove(filepath.Join(c.Dir, info.Name())) }
	var entries []fs.FileInfo
	for _, file := range files {
		switch info, err := file.Info(); {
		case err != nil:
		case isEntry(file.Name()) && !c.mayBeEntry(info):
			remove(info) // and not counted, or it would push out every older entry
		case isEntry(file.Name()):
			entries = append(entries, info)
		case atomicfile.IsTemporary(file.Name()) && time.Since(info.ModTime()) > abandonedAfter:
			remove(info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for i, entry := range entries {
		total += entry.Size()
		if total > c.Limit || i >= maxEntries {
			remove(entry)
		}
	}
}
