package store

import (
	"fmt"
	"math"
	"slices"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/runtime/raw"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

// A supplied memory has its bytes from the host. No guard follows it, so only unguarded code may
// use it, and unless it is shared it may move when it grows. Its address is in the contexts and
// records of one store, its home, and in a register of each guest that is suspended there. All of
// those are waiting for a call to Go whenever it moves, so they can be told the new address. Go code
// that copies to or from the memory holds it still meanwhile.

// An Allocator supplies a memory of a type, which will never have more than maxSize bytes.
type Allocator func(t wasm.MemoryType, maxSize uint64) (Buffer, error)

// A Buffer holds the bytes of a supplied memory. The public API describes it.
type Buffer interface {
	Resize(size uint64) ([]byte, error)
	Free()
}

// suppliedAlignment is what the widest atomic access needs.
const suppliedAlignment = 8

// An allocatorPanic ends the guest whose memory was to grow, where another error only fails memory.grow.
type allocatorPanic struct{ value any }

func (p allocatorPanic) Error() string { return fmt.Sprint("panic: ", p.value) }

func (p allocatorPanic) Unwrap() error {
	err, _ := p.value.(error)
	return err
}

// guardAllocator runs the host's code, and turns its panic into an error, so that the store is left in order.
func guardAllocator(run func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = allocatorPanic{value}
		}
	}()
	return run()
}

func (m *Memory) openSupplied(initial uint64, start memoryStart) (err error) {
	err = guardAllocator(func() (err error) {
		m.supplied, err = start.Allocator(m.Type, m.limit)
		return err
	})
	if err != nil {
		return fmt.Errorf("%w: the allocator has no memory to give: %w", vmem.ErrExhausted, err)
	}
	m.view.Store(new([]byte))
	err = m.resizeSupplied(initial)
	if err == nil && start.image != nil {
		err = start.image.CopyTo(m.Bytes())
	}
	if err != nil {
		m.supplied.Free()
	}
	return err
}

func (m *Memory) resizeSupplied(length uint64) error {
	before := m.base()
	var data []byte
	err := guardAllocator(func() (err error) {
		data, err = m.supplied.Resize(length)
		return err
	})
	if err != nil {
		return fmt.Errorf("%w: the allocator refuses %d bytes: %w", vmem.ErrExhausted, length, err)
	}
	address := uint64(raw.Start(data))
	isInUse := m.holders.Load() != 0
	var fault string
	switch {
	case uint64(len(data)) < length:
		fault = fmt.Sprintf("gave %d bytes in place of %d", len(data), length)
	case length != 0 && address%suppliedAlignment != 0:
		fault = fmt.Sprintf("gave bytes that are not aligned to %d", suppliedAlignment)
	case isInUse && m.Type.Shared && address != before:
		fault = "has moved a shared memory"
	}
	if fault != "" {
		return fmt.Errorf("%w: the allocator %s", vmem.ErrExhausted, fault)
	}
	data = data[:length:length]
	m.view.Store(&data)
	m.length.Store(length)
	if m.home != nil && address != before {
		m.home.memoryMoved(m)
	}
	return nil
}

// HoldStill keeps a memory that has a Home from moving, until LetMove.
func (m *Memory) HoldStill() { m.growing.Lock() }

// LetMove ends HoldStill.
func (m *Memory) LetMove() { m.growing.Unlock() }

func (m *Memory) freeSupplied() {
	if _, isOurs := m.supplied.(*heapBuffer); !isOurs {
		m.view.Store(new([]byte))
	}
	m.supplied.Free()
}

// memoryMoved gives the new address of m to all that have the old one.
func (s *Store) memoryMoved(m *Memory) {
	for in := range s.Instances() {
		if slices.Contains(in.Memories, m) {
			in.setWord(layout.MemoryBase, in.Memories[0].base())
			in.publishAddresses()
		}
	}
	for i := range s.records {
		if record := &s.records[i]; record.Self != 0 {
			record.Memory = s.instances[s.funcs[i].instance].context[layout.MemoryBase/8]
		}
	}
	s.kit = nil // The next fork expects its records unchanged.
	s.Machine().MemoryMoved()
	for _, f := range s.parked() {
		f.machine.MemoryMoved()
	}
	s.NextEpoch()
}

// needsUnguardedCode reports whether the usual native code, guarded or else checked, could reach beyond m.
func (m *Memory) needsUnguardedCode(checked bool) bool {
	lacksGuard := !checked && isOrdinary(&m.Type) && uint64(len(m.data)) < guardedSize
	return m.supplied != nil || lacksGuard
}

// NeedUnguardedCode reports whether a memory among the imports is unfit for the usual native code.
func (im *Imports) NeedUnguardedCode(checked bool) bool {
	return slices.ContainsFunc(im.others, func(extern Extern) bool {
		m, ok := extern.(*Memory)
		return ok && m.needsUnguardedCode(checked)
	})
}

// AllocateOnHeap is the Allocator of memories in Go's heap, whose views the collector keeps alive.
func AllocateOnHeap(t wasm.MemoryType, maxSize uint64) (Buffer, error) {
	if t.Shared {
		return ReserveOnHeap(t, maxSize)
	}
	return &heapBuffer{maxSize: min(maxSize, maxOnHeap)}, nil
}

// ReserveOnHeap is AllocateOnHeap for a memory that must not move.
func ReserveOnHeap(_ wasm.MemoryType, maxSize uint64) (Buffer, error) {
	maxSize = min(maxSize, maxOnHeap)
	return &heapBuffer{data: make([]byte, 0, maxSize), maxSize: maxSize}, nil
}

// maxOnHeap keeps a request that Go could never meet from ending the process.
const maxOnHeap = min(4<<30, math.MaxInt/2)

type heapBuffer struct {
	data    []byte
	maxSize uint64
}

func (b *heapBuffer) Resize(size uint64) ([]byte, error) {
	if size > b.maxSize {
		return nil, fmt.Errorf("a memory in Go's heap has at most %d bytes", b.maxSize)
	}
	if size > uint64(cap(b.data)) {
		larger := make([]byte, size, roomToGrow(uint64(cap(b.data)), size, b.maxSize))
		copy(larger, b.data)
		b.data = larger
	}
	b.data = b.data[:size]
	return b.data, nil
}

func (b *heapBuffer) Free() { b.data = nil }

// roomToGrow returns the capacity that follows one which has become too small.
func roomToGrow(capacity, needed, most uint64) uint64 {
	return max(needed, min(capacity+capacity/4, most))
}
