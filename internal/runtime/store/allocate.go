package store

import (
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/runtime/heap"
)

// allocate returns size zeroed bytes. The traced slots survive a collection.
func (s *Store) allocate(size uint64, slots []uint64, traced []uint32) (uint32, error) {
	if ref := s.Heap.TryAllocate(size); ref != 0 {
		return ref, nil
	}
	s.pin(slots, traced)
	ref := s.Heap.Allocate(size)
	s.unpin(slots, traced)
	if ref == 0 {
		return 0, trap.HeapExhausted
	}
	return ref, nil
}

// NewObject makes a struct, or an exception if t is a Tag's Object. Its fields
// come from slots, or are zero if that is nil. As in all functions that
// allocate, the references in slots are updated if there is a collection, and the
// error is trap.HeapExhausted.
func (s *Store) NewObject(t *Type, slots []uint64) (uint32, error) {
	fields, traced := t.Fields, t.traced
	if slots == nil {
		fields, traced = nil, nil
	}
	ref, err := s.allocate(uint64(t.Size), slots, traced)
	if err != nil {
		return 0, err
	}
	s.Heap.Store(ref+layout.ObjectType, 4, uint64(t.ID))
	for i := range fields {
		slots = s.Heap.StoreSlots(ref+fields[i].Offset, fields[i].Size, slots)
	}
	return ref, nil
}

// NewArray makes an array of zeros.
func (s *Store) NewArray(t *Type, length uint32) (uint32, error) {
	return s.newArray(t, length, nil, nil)
}

// NewArrayOf makes an array of the elements that fill slots.
func (s *Store) NewArrayOf(t *Type, slots []uint64) (uint32, error) {
	size := t.Fields[0].Size
	length := uint32(len(slots)) / ((size + 7) / 8)
	var traced []uint32
	if len(t.traced) > 0 {
		traced = everySlot(length)
	}
	ref, err := s.newArray(t, length, slots, traced)
	if err != nil {
		return 0, err
	}
	for i := range length {
		slots = s.Heap.StoreSlots(ref+layout.ArrayElems+i*size, size, slots)
	}
	return ref, nil
}

// maxCounting is the most operands that array.new_fixed may have.
const maxCounting = 10_000

// counting holds the numbers from 0 up. It is replaced by a longer one rather than changed.
var counting atomic.Pointer[[]uint32]

// everySlot returns the numbers below n.
func everySlot(n uint32) []uint32 {
	if known := counting.Load(); known != nil && int(n) <= len(*known) {
		return (*known)[:n]
	}
	numbers := make([]uint32, n)
	for i := range numbers {
		numbers[i] = uint32(i)
	}
	if n <= maxCounting {
		counting.Store(&numbers)
	}
	return numbers
}

func (s *Store) newArray(t *Type, length uint32, slots []uint64, traced []uint32) (uint32, error) {
	ref, err := s.allocate(heap.ArraySize(t.Fields[0].Size, length), slots, traced)
	if err == nil {
		s.Heap.Store(ref+layout.ObjectType, 4, uint64(t.ID))
		s.Heap.Store(ref+layout.ArrayLength, 4, uint64(length))
	}
	return ref, err
}

// NewHost makes an object that stands for a Go value, which Heap.Host returns.
func (s *Store) NewHost(value any) (uint32, error) {
	if s.hostType == nil {
		s.hostType = &Type{Kind: layout.KindHost}
		s.describe(s.hostType, nil)
		s.Heap.Define(s.hostType.ID, heap.HostShape)
	}
	if ref := s.Heap.NewHost(s.hostType.ID, value); ref != 0 {
		s.NeedRest()
		return ref, nil
	}
	return 0, trap.HeapExhausted
}
