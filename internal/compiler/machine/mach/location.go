package mach

import (
	"fmt"
	"math/bits"

	"github.com/tamarack/tamarack/internal/contract/callconv"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A Reg is a register, numbered by the target across both classes.
type Reg uint8

// MaxRegs bounds the numbers of registers.
const MaxRegs = 64

// A RegSet is a set of registers.
type RegSet uint64

// SetOf returns the set of the given registers.
func SetOf(regs ...Reg) (s RegSet) {
	for _, r := range regs {
		s |= r.Set()
	}
	return s
}

// Set returns the set that holds only r.
func (r Reg) Set() RegSet { return 1 << (r % MaxRegs) }

// Has reports whether r is in s.
func (s RegSet) Has(r Reg) bool { return s&r.Set() != 0 }

// First returns the lowest register of a set that is not empty.
func (s RegSet) First() Reg { return Reg(bits.TrailingZeros64(uint64(s))) % MaxRegs }

// Last returns the highest register of a set that is not empty.
func (s RegSet) Last() Reg { return Reg(bits.Len64(uint64(s)) - 1) }

// Len returns the number of registers in s.
func (s RegSet) Len() int { return bits.OnesCount64(uint64(s)) }

// All yields the registers of s in rising order.
func (s RegSet) All(yield func(Reg) bool) {
	for ; s != 0 && yield(s.First()); s &= s - 1 {
	}
}

// A Class is a kind of register.
type Class uint8

// The classes. Floats live in vector registers.
const (
	Integer Class = iota
	Vector
	NumClasses
)

// ClassOf returns the class of the registers that hold values of type t.
func ClassOf(t ssa.Type) Class {
	if callconv.IsVector(t) {
		return Vector
	}
	return Integer
}

// SlotSize returns the bytes that a value of type t takes on the stack.
func SlotSize(t ssa.Type) uint32 {
	return callconv.SlotSize(t)
}

// A Loc is a place where a value can be.
type Loc uint32

// A Kind is a kind of Loc.
type Kind uint8

// The kinds, and what the Index of each is.
const (
	Nowhere  Kind = iota
	Register      // a Reg
	Slot          // a byte offset in the frame's spill area
	Outgoing      // a byte offset in the area for callees' stack arguments and results
	Incoming      // a byte offset in the caller's such area
	Local         // a byte offset in the frame's area for ssa.StackSlots
	Constant      // the ssa.Value of a constant, which needs no place
)

const kindShift = 29

// At returns the Loc of the given kind and index.
func At(kind Kind, index uint32) Loc { return Loc(kind)<<kindShift | Loc(index) }

// Loc returns r as a location.
func (r Reg) Loc() Loc { return At(Register, uint32(r)) }

// Kind returns l's kind.
func (l Loc) Kind() Kind { return Kind(l >> kindShift) }

// Index tells l from the other locations of its kind.
func (l Loc) Index() uint32 { return uint32(l) & (1<<kindShift - 1) }

// IsReg reports whether l is a register.
func (l Loc) IsReg() bool { return l.Kind() == Register }

// Reg returns the register that l is.
func (l Loc) Reg() Reg { return Reg(l) }

func (l Loc) String() string {
	return fmt.Sprint([...]string{"nowhere", "r", "slot", "out", "in", "local", "const"}[l.Kind()], l.Index())
}
