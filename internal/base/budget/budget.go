// Package budget bounds what compiling costs, and lets it be cancelled in the middle of a
// function. It keeps the work in proportion to the size of the code, and the memory within
// a limit.
//
// Most of the compiler is linear by itself. The few places in which two of a function's
// dimensions multiply spend steps before they do the work. Memory is estimated from what
// the passes count, so that a refusal depends on the code alone, never on the scheduler or
// the collector. A Meter that runs out unwinds the compiler with a panic, which Run turns
// back into an error.
package budget

import (
	"cmp"
	"fmt"
	"runtime"
	"sync/atomic"
)

// Each function, and each module as a whole, may spend Base steps and PerByte more for
// each byte of its code. A function counts as Overhead bytes longer than it is.
const (
	Base     = 1 << 24
	PerByte  = 128
	Overhead = 32
)

func allowance(funcs int, codeSize uint64) int64 {
	return Base + PerByte*(int64(codeSize)+Overhead*int64(funcs))
}

// A Cost is something that code can ask for out of proportion to its size.
type Cost uint8

// The costs.
const (
	Locals Cost = iota
	Operands
	Merges
	Joins
	LiveReferences
	numCosts
)

// costs holds the steps and the bytes of memory for one of each.
var costs = [numCosts]struct {
	steps, bytes int64
	name         string
}{
	Locals:         {1, 40, "locals"},
	Operands:       {32, 32, "values passed by calls, branches and handlers"},
	Merges:         {8, 24, "values merged where branches meet"},
	Joins:          {2, 0, "branches between the assignments of locals"},
	LiveReferences: {2, 16, "references live across blocks"},
}

// A Use is a part of the memory that one function takes while it is worked on.
type Use uint8

// The uses.
const (
	Instructions Use = iota
	Blocks
	MachineInstructions
	LiveValues
	Nesting
	Listings
	Results
	numUses
)

var useNames = [numUses]string{
	Instructions:        "instructions",
	Blocks:              "blocks",
	MachineInstructions: "machine instructions",
	LiveValues:          "values live across blocks and calls",
	Nesting:             "open blocks and operands",
	Listings:            "lines to show",
	Results:             "bytes of compiled code",
}

// A Limit is the most bytes that a module's compiled functions and the work on its largest
// one may take together. The other bounds on memory are shares of it. Zero stands for DefaultLimit.
type Limit uint64

// The notable limits.
const (
	DefaultLimit Limit = 1 << 30
	NoLimit      Limit = 1 << 60
)

func (l Limit) bytes() int64 { return int64(min(cmp.Or(l, DefaultLimit), NoLimit)) }

// Declarations returns the most bytes that all of a module but its code may take once it is read.
func (l Limit) Declarations() int64 { return l.bytes() / 4 }

// results returns the most bytes that a module's compiled functions may take together.
// Linking makes a copy of them.
func (l Limit) results() int64 { return l.bytes() / 8 * 3 }

// Exceeded returns the error for a function, or with -1 a module, that has too many of something for l.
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
	return fmt.Sprintf("%s is too large to compile in %g MiB: it has too many %s; raise Config.CompileMemory, or the command's --max-compile-memory",
		subject, float64(e.Memory)/(1<<20), e.Reason)
}

// An Account is what a module's functions share. It is safe for concurrent use, and
// whether they all fit does not depend on their order.
type Account struct {
	limit       Limit
	maxSteps    int64
	processors  int
	steps, kept atomic.Int64
	peak        atomic.Int64  // the most memory that the work on one function has taken
	last        atomic.Uint32 // the Cost of the latest steps
}

// NewAccount returns the account of a module with so many functions and bytes of code.
func NewAccount(funcs int, codeSize uint64, limit Limit) *Account {
	return &Account{limit: limit, maxSteps: allowance(funcs, codeSize), processors: runtime.GOMAXPROCS(0)}
}

// Fresh returns an account with a's limits, of which nothing is used.
func (a *Account) Fresh() *Account {
	return &Account{limit: a.limit, maxSteps: a.maxSteps, processors: a.processors}
}

// A bill is what one function has cost.
type bill struct {
	steps      int64
	last       Cost
	kept, peak int64 // bytes
}

// Add charges a with all that one function has put on an account of its own.
func (a *Account) Add(function uint32, own *Account) error {
	return a.charge(function, bill{own.steps.Load(), Cost(own.last.Load()), own.kept.Load(), own.peak.Load()})
}

func (a *Account) charge(function uint32, b bill) error {
	if b.steps > 0 {
		a.last.Store(uint32(b.last))
		a.steps.Add(b.steps)
	}
	a.kept.Add(b.kept)
	for peak := a.peak.Load(); peak < b.peak; peak = a.peak.Load() {
		a.peak.CompareAndSwap(peak, b.peak)
	}
	return a.Overdrawn(function)
}

// Overdrawn returns an *Error for the given function if a is beyond its limits.
func (a *Account) Overdrawn(function uint32) error {
	switch {
	case a.steps.Load() > a.maxSteps:
		return &Error{Func: int(function), Reason: costs[a.last.Load()].name}
	case a.kept.Load() > min(a.limit.results(), a.limit.bytes()-a.peak.Load()):
		return a.limit.Exceeded(int(function), "bytes of compiled code, with the module's other functions")
	}
	return nil
}
