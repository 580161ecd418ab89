package store

import (
	"slices"
	"sync"
	"time"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/runtime/raw"
)

// The results of memory.atomic.wait.
const (
	waitWoken = iota
	waitNotEqual
	waitTimedOut
)

// waiters are the goroutines that wait on a memory: by address, oldest first,
// the channel whose closing wakes each.
type waiters struct {
	sync.Mutex
	queues map[uint64][]chan struct{}
}

// add queues a waiter if cell holds expected. Comparing under the lock orders it
// with every Notify.
func (w *waiters) add(address uint64, cell []byte, expected uint64) chan struct{} {
	w.Lock()
	defer w.Unlock()
	if raw.LoadAtomic(cell) != expected {
		return nil
	}
	if w.queues == nil {
		w.queues = map[uint64][]chan struct{}{}
	}
	woken := make(chan struct{})
	w.queues[address] = append(w.queues[address], woken)
	return woken
}

// remove reports whether the waiter was still queued.
func (w *waiters) remove(address uint64, woken chan struct{}) bool {
	w.Lock()
	defer w.Unlock()
	i := slices.Index(w.queues[address], woken)
	if i >= 0 {
		w.setQueue(address, slices.Delete(w.queues[address], i, i+1))
	}
	return i >= 0
}

func (w *waiters) setQueue(address uint64, queue []chan struct{}) {
	if len(queue) == 0 {
		delete(w.queues, address)
	} else {
		w.queues[address] = queue
	}
}

// Notify wakes up to count waiters on an address, and returns how many it woke.
func (m *Memory) Notify(address uint64, count uint32) uint32 {
	w := &m.waiters
	w.Lock()
	defer w.Unlock()
	queue := w.queues[address]
	count = min(count, uint32(len(queue)))
	for _, woken := range queue[:count] {
		close(woken)
	}
	w.setQueue(address, queue[count:])
	return count
}

// atomicCell checks an atomic access to the operation's memory.
func (o operation) atomicCell(base, size uint64) (address uint64, cell []byte, err error) {
	address = base + o.second
	if address%size != 0 {
		return 0, nil, trap.UnalignedAtomic
	}
	cell, ok := span(o.in.Memories[o.first].Bytes(), address, size)
	if !ok || address < base {
		return 0, nil, trap.MemoryOutOfBounds
	}
	return address, cell, nil
}

func (o operation) atomicNotify(slots []uint64) error {
	address, _, err := o.atomicCell(slots[0], 4)
	if err == nil {
		slots[0] = uint64(o.in.Memories[o.first].Notify(address, uint32(slots[1])))
	}
	return err
}

func (o operation) atomicWait(slots []uint64) error {
	address, cell, err := o.atomicCell(slots[0], uint64(o.shape.Size()))
	if err != nil {
		return err
	}
	m := o.in.Memories[o.first]
	if !m.Type.Shared {
		return trap.UnsharedWait
	}
	woken := m.waiters.add(address, cell, slots[1])
	if woken == nil {
		slots[0] = waitNotEqual
		return nil
	}
	var expired <-chan time.Time
	if timeout := time.Duration(slots[2]); timeout >= 0 {
		timer := time.NewTimer(timeout)
		defer timer.Stop()
		expired = timer.C
	}
	slots[0] = waitWoken
	// A Notify that has counted this waiter wins over the timeout.
	if !o.sleep(woken, expired) && m.waiters.remove(address, woken) {
		slots[0] = waitTimedOut
	}
	return o.poll()
}

// sleep reports whether it has ended because woken was closed. In a concurrent store, the call
// that is to do so may need a turn meanwhile.
func (o operation) sleep(woken <-chan struct{}, expired <-chan time.Time) bool {
	s := o.in.Store
	closed := s.CallClosed()
	if s.Concurrent {
		defer s.resume(s.park())
	}
	select {
	case <-woken:
		return true
	case <-expired:
	case <-o.ctx.Done():
	case <-closed:
	}
	return false
}
