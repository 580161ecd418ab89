package budget

import (
	"cmp"
	"fmt"
)

// A Limit is the most bytes that a module's compiled functions and the work on its largest
// function may take together. The other bounds on memory are fractions of it. Zero stands for
// DefaultLimit.
type Limit uint64

// The notable limits.
const (
	DefaultLimit Limit = 1 << 30
	NoLimit      Limit = 1 << 60
)

func (l Limit) bytes() int64 { return int64(min(cmp.Or(l, DefaultLimit), NoLimit)) }

// Declarations returns the most bytes that a decoded module may take, not counting its code.
func (l Limit) Declarations() int64 { return l.bytes() / 4 }

// results returns the most bytes that a module's compiled functions may take together.
// Linking makes a copy of them.
func (l Limit) results() int64 { return l.bytes() / 8 * 3 }

// Exceeded returns the error for a function that needs more memory than l. The reason says what
// it has too many of. A function of -1 stands for the whole module.
func (l Limit) Exceeded(function int, reason string) *Error {
	return &Error{Func: function, Reason: reason, Memory: uint64(l.bytes())}
}

// An Error reports code that is too costly to compile.
type Error struct {
	Func   int    // its index, or -1 if no function is the cause
	Reason string // what it has too many of
	Memory uint64 // the limit on memory that it exceeds, or 0 if it takes too many steps
}

func (e *Error) Error() string {
	subject := "the module"
	if e.Func >= 0 {
		subject = fmt.Sprint("function ", e.Func)
	}
	if e.Memory == 0 {
		return fmt.Sprintf("%s is too complex to compile: it has too many %s for the size of the code", subject, e.Reason)
	}
	const remedy = "raise Config.CompileMemory, or the command's --max-compile-memory"
	mebibytes := float64(e.Memory) / (1 << 20)
	return fmt.Sprintf("%s is too large to compile in %g MiB: it has too many %s; %s", subject, mebibytes, e.Reason, remedy)
}
