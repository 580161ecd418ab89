package machcode

import "github.com/tamarack/tamarack/internal/ssa"

// A Record is the stack map of one call in a native object.
type Record struct {
	PC uint32 // the return address
	// Annotation is the ssa.StackMap before the call, if it has one, and Extra has
	// the place of each of its operands that is an ssa.StackSlot.
	Annotation ssa.Value
	Extra      []Place
	Refs       []Place
}

// A Place is an address in a frame during a call.
type Place struct {
	Register uint16 // by its DWARF number
	Offset   int32
}

// A Prologue is what a function of a native object does on entry.
type Prologue struct {
	End uint32
	// Saved has the DWARF number of what each word holds, from the return address down.
	Saved []uint16
	// Dynamic says that the function allocates on the stack as it runs, so that its FrameSize
	// is only a minimum, and only the frame pointer finds the whole frame.
	Dynamic bool
}
