// Package trap names the reasons for which guest code stops.
package trap

import "strconv"

// A Code is a reason for a trap. As an error it is a trap that has no stack
// trace yet. The messages are those of the specification's test suite.
type Code uint8

// The reasons. None is not one.
const (
	None Code = iota
	Unreachable
	MemoryOutOfBounds
	TableOutOfBounds
	ArrayOutOfBounds
	UndefinedElement
	UninitializedElement
	IndirectCallType
	DivideByZero
	IntegerOverflow
	InvalidConversion
	StackExhausted
	HeapExhausted
	NullReference
	NullFunction
	NullStruct
	NullArray
	NullI31
	NullException
	CastFailure
	UnalignedAtomic
	UnsharedWait
	OutOfFuel
	NumCodes
)

var messages = [NumCodes]string{
	None:                 "no trap",
	Unreachable:          "unreachable",
	MemoryOutOfBounds:    "out of bounds memory access",
	TableOutOfBounds:     "out of bounds table access",
	ArrayOutOfBounds:     "out of bounds array access",
	UndefinedElement:     "undefined element",
	UninitializedElement: "uninitialized element",
	IndirectCallType:     "indirect call type mismatch",
	DivideByZero:         "integer divide by zero",
	IntegerOverflow:      "integer overflow",
	InvalidConversion:    "invalid conversion to integer",
	StackExhausted:       "call stack exhausted",
	HeapExhausted:        "heap exhausted",
	NullReference:        "null reference",
	NullFunction:         "null function reference",
	NullStruct:           "null structure reference",
	NullArray:            "null array reference",
	NullI31:              "null i31 reference",
	NullException:        "null exception reference",
	CastFailure:          "cast failure",
	UnalignedAtomic:      "unaligned atomic",
	UnsharedWait:         "expected shared memory",
	OutOfFuel:            "out of fuel",
}

func (c Code) Error() string {
	if c >= NumCodes {
		return "unknown trap " + strconv.Itoa(int(c))
	}
	return messages[c]
}
