package vmem

import (
	"errors"
	"fmt"
	"math/bits"
	"sync"

	"github.com/tamarack/tamarack/internal/base/pressure"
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
	// spaceLeft returns how much more may be mapped in view of all else in the process.
	spaceLeft func() uint64

	mu           sync.Mutex
	bytes, areas uint64
}

var process = sync.OnceValue(func() *budget {
	space, areas := systemLimits()
	return &budget{maxBytes: space / 8 * 7, maxAreas: areas / 8 * 7, spaceLeft: spaceLeft}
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

func (b *budget) roomy() bool { return Vast && b.maxBytes >= roomyBytes }

// take counts one more mapping, and returns its size.
func (b *budget) take(request Request, areas uint64) (uint64, error) {
	size, err := b.tryTake(request, areas)
	if err == nil && size < request.Most && Trim() {
		b.give(size, areas)
		size, err = b.tryTake(request, areas)
	}
	if err != nil && request.Least <= b.maxBytes {
		relieve(func() bool {
			size, err = b.tryTake(request, areas)
			return err == nil
		})
	}
	return size, err
}

// relieve frees the Mappings that wait for reuse and then those that were forgotten,
// until retry succeeds.
func relieve(retry func() bool) {
	if Trim() && retry() {
		return
	}
	pressure.Relieve(retry)
}

// urgentShare is the part of the budget, one in so many, that only urgent requests get.
const urgentShare = 64

func (b *budget) tryTake(request Request, areas uint64) (uint64, error) {
	allowed := b.spaceLeft()
	b.mu.Lock()
	defer b.mu.Unlock()
	total := b.bytes + min(b.maxBytes-b.bytes, allowed)
	maxBytes, maxAreas := total, b.maxAreas
	if !request.Urgent {
		maxBytes -= maxBytes / urgentShare
		maxAreas -= maxAreas / urgentShare
	}
	free := (maxBytes - min(maxBytes, b.bytes)) &^ (pageSize - 1)

	size := request.Most
	if !b.roomy() {
		// What is optional comes out of the first half of the budget, a quarter at
		// a time, so that early mappings do not starve later ones.
		optional := (free - min(free, total/2)) / 4
		size = max(request.Least, min(request.Most, optional))
	}
	if size > free || free == 0 {
		return 0, fmt.Errorf("%w: %d bytes of address space are needed, and %d are left", ErrExhausted, size, free)
	}
	if b.areas+areas > maxAreas {
		return 0, fmt.Errorf("%w: all %d memory mappings are in use", ErrExhausted, maxAreas)
	}
	size = roundToPage(max(size, 1))
	b.bytes += size
	b.areas += areas
	return size, nil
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

// addAreas counts areas that a mapping in use cannot do without, if there are so many left.
func (b *budget) addAreas(areas uint64) bool {
	add := func() bool {
		b.mu.Lock()
		defer b.mu.Unlock()
		fits := b.areas+areas <= b.maxAreas
		if fits {
			b.areas += areas
		}
		return fits
	}
	return add() || pressure.Relieve(add)
}

func (b *budget) give(size, areas uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.bytes -= size
	b.areas -= areas
}
