package preview1

import (
	"errors"
	"slices"
	"sync"

	"github.com/tamarack/tamarack/internal/system/abi"
)

// ErrTableFull says that a guest has as many descriptors as it was granted. The
// host's own lack of them is a plain EMFILE.
var ErrTableFull = errors.New("no descriptor is left")

// A table numbers a guest's descriptors. Its lock is never held during I/O: a
// call counts as a user of its descriptor, which keeps the host's descriptor
// from being closed and reused under it.
type table struct {
	mu    sync.Mutex
	open  []*descriptor // nil once closed
	count int           // descriptors open or being opened
	limit int
}

// at returns descriptor fd, or nil. The caller holds mu.
func (t *table) at(fd uint32) *descriptor {
	if uint64(fd) >= uint64(len(t.open)) {
		return nil
	}
	return t.open[fd]
}

// use returns descriptor fd, to be released, if it has the needed rights.
func (t *table) use(fd uint32, needed abi.Rights) (*descriptor, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	d := t.at(fd)
	if d == nil {
		return nil, abi.EBADF
	}
	if err := d.permit(needed); err != nil {
		return nil, err
	}
	d.users.Add(1)
	return d, nil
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
	if t.open == nil {
		return 0, false
	}
	fd := slices.Index(t.open, nil)
	if fd < 0 {
		fd = len(t.open)
		t.open = append(t.open, nil)
	}
	t.open[fd] = d
	return uint32(fd), true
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
	t.open[fd] = nil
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
	t.open[from] = nil
	t.open[to] = moved
	t.count--
	t.mu.Unlock()
	replaced.release()
	return nil
}

func (t *table) closeAll() error {
	t.mu.Lock()
	open := t.open
	t.open = nil
	t.mu.Unlock()
	return dropAll(open)
}

// dropAll goes on with the rest even if the host's code panics in closing one.
func dropAll(open []*descriptor) (err error) {
	defer func() {
		if len(open) > 0 {
			_ = dropAll(open)
		}
	}()
	for len(open) > 0 {
		d := open[0]
		open = open[1:]
		if d != nil {
			err = errors.Join(err, d.drop())
		}
	}
	return err
}
