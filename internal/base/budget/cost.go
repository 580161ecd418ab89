package budget

// Each function, and each module as a whole, may spend Base steps and PerByte more for
// each byte of its code. A function counts as Overhead bytes longer than it is.
const (
	Base     = 1 << 24
	PerByte  = 128
	Overhead = 32
)

// allowance returns the steps that may be spent on so many functions and bytes of code.
func allowance(funcs int, codeSize uint64) int64 {
	return Base + PerByte*(int64(codeSize)+Overhead*int64(funcs))
}

// A Cost is a kind of work that code can cause out of proportion to its size.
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

// costs gives the steps and the bytes of memory that one unit of each Cost takes, and its name
// in an error.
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
