package preview1

import (
	"errors"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/system/abi"
)

// ErrTableFull says that a guest has as many descriptors as it was granted. The
// host's own lack of them is a plain EMFILE.
var ErrTableFull = errors.New("no descriptor is left")

// A table numbers a guest's descriptors. Only changes take its lock, and never hold it
// during I/O: a call counts as a user of its descriptor, which keeps the host's descriptor
// from being closed and reused under it.
type table struct {
	open atomic.Pointer[places] // replaced in order to grow; empty once the table is closed

	mu    sync.Mutex
	count int // descriptors open or being opened
	limit int

	// These are what open points to at first.
	first      places
	firstArray [8]atomic.Pointer[descriptor]
}

// places has the descriptor of each number, or nil.
type places []atomic.Pointer[descriptor]

var noPlaces places

func (t *table) init(stdio *[3]descriptor, limit int) {
	t.first = t.firstArray[:]
	for fd := range stdio {
		t.first[fd].Store(&stdio[fd])
	}
	t.open.Store(&t.first)
	t.count = len(stdio)
	t.limit = limit
}

// at returns descriptor fd, or nil.
func (t *table) at(fd uint32) *descriptor {
	open := *t.open.Load()
	if uint64(fd) >= uint64(len(open)) {
		return nil
	}
	return open[fd].Load()
}

// set changes a place that exists. The caller holds mu.
func (t *table) set(fd uint32, d *descriptor) { (*t.open.Load())[fd].Store(d) }

// all yields each number that has a place, with its descriptor or nil.
func (t *table) all() iter.Seq2[int, *descriptor] {
	return func(yield func(int, *descriptor) bool) {
		open := *t.open.Load()
		for fd := range open {
			if !yield(fd, open[fd].Load()) {
				return
			}
		}
	}
}

// use returns descriptor fd, to be released, if it has the needed rights.
func (t *table) use(fd uint32, needed abi.Rights) (*descriptor, error) {
	for {
		d := t.at(fd)
		if d == nil {
			return nil, abi.EBADF
		}
		if err := d.permit(needed); err != nil {
			return nil, err
		}
		// A descriptor without users has left the table, so the next round finds another.
		if users := d.users.Load(); users > 0 && d.users.CompareAndSwap(users, users+1) {
			return d, nil
		}
	}
}

// add gives the lowest free number to what open returns. It makes room first,
// so that a guest at its limit creates and truncates nothing.
func (t *table) add(open func() (*descriptor, error)) (uint32, error) {
	if !t.reserve() {
		return 0, ErrTableFull
	}
	placed := false
	defer func() {
		if !placed { // also if open panics
			t.unreserve()
		}
	}()
	d, err := open()
	if err != nil {
		return 0, err
	}
	fd, placed := t.place(d)
	if !placed {
		d.release()
		return 0, abi.EBADF
	}
	return fd, nil
}

// place reports false if the table has been closed.
func (t *table) place(d *descriptor) (uint32, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	size := len(*t.open.Load())
	if size == 0 {
		return 0, false
	}
	var fd uint32
	for t.at(fd) != nil {
		fd++
	}
	if int(fd) == size {
		t.grow(2 * size)
	}
	t.set(fd, d)
	return fd, true
}

// grow makes room for size descriptors. The caller holds mu.
func (t *table) grow(size int) {
	old := *t.open.Load()
	grown := make(places, size)
	for fd := range old {
		grown[fd].Store(old[fd].Load())
	}
	t.open.Store(&grown)
}

func (t *table) unreserve() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.count--
}

func (t *table) reserve() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.count >= t.limit {
		return false
	}
	t.count++
	return true
}

func (t *table) close(fd uint32) error {
	t.mu.Lock()
	d := t.at(fd)
	if d == nil {
		t.mu.Unlock()
		return abi.EBADF
	}
	t.set(fd, nil)
	t.count--
	t.mu.Unlock()
	return d.drop()
}

// renumber moves a descriptor onto another, which it closes.
func (t *table) renumber(from, to uint32) error {
	t.mu.Lock()
	moved, replaced := t.at(from), t.at(to)
	if moved == nil || replaced == nil {
		t.mu.Unlock()
		return abi.EBADF
	}
	if from == to {
		t.mu.Unlock()
		return nil
	}
	t.set(from, nil)
	t.set(to, moved)
	t.count--
	t.mu.Unlock()
	replaced.release()
	return nil
}

func (t *table) closeAll() error {
	t.mu.Lock()
	open := t.open.Swap(&noPlaces)
	t.mu.Unlock()
	return dropAll(*open)
}

// dropAll goes on with the rest even if the host's code panics in closing one.
func dropAll(open places) (err error) {
	defer func() {
		if len(open) > 0 {
			_ = dropAll(open)
		}
	}()
	for len(open) > 0 {
		d := open[0].Load()
		open = open[1:]
		if d != nil {
			err = errors.Join(err, d.drop())
		}
	}
	return err
}
