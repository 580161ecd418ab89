package a64

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
)

// scaledOffset marks the form of a load or store whose offset is 12 unsigned bits, in units of the
// access's size. The table has that form. Without the bit, the offset is 9 signed bits in bytes, or
// a register.
const scaledOffset = 1 << 24

// Reaches reports whether an access of the given size can hold an offset.
func Reaches(offset int32, size int) bool {
	return offset >= -256 && offset < 256 || isScaled(offset, size)
}

func isScaled(offset int32, size int) bool {
	return offset&int32(size-1) == 0 && uint32(offset) < uint32(size)<<12
}

func scaled(offset int32, size int) Word { return Word(offset >> bits.TrailingZeros(uint(size))) }

// At returns a load or a store of r at an offset that it Reaches.
func (op Op) At(size int, r, base mach.Reg, offset int32) Word {
	w := op.Of(size) | D(r) | N(base)
	if isScaled(offset, size) {
		return w | scaled(offset, size)<<10
	}
	return w&^scaledOffset | Word(offset&0x1ff)<<12
}

// Indexed returns a load or a store of r at the sum of two registers. The index is
// extended by UXTW, UXTX or SXTW, and may count in units of size.
func (op Op) Indexed(size int, r, base, index mach.Reg, extend Extend, inUnits bool) Word {
	const registerOffset, scaledIndex = 1<<21 | 2<<10, 1 << 12
	w := op.Of(size)&^scaledOffset | registerOffset | D(r) | N(base) | M(index) | extend.By(0)
	if inUnits {
		w |= scaledIndex
	}
	return w
}

// A Writeback says whether a pair adds its offset to the base register.
type Writeback Word

// The kinds of Writeback, as the bits to flip in a row of the table.
const (
	NoWriteback Writeback = 0
	Before      Writeback = 1 << 23
	After       Writeback = 1<<23 | 1<<24
)

// PairReaches reports whether a pair of registers of the given size can hold an offset.
func PairReaches(offset int32, size int) bool {
	return offset&int32(size-1) == 0 && offset >= -64*int32(size) && offset < 64*int32(size)
}

// Pair returns a load or a store of two registers.
func (op Op) Pair(size int, low, high, base mach.Reg, offset int32, writeback Writeback) Word {
	return op.Of(size) ^ Word(writeback) | D(low) | A(high) | N(base) | scaled(offset, size)&0x7f<<15
}
