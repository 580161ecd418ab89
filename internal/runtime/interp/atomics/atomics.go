// Package atomics reads and updates little-endian numbers in a linear memory,
// atomically and in one order with all of Go's atomic operations.
//
// A cell has 1, 2, 4 or 8 bytes and is aligned to its length. Go has nothing for
// the first two, so they are reached through the four aligned bytes around them,
// which must be addressable.
package atomics

import (
	"math/bits"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/cpu"
)

func little32(x uint32) uint32 {
	if cpu.IsBigEndian {
		return bits.ReverseBytes32(x)
	}
	return x
}

func little64(x uint64) uint64 {
	if cpu.IsBigEndian {
		return bits.ReverseBytes64(x)
	}
	return x
}

func whole(cell []byte) *uint64 { return (*uint64)(unsafe.Pointer(&cell[0])) }

// around returns the word that holds a short cell, and the cell's bits in it.
func around(cell []byte) (word *uint32, shift int, mask uint32) {
	at := unsafe.Pointer(&cell[0])
	offset := int(uintptr(at) % 4)
	return (*uint32)(unsafe.Add(at, -offset)), 8 * offset, ^uint32(0) >> (32 - 8*len(cell)) << (8 * offset)
}

// Load returns the number in cell.
func Load(cell []byte) uint64 {
	if len(cell) == 8 {
		return little64(atomic.LoadUint64(whole(cell)))
	}
	word, shift, mask := around(cell)
	return uint64(little32(atomic.LoadUint32(word)) & mask >> shift)
}

// Update replaces the number in cell with as much of what change makes of it as
// fits, and returns the old one. It may call change more than once.
func Update(cell []byte, change func(old uint64) uint64) uint64 {
	for len(cell) == 8 {
		old := little64(atomic.LoadUint64(whole(cell)))
		if atomic.CompareAndSwapUint64(whole(cell), little64(old), little64(change(old))) {
			return old
		}
	}
	for word, shift, mask := around(cell); ; {
		all := little32(atomic.LoadUint32(word))
		old := uint64(all & mask >> shift)
		if atomic.CompareAndSwapUint32(word, little32(all), little32(all&^mask|uint32(change(old))<<shift&mask)) {
			return old
		}
	}
}
