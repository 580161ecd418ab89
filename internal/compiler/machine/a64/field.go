// Package a64 encodes the A64 instructions that the compiler uses. An instruction
// is a row of the table, at a size, or-ed with its fields. It builds on any host.
package a64

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
)

// A Word is an instruction, or some of its fields.
type Word uint32

// The registers that have names. Xn is n, and Vn is V0 + n.
const (
	FP mach.Reg = 29
	LR mach.Reg = 30
	// Which of these two a field means depends on the instruction.
	SP, ZR mach.Reg = 31, 31
	V0     mach.Reg = 32
)

// IsVector reports whether r is a vector register.
func IsVector(r mach.Reg) bool { return r >= V0 }

// D is the result, or the register that is stored.
func D(r mach.Reg) Word { return Word(r & 31) }

// N is the first source, or the base of an address.
func N(r mach.Reg) Word { return D(r) << 5 }

// M is the second source.
func M(r mach.Reg) Word { return D(r) << 16 }

// A is the addend, or the second register of a pair.
func A(r mach.Reg) Word { return D(r) << 10 }

// A Cond is a condition of the flags.
type Cond uint8

// The conditions. Unordered floats set the flags as for NE, HS, VS, HI and LT.
const (
	EQ Cond = iota
	NE
	HS
	LO
	MI
	PL
	VS
	VC
	HI
	LS
	GE
	LT
	GT
	LE
)

// Not returns the condition that holds when c does not.
func (c Cond) Not() Cond { return c ^ 1 }

// When is the condition of a select or a conditional comparison.
func When(c Cond) Word { return Word(c) << 12 }

// Otherwise gives a conditional comparison that is not made flags for which c holds.
func Otherwise(c Cond) Word {
	const n, z, carry, v = 8, 4, 2, 1
	return [...]Word{EQ: z, HS: carry, MI: n, VS: v, HI: carry, LT: n, LE: z}[c]
}

// Small is the immediate of a conditional comparison, below 32.
func Small(x uint64) Word { return Word(x) << 16 }

// A Shift is applied to the second source.
type Shift uint8

// The shifts. Only logical instructions rotate.
const (
	LSL Shift = iota
	LSR
	ASR
	ROR
)

// By returns the fields for a count.
func (s Shift) By(count uint64) Word { return Word(s)<<22 | Word(count)<<10 }

// An Extend is applied to the second source, or to an index.
type Extend uint8

// The extensions.
const (
	UXTB Extend = iota
	UXTH
	UXTW
	UXTX
	SXTB
	SXTH
	SXTW
)

// MaxExtendShift bounds the shift that may follow an extension.
const MaxExtendShift = 4

// By returns the fields for the extension, and then a shift to the left.
func (e Extend) By(count uint64) Word { return Word(e)<<13 | Word(count)<<10 }

// Arithmetic returns x as the immediate of an addition, if it can be one.
func Arithmetic(x uint64) (Word, bool) {
	if x < 1<<12 {
		return Word(x) << 10, true
	}
	return 1<<22 | Word(x>>12)<<10, x&^0xfff000 == 0
}

// Logical returns x as the immediate of a logical instruction, if it can be one:
// a rotated run of ones that repeats every power of two bits.
func Logical(x uint64, size int) (Word, bool) {
	if size == 4 {
		x = x<<32 | x&(1<<32-1)
	}
	if x == 0 || ^x == 0 {
		return 0, false
	}
	start := bits.TrailingZeros64(x & ^bits.RotateLeft64(x, 1)) // of a run
	run := bits.RotateLeft64(x, -start)
	ones := bits.TrailingZeros64(^run)
	period := ones + bits.LeadingZeros64(run)
	if bits.RotateLeft64(x, period) != x {
		return 0, false
	}
	return Word(period>>6)<<22 | Bitfield(uint64(-start&(period-1)), uint64((-2*period|(ones-1))&63)), true
}

// Halfword is the immediate of a wide move: the 16 bits of x from bit at on.
func Halfword(x uint64, at int) Word { return Word(at/16)<<21 | Word(uint16(x>>at))<<5 }

// Bitfield has a move take the bits up to highest, and rotate them to the right.
func Bitfield(rotation, highest uint64) Word { return Word(rotation)<<16 | Word(highest)<<10 }

// Lowest is the bit from which Extr takes its result.
func Lowest(bit uint64) Word { return Word(bit) << 10 }

// Precision is the size of the float in a conversion.
func Precision(size int) Word { return sizings[precise].bits[size] }

// Float returns a float of the given size as the immediate of FmovImm, if it can be one.
func Float(x uint64, size int) (Word, bool) {
	fraction, repeated := 48, 8 // bits that must be zero, and that must be equal
	if size == 4 {
		fraction, repeated = 19, 5
	}
	exponent := x >> (fraction + 6) & (2<<repeated - 1)
	ok := x&(1<<fraction-1) == 0 && (exponent == 1<<repeated || exponent == 1<<repeated-1)
	return Word(x>>(8*size-1)<<7|x>>fraction&0x7f) << 13, ok
}

// Lane names one of the lanes of a size.
func Lane(index, size int) Word { return Word(2*index*size) << 16 }

// FromLane names the source of VinsLane, or with size 1 the start of Vext.
func FromLane(index, size int) Word { return Word(index*size) << 11 }

// LaneInMemory names the lane of Ld1 or St1.
func LaneInMemory(index, size int) Word { return Word(index*size)>>3<<30 | Word(index*size)&7<<10 }

// Left is the count of a shift of lanes to the left.
func Left(count uint64) Word { return Word(count) << 16 }

// Right is the count, which is not zero, of a shift of lanes of a size to the right.
func Right(count uint64, size int) Word { return Left(8*uint64(size) - count) }
