package vmem

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/tamarack/tamarack/internal/base/pressure"
	"github.com/tamarack/tamarack/internal/runtime/raw"
)

// Go's collector cannot see a slice that points into a Mapping, so one that is kept dangles.
// A view is a slice that it can see. The pages of a viewable Mapping are shared memory, and a view
// is a buffer in Go's heap over which they are mapped a second time. Once no slice of that buffer is
// left, a finalizer gives it ordinary pages again, before Go can use it for something else.
//
// A Mapping is reused only after all of its views have gone, since they would show the next user's data.

// viewing is the state of a viewable Mapping.
type viewing struct {
	size uint64 // of the shared memory

	mu       sync.Mutex
	views    int  // whose finalizers have not run
	deferred bool // the last of them is to call Recycle
}

// viewAreas is what a view adds: it splits an area of Go's heap in three.
const viewAreas = 2

// CanView reports whether a Mapping can be viewable, and the process has room for many more.
func CanView() bool {
	areas, bytes := Usage()
	b := process()
	return b.roomy() && areas < b.maxAreas/2 && bytes < b.maxBytes/2 && canAlias()
}

func (m *Mapping) viewable() uint64 {
	if m.viewing == nil {
		return 0
	}
	return m.viewing.size
}

// makeViewable follows the reservation of m, which it releases if it fails.
func (m *Mapping) makeViewable(size uint64) (*Mapping, error) {
	if err := share(m.data[:min(roundToPage(size), uint64(len(m.data)))]); err != nil {
		m.Release()
		return nil, fmt.Errorf("%w: sharing %d bytes: %w", ErrExhausted, size, err)
	}
	m.viewing = &viewing{size: size}
	return m, nil
}

// View returns the first size bytes of a viewable Mapping, of which only those that are committed
// may be touched. They stay valid for as long as any slice of them is kept, whatever becomes of m.
// Its error wraps ErrExhausted.
func (m *Mapping) View(size uint64) ([]byte, error) {
	size = roundToPage(size)
	if !process().addAreas(viewAreas) {
		return nil, fmt.Errorf("%w: all memory mappings are in use", ErrExhausted)
	}
	buffer, skip := pageAlignedBuffer(int(size))
	view := buffer[skip:][:size]
	aliasErr := alias(m.data, view)

	// Even a failure may have unmapped the buffer's own pages.
	m.viewing.mu.Lock()
	m.viewing.views++
	m.viewing.mu.Unlock()
	length := len(view)
	// A cleanup would not do: it runs when Go may have reused the buffer.
	runtime.SetFinalizer(&buffer[0], func(first *byte) {
		m.dropView(unsafe.Slice(first, skip+length)[skip:])
	})
	if aliasErr != nil {
		return nil, fmt.Errorf("%w: mapping a view of %d bytes: %w", ErrExhausted, size, aliasErr)
	}
	return view, nil
}

// pageAlignedBuffer returns a new object in Go's heap that has size bytes from a page boundary,
// and the offset of that.
func pageAlignedBuffer(size int) (buffer []byte, skip int) {
	buffer = uninitialized(size)
	if raw.Start(buffer)%uintptr(pageSize) != 0 {
		buffer = uninitialized(size + int(pageSize))
	}
	return buffer, int(-raw.Start(buffer) & uintptr(pageSize-1))
}

// uninitialized is make without the clearing, which would bring in pages that are about to be replaced.
//
//go:noinline
func uninitialized(size int) []byte {
	var b strings.Builder
	b.Grow(size)
	b.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(b.String()), size)
}

// dropView is the finalizer of a view.
func (m *Mapping) dropView(view []byte) {
	if err := unalias(view); err != nil {
		abandon(view)
		return
	}
	process().give(0, viewAreas)
	pressure.Found()

	v := m.viewing
	v.mu.Lock()
	v.views--
	isDue := v.views == 0 && v.deferred
	if isDue {
		v.deferred = false
	}
	v.mu.Unlock()
	if isDue {
		m.Recycle()
	}
}

// abandoned keeps the views that could not be given ordinary pages again from Go's allocator.
var abandoned struct {
	sync.Mutex
	views [][]byte
}

func abandon(view []byte) {
	abandoned.Lock()
	defer abandoned.Unlock()
	abandoned.views = append(abandoned.views, view)
}

// deferRecycling reports whether m still has views, and so must not be reused now.
func (m *Mapping) deferRecycling() bool {
	// A view may be kept for good, and should not hold gigabytes of address space with it.
	worthWaiting := m.image != nil && m.committed <= MaxWarm && !Crowded()
	v := m.viewing
	v.mu.Lock()
	defer v.mu.Unlock()
	switch {
	case v.views == 0:
		return false
	case worthWaiting:
		v.deferred = true
	default:
		m.Release()
	}
	return true
}

// resetShared is reset for a viewable Mapping. What is in memory it mends, and the rest it drops,
// since a page that is not there may have been swapped out.
func (m *Mapping) resetShared() error {
	if m.reach > MaxWarm {
		return ErrExhausted
	}
	m.warm = m.reach
	known := m.image.end
	if m.committed <= unscannedSize {
		known = m.committed
	}
	m.mend(run{0, known})
	return eachResidence(m.data[known:m.committed], func(pages []byte, resident bool) error {
		if !resident {
			return discardShared(pages)
		}
		clear(pages)
		return nil
	})
}
