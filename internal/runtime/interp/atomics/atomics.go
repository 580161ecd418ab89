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

// little32 converts between little-endian and the byte order of this machine.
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

// whole returns a cell of 8 bytes as a word.
func whole(cell []byte) *uint64 { return (*uint64)(unsafe.Pointer(&cell[0])) }

// around returns the word that holds a short cell, and the cell's bits in it.
func around(cell []byte) (word *uint32, shift int, mask uint32) {
	at := unsafe.Pointer(&cell[0])
	offset := int(uintptr(at) % 4)
	word = (*uint32)(unsafe.Add(at, -offset))
	shift = 8 * offset
	ones := ^uint32(0) >> (32 - 8*len(cell))
	return word, shift, ones << shift
}

// Load returns the number in cell.
func Load(cell []byte) uint64 {
	if len(cell) == 8 {
		return little64(atomic.LoadUint64(whole(cell)))
	}
	word, shift, mask := around(cell)
	return uint64(little32(atomic.LoadUint32(word)) & mask >> shift)
}

// Update replaces the number in cell with the result of change, cut to the cell's size,
// and returns the old number. It may call change more than once.
func Update(cell []byte, change func(old uint64) uint64) uint64 {
	if len(cell) == 8 {
		return updateWhole(whole(cell), change)
	}
	word, shift, mask := around(cell)
	for {
		before := little32(atomic.LoadUint32(word))
		old := uint64(before & mask >> shift)
		changed := uint32(change(old)) << shift & mask
		after := before&^mask | changed
		if swapped := atomic.CompareAndSwapUint32(word, little32(before), little32(after)); swapped {
			return old
		}
	}
}

func updateWhole(word *uint64, change func(old uint64) uint64) uint64 {
	for {
		old := little64(atomic.LoadUint64(word))
		changed := change(old)
		if swapped := atomic.CompareAndSwapUint64(word, little64(old), little64(changed)); swapped {
			return old
		}
	}
}
