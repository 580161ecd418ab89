package store

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/runtime/raw"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

const (
	// guardSize follows every memory, and is never accessible.
	guardSize = 64 << 10
	// guardedSize covers any 32-bit address plus any 32-bit offset.
	guardedSize = 8<<30 + guardSize
	// A 64-bit memory can grow to twice its initial size, or to this if it is more.
	memory64Room = 64 << 30
	// Where address space is scarce, a memory can still grow by this much.
	leastRoom = 2 << 20
)

// A Memory is a linear memory. It is given back when its last holder releases it. Any goroutine
// that holds it may use it. It never moves, unless the host supplies it; see supplied.go.
type Memory struct {
	length   atomic.Uint64 // in bytes
	data     []byte        // all that is reserved; nil if it is supplied
	Type     wasm.MemoryType
	home     *Store                 // nil unless it may move
	supplied Buffer                 // nil if it has a mapping
	view     atomic.Pointer[[]byte] // what View returns, or noView
	holders  atomic.Int64
	exposed  atomic.Bool // see Expose
	disowned atomic.Bool

	growing  sync.Mutex
	mapping  *vmem.Mapping
	viewable bool   // its mapping is
	window   []byte // the mapping's latest view, which may reach beyond the length
	limit    uint64 // in bytes, by its type
	usable   uint64 // the bytes that its reservation can hold
	quota    *Quota // of the store that made it, if one did
	waiters  waiters
}

// A memoryStart is what a memory holds at first.
type memoryStart struct {
	pages     uint64
	image     *vmem.Image // of that size, or nil for zeros
	unguarded bool        // only checked code will use it
	preferred uint64      // its address, if that is to be had
	MemoryOptions
}

// MemoryOptions say how the memories that an instance defines are made.
type MemoryOptions struct {
	Allocator Allocator // if not nil, supplies them
	// MayPrefill says that the Allocator's bytes need not be zero, so that nothing may stand for them.
	MayPrefill bool
	Viewable   bool   // without an Allocator, makes View work; needs vmem.CanView
	MaxBytes   uint64 // if not zero, lowers the maximum of each
}

// NewMemory returns a memory that lasts as long as the store, or until Disown.
func (s *Store) NewMemory(t wasm.MemoryType) (*Memory, error) {
	m, err := s.addMemory(t, memoryStart{pages: t.Min})
	if err != nil {
		return nil, err
	}
	s.hostMade = append(s.hostMade, m)
	return m, nil
}

// Disown has a memory from NewMemory swept once no instance reaches it. Any goroutine may call it.
func (s *Store) Disown(m *Memory) {
	m.disowned.Store(true)
	s.alerts.Or(alertSweep)
	s.attendSoon()
}

func isDisowned(extern Extern) bool {
	m, ok := extern.(*Memory)
	return ok && m.disowned.Load()
}

func (s *Store) addMemory(t wasm.MemoryType, start memoryStart) (*Memory, error) {
	start.unguarded = s.checked && !t.Shared
	m, err := newMemory(t, start, s.memoryQuota)
	if err != nil {
		return nil, err
	}
	if m.supplied != nil && !t.Shared {
		m.home = s
	}
	s.memories = append(s.memories, m)
	return m, nil
}

// NewMemory returns a memory of a valid type, which the caller holds. Where
// vmem.Roomy, a 32-bit memory with 64 KiB pages faults on any access that is out of bounds.
func NewMemory(t wasm.MemoryType) (*Memory, error) {
	return newMemory(t, memoryStart{pages: t.Min}, nil)
}

func newMemory(t wasm.MemoryType, start memoryStart, quota *Quota) (*Memory, error) {
	shift := t.PageShift()
	if start.pages > math.MaxInt64>>(shift+2) {
		return nil, fmt.Errorf("%w: %d pages do not fit in the address space", vmem.ErrExhausted, start.pages)
	}
	initial := start.pages << shift
	if start.MaxBytes != 0 {
		if initial > start.MaxBytes {
			return nil, &LimitError{MemoryBytes, start.MaxBytes, initial}
		}
		t.Max = min(maxBytes(&t), start.MaxBytes) >> shift
		t.HasMax = true
	}
	if err := quota.take(initial); err != nil {
		return nil, err
	}
	m := &Memory{Type: t, quota: quota}
	raw.PublishPointer(&m.view, noView)
	if err := m.open(initial, start); err != nil {
		quota.give(initial)
		return nil, err
	}
	m.holders.Store(1)
	return m, nil
}

// maxBytes returns the size beyond which a memory of type t never grows.
func maxBytes(t *wasm.MemoryType) uint64 {
	shift := t.PageShift()
	pages := min(1<<32>>shift, uint64(math.MaxUint32))
	if t.Is64 {
		pages = max(2*t.Min<<shift, memory64Room) >> shift
	}
	if t.HasMax {
		pages = min(pages, t.Max)
	}
	return pages << shift
}

