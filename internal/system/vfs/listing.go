package vfs

import (
	"io"
	"slices"

	"github.com/tamarack/tamarack/internal/system/abi"
)

const (
	listBatch  = 128  // entries read at a time
	listWindow = 1024 // entries kept for a guest that steps back
)

// An Entry is a name in a directory.
type Entry struct {
	Name  string
	Inode uint64
	Type  abi.FileType
}

// A numberedLister is a Lister that knows inodes without examining each entry.
type numberedLister interface {
	// appendEntries appends some entries, or none at the end.
	appendEntries(to []Entry, dir Dir) ([]Entry, error)
}

// A Listing numbers the entries of a directory, starting with "." and "..",
// and holds only a window of them. Within the window numbers are stable, so a
// guest that removes entries as it reads them misses none. The zero value is
// ready to use.
type Listing struct {
	lister Lister // nil before the start and after the end
	first  uint64 // the number of window[0]
	window []Entry
}

// Seek prepares for reading at index. It reads the directory again from the start if
// index is 0 or lies before the window.
func (l *Listing) Seek(dir Dir, index uint64) error {
	started := l.window != nil
	if started && index > 0 && index >= l.first {
		return nil
	}
	l.Close()
	stat, err := dir.Stat()
	if err != nil {
		return err
	}
	l.lister, err = dir.List()
	if err != nil {
		return err
	}
	// The parent may lie outside the mount, so ".." repeats the directory itself.
	l.window = []Entry{{".", stat.Inode, abi.TypeDirectory}, {"..", stat.Inode, abi.TypeDirectory}}
	return nil
}

// At returns an entry at or after the last Seek, or io.EOF. It gives up once
// stopped returns an error.
func (l *Listing) At(dir Dir, index uint64, stopped func() error) (Entry, error) {
	for index-l.first >= uint64(len(l.window)) {
		if l.lister == nil {
			return Entry{}, io.EOF
		}
		if stopped() != nil {
			return Entry{}, abi.ECANCELED
		}
		if err := l.advance(dir); err != nil {
			return Entry{}, err
		}
	}
	return l.window[index-l.first], nil
}

// advance drops the oldest entries from the window and appends a batch of new ones.
func (l *Listing) advance(dir Dir) error {
	if excess := len(l.window) - listWindow; excess > 0 {
		l.window = slices.Delete(l.window, 0, excess)
		l.first += uint64(excess)
	}
	ended, err := l.appendBatch(dir)
	if ended {
		l.closeLister()
	}
	return err
}

func (l *Listing) appendBatch(dir Dir) (ended bool, err error) {
	if numbered, ok := l.lister.(numberedLister); ok {
		before := len(l.window)
		l.window, err = numbered.appendEntries(l.window, dir)
		return err == nil && len(l.window) == before, err
	}
	batch, err := l.lister.ReadDir(listBatch)
	for _, found := range batch {
		// An entry that cannot be examined is still listed, with inode 0.
		stat, _ := dir.Lstat(found.Name())
		l.window = append(l.window, Entry{found.Name(), stat.Inode, abi.TypeOf(found.Type())})
	}
	if err == io.EOF {
		return true, nil
	}
	return err == nil && len(batch) == 0, err
}

func (l *Listing) closeLister() {
	if l.lister != nil {
		_ = l.lister.Close() // it was only read
		l.lister = nil
	}
}

// Close releases what the Listing holds.
func (l *Listing) Close() {
	l.closeLister()
	*l = Listing{}
}
