package machcode

import "github.com/tamarack/tamarack/internal/ssa"

// A Symbol names code or data in a module. Below FirstHelper it is the index of
// a function in the module's index space.
type Symbol = uint32

// The helpers, which are compiled into every module.
const (
	// HelperMove takes two addresses and a size, and copies from the second to
	// the first. The two may overlap.
	HelperMove Symbol = FirstHelper + iota
	// HelperFill takes an address, a size and a vector, and repeats the vector.
	// Its lanes must be equal, and the size a multiple of theirs.
	HelperFill
	// These stand in a call table for entries that cannot be called.
	HelperNullEntry
	HelperWrongType
	// TrapStub reports the trap that the events give for its caller.
	TrapStub
	endOfHelpers

	FirstHelper Symbol = 1 << 24
	NumHelpers         = int(endOfHelpers - FirstHelper)
)

// FirstCallTable plus a type's index names the table through which indirect
// calls of that type go, if table 0 never changes. Each entry is an int32, the
// distance from the start of the table to a function.
const FirstCallTable Symbol = 2 << 24

// A Reloc is a reference to a symbol that the target's linker patches.
type Reloc struct {
	At     uint32 // the end of the instruction, from the start of the function
	Symbol Symbol
	Kind   RelocKind
}

// A RelocKind says what an instruction does with a symbol.
type RelocKind uint8

// The kinds of Reloc.
const (
	RelocCall    RelocKind = iota // calls it, or jumps to it
	RelocAddress                  // computes its address
	RelocVeneer                   // jumps to it from afar; here At is the start of the veneer
)

// A Request is what code asks of Go through layout.HostEntry, in place of the
// address of a function record: an operation and its shape. The operands
// follow one more argument, which has the operation's Aux in its low
// half and its Imm in the high one.
type Request uint32

// MaxRequest is above every Request and below the address of every record.
const MaxRequest = 1 << 16

// NewRequest returns the request for an operation.
func NewRequest(op ssa.Op, shape ssa.Type) Request { return Request(op)<<4 | Request(shape) }

// Op returns the operation.
func (r Request) Op() ssa.Op { return ssa.Op(r >> 4) }

// Shape returns the operation's shape.
func (r Request) Shape() ssa.Type { return ssa.Type(r & 15) }

// A Piece is one compiled function, before it is placed. Offsets in it count
// from its own start.
type Piece struct {
	Func
	Code     []byte
	Relocs   []Reloc
	Calls    []Call
	RefSlots []uint32
	Inlined  ssa.Inlinings
	Events   []byte
	// Only under the C convention.
	Records  []Record
	Prologue Prologue
}