// request returns the address space that the memory needs.
func (m *Memory) request(initial uint64, unguarded bool) vmem.Request {
	most := m.limit
	if m.quota != nil {
		most = min(most, m.quota.Limit)
	}
	least := min(most, initial+leastRoom)
	switch {
	case !isOrdinary(&m.Type):
		return vmem.Request{Least: least + guardSize, Most: most + guardSize}
	case unguarded || !vmem.Roomy():
		return vmem.Request{Least: covering(least) + guardSize, Most: covering(most) + guardSize}
	}
	return vmem.Exactly(guardedSize)
}

func (m *Memory) open(initial uint64, start memoryStart) (err error) {
	m.limit = maxBytes(&m.Type)
	if start.Allocator != nil {
		return m.openSupplied(initial, start)
	}
	request := m.request(initial, start.unguarded)
	m.viewable = start.Viewable
	if m.viewable {
		request.Viewable = max(m.limit, 1)
	}
	if start.image == nil {
		m.mapping, err = vmem.Reserve(request)
	} else {
		m.mapping, err = start.image.Map(request, start.preferred)
	}
	if err != nil {
		return err
	}
	m.data = m.mapping.Bytes()
	m.usable = m.room()
	if isOrdinary(&m.Type) {
		m.usable = maskable(m.room())
	}
	if err := m.resize(initial); err != nil {
		m.mapping.Release()
		return err
	}
	return nil
}

// Expose notes that the host is getting the memory's very pages. It may map something
// else over them, so they are never reused.
func (m *Memory) Expose() {
	if !m.exposed.Load() {
		m.exposed.Store(true)
	}
}

// Bytes returns the memory's current content.
func (m *Memory) Bytes() []byte {
	if m.supplied != nil {
		return *m.view.Load()
	}
	length := m.length.Load()
	return m.data[:length:length]
}

// Pages is memory.size.
func (m *Memory) Pages() uint64 { return m.length.Load() >> m.Type.PageShift() }

// Grow adds delta pages, and returns the old number. Its error wraps vmem.ErrExhausted. If the
// memory has a Home, the caller must be inside that.
func (m *Memory) Grow(delta uint64) (old uint64, err error) {
	m.growing.Lock()
	defer m.growing.Unlock()
	old = m.Pages()
	shift := m.Type.PageShift()
	if delta == 0 {
		return old, nil
	}
	if delta > m.limit>>shift-old {
		return old, fmt.Errorf("%w: the memory can have at most %d pages", vmem.ErrExhausted, m.limit>>shift)
	}
	if err := m.quota.take(delta << shift); err != nil {
		return old, err
	}
	err = m.resize((old + delta) << shift)
	if err != nil {
		m.quota.give(delta << shift)
	}
	return old, err
}

func (m *Memory) resize(length uint64) error {
	if m.supplied != nil {
		return m.resizeSupplied(length)
	}
	if length > m.usable {
		return fmt.Errorf("%w: address space is short, and this memory has room for %d bytes", vmem.ErrExhausted, m.usable)
	}
	// Nothing may fail once the pages are committed, since a guest could then reach them.
	isViewed := m.isViewed()
	if isViewed {
		if err := m.widenWindow(length); err != nil {
			return err
		}
	}
	if err := m.mapping.Commit(length); err != nil {
		return err
	}
	if isViewed {
		m.publishView(length)
	}
	m.length.Store(length)
	return nil
}

func (m *Memory) base() uint64 { return uint64(raw.Start(m.Bytes())) }

// Retain makes the caller a holder, unless the memory is gone already.
func (m *Memory) Retain() bool {
	for {
		n := m.holders.Load()
		if n == 0 || m.holders.CompareAndSwap(n, n+1) {
			return n != 0
		}
	}
}

// Release undoes Retain.
func (m *Memory) Release() {
	if m.holders.Add(-1) != 0 {
		return
	}
	m.quota.give(m.length.Swap(0))
	if m.supplied != nil {
		m.freeSupplied()
		return
	}
	if m.exposed.Load() {
		m.mapping.Release()
	} else {
		m.mapping.Recycle()
	}
	m.mapping = nil // its next user must be all that keeps it alive
}

// retain makes the store a holder of an imported memory.
func (s *Store) retain(m *Memory) error {
	// Being its home is not enough: the store may have swept it, while a reader still holds it.
	if slices.Contains(s.memories, m) {
		return nil
	}
	if !m.Retain() {
		return ErrClosed
	}
	s.memories = append(s.memories, m)
	return nil
}

// ExternType implements Extern.
func (m *Memory) ExternType() ExternType {
	t := m.Type
	t.Min = m.Pages()
	return ExternType{Kind: wasm.ExternMemory, Memory: t}
}

// Home implements Extern.
func (m *Memory) Home() *Store { return m.home }
