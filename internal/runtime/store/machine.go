package store

import (
	"context"

	"github.com/tamarack/tamarack/internal/format/wasm/canon"
)

// A Machine runs the guest code on one of a store's fibers: natively, or by interpreting.
//
// Values cross this interface in slots, one uint64 for each value in order and
// two for a vector, lower half first. A 32-bit value or a reference is
// zero-extended. Results overwrite the arguments, and the slice has room for
// whichever is longer.
type Machine interface {
	// Call runs f, which is not a host function. A host function may call it
	// again. Its error is a *Trap, an *Exception, a *Stopped that wraps the
	// context's error, or one that wraps a host function's error. A panic in a
	// host function passes through it and leaves the machine usable.
	Call(ctx context.Context, f *Func, slots []uint64) error
	// Roots shows visit each traced reference that guest frames hold, and
	// replaces it with visit's result.
	Roots(visit func(ref uint32) uint32)
	// AppendTrace appends the frames of the innermost call from Go, if there is one. It must be
	// waiting for Go.
	AppendTrace([]Frame) []Frame
	// HostEntry returns the code address for the records of host functions of a
	// type or, given nil, for layout.HostEntry.
	HostEntry(*canon.Type) uint64
	// Interrupt makes a running guest poll soon. Any goroutine may call it at any time.
	Interrupt()
	// YieldEntry returns the code address for layout.YieldEntry.
	YieldEntry() uint64
	// MemoryMoved says that the context of a suspended guest may have a new layout.MemoryBase.
	MemoryMoved()
	// Save copies the frames of the innermost call from Go, which is waiting for a host function.
	Save() SavedFrames
	// Words shows visit all that the frames of a suspended guest hold. Each function reference
	// of theirs is in one half of a word, and the context of each frame's instance is a whole one.
	Words(visit func(word uint64))
	// Forget drops what the machine knows of functions and instances that have no frame.
	Forget()
	// Rest is Forget between calls. The machine also gives back its stack. It stays usable.
	Rest()
}

// SavedFrames is a result of Machine.Save, which only that machine can read.
type SavedFrames interface {
	// Roots is Machine.Roots for these frames.
	Roots(visit func(ref uint32) uint32)
}

// Code is a module as one kind of Machine runs it. Stores share it.
type Code interface {
	// Entry returns the code address for the record of a defined function.
	Entry(function uint32) uint64
}

// A Frame is one guest function in a stack trace.
type Frame struct {
	Instance *Instance
	Offset   uint32 // of the instruction in the module's binary, which also tells the function
}
