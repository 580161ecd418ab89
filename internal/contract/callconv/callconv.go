// Package callconv says where the arguments and results of a call are. The compiler and the
// runtime both follow it, since Go passes values to guests and takes them back.
//
// Values go in registers, in order, until those of their class run out. Arguments and results
// use the same ones. The others go in one area that the caller reserves at the bottom of its
// frame: arguments from its low end, results at its high end. The callee pops the part below
// the results. So a tail call may change the area's size, while its high end stays put.
//
// This package numbers the registers of each class from zero. Each back end's convention.go
// says which they are, and the runtime's assembly loads and stores them in that order.
package callconv

import "github.com/tamarack/tamarack/internal/ssa"

// The registers that carry a guest's values on each architecture.
const (
	AMD64Integers, AMD64Vectors = 6, 8
	ARM64Integers, ARM64Vectors = 8, 8
)

// Whether a guest's area of stack values is a multiple of 16 bytes, as is the part that is popped.
const AMD64AlignsStack, ARM64AlignsStack = false, true

// IsVector reports whether values of type t go in vector registers, as floats do.
func IsVector(t ssa.Type) bool {
	const vectorTypes = 1<<ssa.F32 | 1<<ssa.F64 | 1<<ssa.V128 | 1<<ssa.V256 | 1<<ssa.V512
	return vectorTypes&(uint32(1)<<t) != 0
}

// SlotSize returns the bytes that a value of type t takes on the stack. An I32 takes eight,
// zero-extended, so that it may be read as an I64.
func SlotSize(t ssa.Type) uint32 {
	return uint32(max(t.Size(), 8))
}

// A Placer places one list of values: the arguments of a call, or its results.
type Placer struct {
	Integers, Vectors int // the registers that there are
	// StackBytes is what the values so far take on the stack.
	StackBytes uint32

	usedIntegers, usedVectors int
}

// Next places a value. It returns the number of its register among those of its class, or
// else its offset among the list's values on the stack.
func (p *Placer) Next(t ssa.Type) (index uint32, inRegister bool) {
	used, available := &p.usedIntegers, p.Integers
	if IsVector(t) {
		used, available = &p.usedVectors, p.Vectors
	}
	if *used < available {
		*used++
		return uint32(*used - 1), true
	}
	size := SlotSize(t)
	offset := alignUp(p.StackBytes, size)
	p.StackBytes = offset + size
	return offset, false
}

// Area returns the size of a call's area, and the bytes of it that the callee pops. The
// results start just above those.
func Area(argumentBytes, resultBytes uint32, alignsStack bool) (size, popped uint32) {
	if alignsStack {
		argumentBytes = alignUp(argumentBytes, 16)
		resultBytes = alignUp(resultBytes, 16)
	}
	size = max(argumentBytes, resultBytes)
	return size, size - resultBytes
}

func alignUp(n, align uint32) uint32 { return (n + align - 1) &^ (align - 1) }
