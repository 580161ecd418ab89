package sys

import (
	"errors"
	"fmt"
	"math/bits"
	"runtime"
	"sync"
	"time"
)

// ErrExhausted reports that the process cannot have more memory or address space.
var ErrExhausted = errors.New("out of memory")

// Vast reports whether address space is plentiful and can be reserved without
// memory behind it, so that a memory can be followed by gigabytes that fault.
const Vast = canReserve && bits.UintSize == 64

// baseAreas is what the kernel splits a Mapping into: what is committed, and what
// is not. An image and huge pages each take one more.
const baseAreas = 2

// A budget counts what Mappings take. Go dies when it cannot map memory for
// itself, so the limits leave it a share of what the system allows.
type budget struct {
	maxBytes, maxAreas uint64

	mu           sync.Mutex
	bytes, areas uint64
	nextReclaim  time.Time
}

var process = sync.OnceValue(func() *budget {
	space, areas := systemLimits()
	return &budget{maxBytes: space / 8 * 7, maxAreas: areas / 8 * 7}
})

// defaultSpace is the address space assumed where the system does not tell.
func defaultSpace() uint64 {
	if Vast {
		return 1 << 47
	}
	return 1<<31 - 1
}

const defaultAreas = 65530

// Usage returns the areas and the bytes that the process's Mappings take, those
// that wait for reuse among them.
func Usage() (areas, bytes uint64) {
	b := process()
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.areas, b.bytes
}

// Crowded reports that there are so many Mappings that none should be kept or
// split only for speed.
func Crowded() bool {
	areas, _ := Usage()
	return areas > process().maxAreas/8
}

// take counts one more mapping, and returns its size.
func (b *budget) take(least, most, areas uint64) (uint64, error) {
	size, err := b.tryTake(least, most, areas)
	if (err != nil || size < most) && Trim() {
		if err == nil {
			b.give(size, areas)
		}
		size, err = b.tryTake(least, most, areas)
	}
	if err == nil || least > b.maxBytes || !b.mayReclaim() {
		return size, err
	}
	// Mappings put no pressure on Go's collector, so forgotten ones may be
	// waiting for it. Their cleanups run soon after it, on other goroutines.
	runtime.GC()
	for range 10 {
		time.Sleep(time.Millisecond)
		if size, err = b.tryTake(least, most, areas); err == nil {
			break
		}
	}
	return size, err
}

func (b *budget) tryTake(least, most, areas uint64) (uint64, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	free := (b.maxBytes - b.bytes) &^ (pageSize - 1)
	if least > free || free == 0 {
		return 0, fmt.Errorf("%w: %d bytes of address space are needed, and %d are left", ErrExhausted, least, free)
	}
	if b.areas+areas > b.maxAreas {
		return 0, fmt.Errorf("%w: all %d memory mappings are in use", ErrExhausted, b.maxAreas)
	}
	// What is optional comes out of the first half of the budget, a quarter at
	// a time, so that early mappings do not starve later ones.
	optional := (free - min(free, b.maxBytes/2)) / 4
	size := roundToPage(max(least, min(most, optional), 1))
	b.bytes += size
	b.areas += areas
	return size, nil
}

// mayReclaim keeps a process that is at its limit from doing nothing but collect.
func (b *budget) mayReclaim() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	if now.Before(b.nextReclaim) {
		return false
	}
	b.nextReclaim = now.Add(time.Second)
	return true
}

// split counts one more area of a mapping, unless areas are scarce.
func (b *budget) split() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.areas > b.maxAreas/2 {
		return false
	}
	b.areas++
	return true
}

func (b *budget) give(size, areas uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.bytes -= size
	b.areas -= areas
}
