package a64

import (
	"math"
	"math/bits"
)

// Arithmetic returns x as the immediate of an addition, if it can be one: 12 bits, which may be
// shifted left by 12.
func Arithmetic(x uint64) (Word, bool) {
	const shifted = 1 << 22
	if x < 1<<12 {
		return Word(x) << 10, true
	}
	return shifted | Word(x>>12)<<10, x&^0xfff000 == 0
}

// Logical returns x as the immediate of a logical instruction, if it can be one: a run of ones,
// rotated within an element of 2, 4, 8, 16, 32 or 64 bits, and that element repeated.
func Logical(x uint64, size int) (Word, bool) {
	if size == 4 {
		x = x<<32 | x&(1<<32-1)
	}
	if x == 0 || ^x == 0 {
		return 0, false
	}
	// Rotate the start of a run to bit 0. If x is such a pattern, an element then consists of the
	// ones at the bottom and as many zeros as there are at the top.
	start := bits.TrailingZeros64(x & ^bits.RotateLeft64(x, 1))
	run := bits.RotateLeft64(x, -start)
	ones := bits.TrailingZeros64(^run)
	period := ones + bits.LeadingZeros64(run)
	if bits.RotateLeft64(x, period) != x {
		return 0, false
	}
	// The field imms gives the period by its leading ones, and below them the length of the run.
	// A period of 64 has a bit of its own.
	rotation := -start & (period - 1)
	imms := (-2*period | (ones - 1)) & 63
	return Word(period>>6)<<22 | Bitfield(uint64(rotation), uint64(imms)), true
}

// Float returns a float of the given size as the immediate of FmovImm, if it can be one. That keeps
// the sign, the low three bits of the exponent and the top four of the fraction. The rest of the
// fraction must be zero, and the exponent close to its bias: 100…0xx or 011…1xx.
func Float(x uint64, size int) (Word, bool) {
	zeros, repeated := 48, 8 // how many low bits must be zero, and how many of the exponent's equal
	if size == 4 {
		zeros, repeated = 19, 5
	}
	exponent := x >> (zeros + 6) & (2<<repeated - 1) // without its low two bits
	nearBias := exponent == 1<<repeated || exponent == 1<<repeated-1
	sign := x >> (8*size - 1)
	return Word(sign<<7|x>>zeros&0x7f) << 13, nearBias && x&(1<<zeros-1) == 0
}

// The instruction movi, and the fields that say how it expands its one byte.
const (
	movi          Word = 0x4f000400
	moviInverted  Word = 1 << 29
	moviWords     Word = 0                        // the byte is shifted within each 32-bit lane
	moviHalfwords Word = 8 << 12                  // or within each 16-bit lane
	moviBytes     Word = 14 << 12                 // it fills every byte
	moviByteMask       = moviBytes | moviInverted // each of its bits fills one byte
)

func moviImmediate(b uint64) Word { return Word(b>>5&7)<<16 | Word(b&31)<<5 }

// VectorConst returns an instruction that puts x in both halves of a register, if one does.
func VectorConst(x uint64) (Word, bool) {
	const everyByte = 0x0101010101010101
	if lowBits := x & everyByte; lowBits*0xff == x {
		// The product gathers the low bit of each byte in its top byte.
		return movi | moviByteMask | moviImmediate(lowBits*0x0102040810204080>>56), true
	}
	if x == (x&0xff)*everyByte {
		return movi | moviBytes | moviImmediate(x), true
	}
	if w, ok := shiftedByte(x, math.MaxUint32, moviWords); ok {
		return w, true
	}
	return shiftedByte(x, math.MaxUint16, moviHalfwords)
}

// shiftedByte returns the movi for x if it consists of equal lanes, in which all bytes but one are
// zeros or all but one are ones.
func shiftedByte(x, laneMask uint64, form Word) (Word, bool) {
	everyLane := math.MaxUint64 / laneMask
	if x != (x&laneMask)*everyLane {
		return 0, false
	}
	for at := 0; laneMask>>at != 0; at += 8 {
		w := movi | form | Word(at/8)<<13
		others := laneMask &^ (0xff << at)
		switch x & others {
		case 0:
			return w | moviImmediate(x>>at), true
		case others:
			return w | moviInverted | moviImmediate(^x>>at), true
		}
	}
	return 0, false
}
