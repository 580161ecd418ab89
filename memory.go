package tamarack

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"weak"

	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/wasm"
)

// A Memory is a linear memory. Its methods are not calls into a store: any
// goroutine may use them at any time, though bytes that a running guest writes
// meanwhile may be seen half changed.
//
// An exported memory can be used until its instance is closed, one from [Store.NewMemory]
// until the store is, and one from [NewSharedMemory] until its own Close. One from
// [Caller.Memory] can be used until it is freed.
type Memory struct {
	inner  *store.Memory
	via    *store.Instance     // that exports it, or nil
	maker  weak.Pointer[Store] // whose NewMemory made it; a shared memory may outlive that
	holds  bool                // made by NewSharedMemory
	closed atomic.Bool
}

// NewMemory makes a memory in the store. A shared one counts against this store's
// limit, whichever store grows it.
func (s *Store) NewMemory(ctx context.Context, t wasm.MemoryType) (*Memory, error) {
	return enter(ctx, s.inner, func() (*Memory, error) {
		inner, err := newMemory(t, s.inner.NewMemory)
		if err != nil {
			return nil, err
		}
		return &Memory{inner: inner, maker: weak.Make(s)}, nil
	})
}

// NewSharedMemory makes a memory that any number of stores can import, and use
// in parallel. The type must have a maximum, and counts as shared whatever it says.
func NewSharedMemory(t wasm.MemoryType) (*Memory, error) {
	t.Shared = true
	inner, err := newMemory(t, store.NewMemory)
	if err != nil {
		return nil, err
	}
	return &Memory{inner: inner, holds: true}, nil
}

func newMemory(t wasm.MemoryType, allocate func(wasm.MemoryType) (*store.Memory, error)) (*store.Memory, error) {
	if err := cmp.Or(checkMax(t.Limits), validate.MemoryType(t)); err != nil {
		return nil, err
	}
	return allocate(t)
}

// Type implements [Extern].
func (m *Memory) Type() ExternType { return ExternType{Kind: wasm.ExternMemory, Memory: m.inner.Type} }

func (m *Memory) resolve(s *store.Store) (store.Extern, error) {
	if m == nil || m.inner == nil {
		return nil, errNoExtern
	}
	if err := m.holding(func() error { return nil }); err != nil {
		return nil, err
	}
	return importInto(s, m.inner, m.via)
}

func (m *Memory) isClosed() bool { return m.closed.Load() || m.via.Closed() }

// Size returns the memory's size in bytes, which is zero once it is closed.
func (m *Memory) Size() uint64 {
	if m.isClosed() {
		return 0
	}
	return uint64(len(m.inner.Bytes()))
}

// UnsafeView calls use with the very bytes of the memory, and returns its error. They are
// valid until use returns, even if the memory is closed, or grows without moving.
//
// Nothing checks that. Touching them later can crash the process, or reach another guest's data.
// The memory's pages are not reused for a later instance, which makes that one slower to create.
func (m *Memory) UnsafeView(use func(data []byte) error) error {
	return m.holding(func() error {
		m.inner.Expose()
		return use(m.inner.Bytes())
	})
}

// ReadAt implements [io.ReaderAt].
func (m *Memory) ReadAt(p []byte, offset int64) (n int, err error) {
	err = view(m, func(data []byte) error {
		if offset < 0 {
			return fmt.Errorf("%w: offset %d is negative", TrapMemoryOutOfBounds, offset)
		}
		n = copy(p, data[min(offset, int64(len(data))):])
		if n < len(p) {
			return io.EOF
		}
		return nil
	})
	return n, err
}

// WriteAt implements [io.WriterAt] as [WriteBytes] does: all of p or nothing.
func (m *Memory) WriteAt(p []byte, offset int64) (n int, err error) {
	if err := WriteBytes(m, offset, p); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Grow adds delta pages, and returns the old number of them. If the memory cannot
// grow so far, the error wraps [ErrOutOfMemory].
//
// A memory that may move, as [MemoryOptions] describes, cannot do so under a running guest.
// Then Grow fails with [ErrBusy], or with [Config.Concurrent] waits for its turn.
func (m *Memory) Grow(delta uint64) (old uint64, err error) {
	grow := func() error {
		old, err = m.inner.Grow(delta)
		if err != nil {
			return fmt.Errorf("%v cannot grow from %d pages by %d: %w", m.Type(), old, delta, err)
		}
		return nil
	}
	err = m.holding(func() error {
		if home := m.inner.Home(); home != nil && delta != 0 {
			return home.Interject(grow)
		}
		return grow()
	})
	return old, err
}

// Notify is memory.atomic.notify: it wakes up to count guests that wait on an
// address, and returns how many it woke.
func (m *Memory) Notify(address uint64, count uint32) uint32 { return m.inner.Notify(address, count) }

// Disown makes a memory from [Store.NewMemory] last only as long as the instances that have
// imported it, rather than as long as its store. It can be used until it is freed, and then
// fails with [ErrClosed]. For any other Memory, Disown does nothing.
func (m *Memory) Disown() {
	if maker := m.maker.Value(); maker != nil {
		maker.inner.Disown(m.inner)
	}
}

// Close lets go of a memory from [NewSharedMemory]; stores that have imported it
// keep it. For any other Memory it does nothing. It always returns nil.
func (m *Memory) Close() error {
	if m.holds && m.closed.CompareAndSwap(false, true) {
		m.inner.Release()
	}
	return nil
}
