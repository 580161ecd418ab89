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
// The last one to go stays mapped, as a spare for the next user.

// viewing is the state of a viewable Mapping that finalizers share. They are roots for Go's
// collector, so it leads to the Mapping only while that has no user who could forget it.
type viewing struct {
	size uint64 // of the shared memory

	mu      sync.Mutex
	views   int      // that are mapped, the spare among them
	waiting *Mapping // for the last of them to go
}

// A place is where a view lies in its buffer.
type place struct {
	skip, length int
	isMapped     bool // false if that failed
}

// waitingBytes counts the Mappings that have had to wait for their views to go.
var waitingBytes pressure.Pace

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

// View returns at least the first size bytes of a viewable Mapping, of which only those that are
// committed may be touched. They stay valid for as long as any slice of them is kept, whatever
// becomes of m. Its error wraps ErrExhausted.
func (m *Mapping) View(size uint64) ([]byte, error) {
	size = roundToPage(size)
	spare := m.spare
	m.spare = nil
	if uint64(len(spare)) >= size {
		return spare, nil
	}
	if !process().addAreas(viewAreas) {
		return nil, fmt.Errorf("%w: all memory mappings are in use", ErrExhausted)
	}
	buffer, skip := pageAlignedBuffer(int(size))
	view := buffer[skip:][:size]
	err := alias(m.data, view)
	if err == nil && m.committed == 0 {
		err = allowView(view)
	}

	// Even a failure may have unmapped the buffer's own pages.
	v := m.viewing
	v.mu.Lock()
	v.views++
	v.mu.Unlock()
	v.watch(&buffer[0], place{skip, len(view), err == nil})
	if err != nil {
		return nil, fmt.Errorf("%w: mapping a view of %d bytes: %w", ErrExhausted, size, err)
	}
	return view, nil
}

// watch has viewGone called once no slice of a buffer is left.
func (v *viewing) watch(buffer *byte, at place) {
	// A cleanup would not do: it runs when Go may have reused the buffer.
	runtime.SetFinalizer(buffer, func(buffer *byte) { v.viewGone(buffer, at) })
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

func (v *viewing) viewGone(buffer *byte, at place) {
	view := unsafe.Slice(buffer, at.skip+at.length)[at.skip:]
	pressure.Found()
	if at.isMapped {
		if m := v.endWaitAt(1); m != nil {
			v.watch(buffer, at)
			m.spare = view
			m.Recycle()
			return
		}
	}
	if err := unalias(view); err != nil {
		abandon(view)
		return
	}
	process().give(0, viewAreas)
	v.mu.Lock()
	v.views--
	v.mu.Unlock()
	if m := v.endWaitAt(0); m != nil {
		m.Recycle()
	}
}

// endWaitAt returns the Mapping if that is waiting, and exactly so many views are left.
func (v *viewing) endWaitAt(views int) *Mapping {
	v.mu.Lock()
	defer v.mu.Unlock()
	m := v.waiting
	if m == nil || v.views != views {
		return nil
	}
	v.waiting = nil
	return m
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

// deferRecycling reports whether m has views that somebody may be using, and so must not be reused now.
func (m *Mapping) deferRecycling() bool {
	// A view may be kept for good, and should not hold gigabytes of address space with it.
	isWorthWaiting := m.image != nil && m.committed <= MaxWarm && !Crowded()
	size := int64(m.committed)
	v := m.viewing
	v.mu.Lock()
	isFree := v.views == 0 || m.spare != nil
	if !isFree && isWorthWaiting {
		v.waiting = m
	}
	v.mu.Unlock()
	switch {
	case isFree:
		return false
	case isWorthWaiting:
		waitingBytes.Add(size)
	default:
		m.Release()
	}
	return true
}

// resetShared is reset for a viewable Mapping.
func (m *Mapping) resetShared() error {
	done := 0
	for _, r := range m.image.filled {
		if err := zeroShared(m.data[done:r.start]); err != nil {
			return err
		}
		m.mend(r)
		done = r.end
	}
	return zeroShared(m.data[done:m.committed])
}

// zeroShared clears the pages that are in memory. It drops the others, since they may have been swapped out.
func zeroShared(pages []byte) error {
	if len(pages) <= unscannedSize {
		clear(pages)
		return nil
	}
	return eachResidence(pages, func(pages []byte, resident bool) error {
		if !resident {
			return discardShared(pages)
		}
		clear(pages)
		return nil
	})
}
