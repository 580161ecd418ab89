package object

import "github.com/tamarack/tamarack/internal/ir"

// A Record is the stack map of one call in a native object.
type Record struct {
	PC uint32 // the return address
	// Annotation is the ir.StackMap before the call, if it has one, and Extra has
	// the place of each of its operands that is an ir.StackSlot.
	Annotation ir.Value
	Extra      []Place
	Refs       []Place
	// Dynamic says that the function allocates on the stack as it runs, so that
	// its FrameSize is only a minimum.
	Dynamic bool
}

// A Place is an address in a frame during a call.
type Place struct {
	Register uint16 // by its DWARF number
	Offset   int32
}
