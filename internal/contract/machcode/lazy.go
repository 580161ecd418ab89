package machcode

import "context"

// A Compiler compiles one module piecemeal, for code that starts to run before all
// of it exists. It is safe for concurrent use.
type Compiler interface {
	// Plan returns the code that must be there from the start.
	Plan() (*Plan, error)
	// Compile returns once the function with the given index is compiled.
	Compile(function uint32) error
	// Link returns such a function's code, padded, for the place that placed gives
	// it. That has for each defined function its offset from the start of the
	// plan's stubs, or 0 if calls must go to its stub.
	Link(function uint32, placed []uint32) *Module
	// Finish compiles all that is left, and links the whole module.
	Finish(ctx context.Context, room Room) (*Module, error)
}

// A Plan is the start of a lazily compiled module.
//
// Each function has a stub that jumps through its slot, a word in an array that
// starts PagesFor its size before the stubs. The code that follows that jump makes
// a request of Go, which is the complement of the function's index.
type Plan struct {
	Stubs    *Module // with the helpers and the call tables
	Funcs    int     // defined
	Imported uint32
	Room     uint32 // for all the code that is likely to come

	StubSize, JumpSize uint32
}

// Stub returns the offset of a function's stub.
func (p *Plan) Stub(function uint32) uint32 { return (function - p.Imported) * p.StubSize }

// Request returns the offset of the code that asks for a function.
func (p *Plan) Request(function uint32) uint32 { return p.Stub(function) + p.JumpSize }

// PagesFor rounds a size up to a multiple of every system's page size.
func PagesFor(size int) int {
	const page = 64 << 10
	return (size + page - 1) &^ (page - 1)
}
